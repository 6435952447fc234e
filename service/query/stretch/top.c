#include "query/stretch/top.h"

#include "base/array.h"
#include "base/map.h"
#include "query/stretch/leap.h"

#include <stdlib.h>

#define GROUP_IO "windows_process_group_io_bytes_total"
#define CPU_TIME "windows_cpu_time_total"

enum {
    MOST_CHOICES = 2
};

const char *const top_measure_names[TOP_MEASURE_COUNT] = {"cpu", "memory", "disk", "network"};

/* A measure comes from its first origin that has samples in the stretch. */
static const struct origin {
    enum top_measure measure;
    const char *source, *unit;
    struct readings_choice choices[MOST_CHOICES];
} origins[] = {
    {TOP_CPU, "processes", "seconds", {{.metric = "windows_process_group_cpu_seconds_total"}}},
    {TOP_CPU, "etw", "seconds", {{.metric = "windows_etw_cpu_seconds_total"}}},
    {TOP_CPU, "etw_samples", "samples", {{.metric = "windows_etw_cpu_samples_total"}}},
    {TOP_MEMORY, "processes", "bytes", {{.metric = "windows_process_group_private_bytes"}}},
    {TOP_DISK, "etw", "bytes", {{.metric = "windows_etw_disk_bytes_total"}}},
    {TOP_DISK, "process_io", "bytes", {{GROUP_IO, "mode", "read"}, {GROUP_IO, "mode", "write"}}},
    {TOP_NETWORK, "etw", "bytes", {{.metric = "windows_etw_network_bytes_total"}}},
    {TOP_NETWORK, "process_io", "bytes", {{GROUP_IO, "mode", "other"}}},
};

/* What one series had in one period. The sample that was current at its start is its first. */
struct span_summary {
    bool has_samples;
    int64_t first_ms, last_ms;
    int64_t read_ms; /* When the first was really read. */
    int64_t recorded_ms;
    double first, last, peak, gain;
};

struct candidate {
    struct top_group group;
    struct span_summary spans[PERIOD_COUNT]; /* Of the origin being read, over all its series. */
    bool is_kept;
    double rank_by;
};

struct ranking {
    struct evaluation ev;
    struct stretch stretch;
    struct top *out;
    struct map by_labels;
    struct candidate **candidates;
    size_t count, capacity;
    struct span_summary all[PERIOD_COUNT];
    bool seeks_burst;
    struct leap *leaps; /* Of the origin being read, owned by candidates. */
    size_t leap_count, leap_capacity;
    struct candidate *burster;
};

static void join(struct span_summary *sum, const struct span_summary *part)
{
    if (!part->has_samples)
        return;
    if (!sum->has_samples) {
        *sum = *part;
        return;
    }
    sum->first_ms = part->first_ms < sum->first_ms ? part->first_ms : sum->first_ms;
    sum->last_ms = part->last_ms > sum->last_ms ? part->last_ms : sum->last_ms;
    sum->read_ms = part->read_ms < sum->read_ms ? part->read_ms : sum->read_ms;
    sum->recorded_ms = part->recorded_ms > sum->recorded_ms ? part->recorded_ms : sum->recorded_ms;
    sum->first += part->first;
    sum->last += part->last;
    sum->peak += part->peak;
    sum->gain += part->gain;
}

static void summarize_run(struct stretch stretch, const struct samples *run,
                          struct last_reading *last, struct span_summary spans[PERIOD_COUNT],
                          struct leap *leap)
{
    for (size_t i = 0; i < run->count; i++) {
        int64_t time_ms = run->times_ms[i];
        double value = run->values[i];
        struct last_reading previous = *last;
        double gain = reading_gain(last, time_ms, value);
        enum period period = period_of(stretch, time_ms);
        if (leap)
            leap_note_gain(leap, (struct stretch){previous.time_ms, time_ms}, gain,
                           period == PERIOD_STRETCH);
        if (period == PERIOD_COUNT || !isfinite(value))
            continue;
        struct span_summary *span = &spans[period];
        bool goes_on = isfinite(gain);
        if (!span->has_samples) {
            span->has_samples = true;
            span->first_ms = goes_on ? period_start(stretch, period) : time_ms;
            span->first = span->peak = goes_on ? previous.value : value;
            span->read_ms = goes_on ? previous.time_ms : time_ms;
        }
        span->last_ms = time_ms;
        span->last = value;
        span->peak = value > span->peak ? value : span->peak;
        if (!goes_on)
            continue;
        span->gain += gain;
        span->recorded_ms += time_ms - previous.time_ms;
    }
}

/* Adds the current series to `all`, and to the candidate unless that is NULL. */
static bool summarize(struct ranking *ranking, struct scan *scan, struct candidate *candidate)
{
    struct leap leap = {.owner = candidate};
    struct span_summary spans[PERIOD_COUNT] = {0};
    struct last_reading last = READING_NONE;
    int64_t from_ms = INT64_MIN;
    do {
        scan->run.count = 0;
        if (!scan_read(scan, &from_ms, &scan->run))
            return false;
        summarize_run(ranking->stretch, &scan->run, &last, spans,
                      candidate && ranking->seeks_burst ? &leap : NULL);
    } while (scan->run.count);
    for (size_t period = 0; period < PERIOD_COUNT; period++) {
        join(&ranking->all[period], &spans[period]);
        if (candidate)
            join(&candidate->spans[period], &spans[period]);
    }
    if (leap.fastest_rate == 0)
        return true;
    if (!ARRAY_RESERVE(ranking->leaps, ranking->leap_capacity, ranking->leap_count + 1))
        return evaluation_have(scan->ev, NULL);
    ranking->leaps[ranking->leap_count++] = leap;
    return true;
}

static struct candidate *candidate_of(struct ranking *ranking, const char *key)
{
    struct buffer *names = &ranking->ev.scratch;
    buffer_clear(names);
    series_key_label(key, "process", names);
    buffer_append_char(names, '\0');
    series_key_label(key, "service", names);
    if (names->failed)
        return NULL;
    struct candidate *candidate = map_get(&ranking->by_labels, names->data, names->length);
    if (candidate)
        return candidate;

    const char *process = arena_copy(&ranking->out->arena, names->data, names->length);
    candidate = arena_alloc(&ranking->ev.labels, 1, sizeof *candidate);
    if (!process || !candidate ||
        !ARRAY_RESERVE(ranking->candidates, ranking->capacity, ranking->count + 1) ||
        !map_put(&ranking->by_labels, process, names->length, candidate))
        return NULL;
    candidate->group.process = process;
    candidate->group.service = process + strlen(process) + 1;
    for (size_t measure = 0; measure < TOP_MEASURE_COUNT; measure++)
        candidate->group.figures[measure] = (struct top_figure){{NAN, NAN}};
    return ranking->candidates[ranking->count++] = candidate;
}

static bool visit_group(void *context, struct scan *scan)
{
    struct ranking *ranking = context;
    struct candidate *candidate =
        candidate_of(ranking, store_reader_series(scan->reader, scan->index)->key);
    return evaluation_have(scan->ev, candidate) && evaluation_hold_series(scan->ev, 1) &&
           summarize(ranking, scan, candidate);
}

static bool visit_burster(void *context, struct scan *scan)
{
    struct ranking *ranking = context;
    const struct candidate *candidate =
        candidate_of(ranking, store_reader_series(scan->reader, scan->index)->key);
    return evaluation_have(scan->ev, candidate) &&
           (candidate != ranking->burster || summarize(ranking, scan, NULL));
}

static bool visit_machine(void *context, struct scan *scan)
{
    return summarize(context, scan, NULL);
}

static bool read_choices(struct ranking *ranking, const struct readings_choice *choices,
                         bool (*visit)(void *context, struct scan *scan))
{
    struct matcher matchers[MOST_CHOICES][2];
    struct selector selectors[MOST_CHOICES];
    size_t count = 0;
    for (; count < MOST_CHOICES && choices[count].metric; count++)
        selectors[count] = readings_selector(choices[count], matchers[count]);
    struct query_lookup lookup = readings_lookup(ranking->stretch, selectors, count);
    memset(ranking->all, 0, sizeof ranking->all);
    ranking->leap_count = 0;
    for (size_t i = 0; i < ranking->count; i++)
        memset(ranking->candidates[i]->spans, 0, sizeof ranking->all);
    return scan_series(&ranking->ev, &lookup, visit, ranking);
}

/* While others were recorded, a group without samples was not there, and so used nothing. */
static double figure_of(enum top_measure measure, const struct span_summary *own,
                        const struct span_summary *all)
{
    if (!own->has_samples)
        return all->has_samples ? 0 : NAN;
    if (measure != TOP_MEMORY)
        return own->gain;
    return own->first_ms > all->first_ms ? own->peak : own->peak - own->first;
}

static void adopt(struct ranking *ranking, const struct origin *origin)
{
    const struct span_summary *all = ranking->all;
    struct top_figure total = {{all[PERIOD_BEFORE].has_samples ? 0 : NAN, 0}};
    for (size_t i = 0; i < ranking->count; i++) {
        struct candidate *candidate = ranking->candidates[i];
        for (size_t period = 0; period < PERIOD_COUNT; period++) {
            double figure = figure_of(origin->measure, &candidate->spans[period], &all[period]);
            candidate->group.figures[origin->measure].in[period] = figure;
            total.in[period] += figure;
        }
        const struct span_summary *own = &candidate->spans[PERIOD_STRETCH];
        if (origin->measure == TOP_MEMORY && own->last_ms == all[PERIOD_STRETCH].last_ms)
            candidate->group.private_bytes = own->last;
        if (origin == origins && own->has_samples)
            candidate->group.fate =
                own->last_ms < all[PERIOD_STRETCH].last_ms ? TOP_EXITED : TOP_RUNNING;
    }
    ranking->out->measures[origin->measure].source = origin->source;
    ranking->out->measures[origin->measure].unit = origin->unit;
    ranking->out->measures[origin->measure].total = total;
    ranking->out->measures[origin->measure].seconds =
        (double)(all[PERIOD_STRETCH].last_ms - all[PERIOD_STRETCH].read_ms) / 1000;
    for (size_t period = 0; period < PERIOD_COUNT; period++)
        ranking->out->measures[origin->measure].recorded.in[period] =
            (double)all[period].recorded_ms / 1000;
}

/* For a second. On an idle machine, less would be a burst whenever a process woke. */
static double least_burst(const struct origin *origin)
{
    static const double by_measure[TOP_MEASURE_COUNT] = {
        [TOP_CPU] = 0.2, [TOP_DISK] = 1e6, [TOP_NETWORK] = 1e5};
    const double usual_samples_a_second = 1000;
    return by_measure[origin->measure] *
           (strcmp(origin->unit, "samples") == 0 ? usual_samples_a_second : 1);
}

/* The group's other series are read again, for what they had in the same reading. */
static bool find_burst(struct ranking *ranking, const struct origin *origin)
{
    const struct span_summary *all = &ranking->all[PERIOD_STRETCH];
    struct burst burst = leap_find_burst(ranking->leaps, ranking->leap_count, all->gain,
                                         (double)all->recorded_ms / 1000, least_burst(origin));
    if (!burst.owner)
        return true;
    struct stretch whole = ranking->stretch;
    ranking->burster = burst.owner;
    ranking->stretch = burst.reading;
    bool succeeded = read_choices(ranking, origin->choices, visit_burster);
    const struct top_group *group = &ranking->burster->group;
    ranking->out->measures[origin->measure].burst =
        (struct top_burst){group->process, group->service, ranking->stretch, all->gain};
    ranking->stretch = whole;
    return succeeded;
}

static bool read_groups(struct ranking *ranking)
{
    for (const struct origin *origin = origins; origin < origins + COUNT_OF(origins); origin++) {
        if (ranking->out->measures[origin->measure].source)
            continue;
        ranking->seeks_burst = origin->measure != TOP_MEMORY;
        if (!read_choices(ranking, origin->choices, visit_group))
            return false;
        if (!ranking->all[PERIOD_STRETCH].has_samples)
            continue;
        adopt(ranking, origin);
        if (!find_burst(ranking, origin))
            return false;
    }
    /* A group that only a later measure met used nothing of the earlier ones. */
    for (size_t i = 0; i < ranking->count; i++)
        for (size_t measure = 0; measure < TOP_MEASURE_COUNT; measure++)
            for (size_t period = 0; period < PERIOD_COUNT; period++) {
                double *figure = &ranking->candidates[i]->group.figures[measure].in[period];
                if (isnan(*figure) && !isnan(ranking->out->measures[measure].total.in[period]))
                    *figure = 0;
            }
    return true;
}

static bool read_total(struct ranking *ranking, const struct readings_choice *choices,
                       struct top_figure *out)
{
    bool succeeded = read_choices(ranking, choices, visit_machine);
    for (size_t period = 0; period < PERIOD_COUNT; period++)
        out->in[period] = ranking->all[period].has_samples ? ranking->all[period].gain : NAN;
    return succeeded;
}

/* Privileged time includes that of interrupts. */
static bool read_machine(struct ranking *ranking)
{
    static const struct readings_choice busy_time[MOST_CHOICES] = {{CPU_TIME, "mode", "user"},
                                                                   {CPU_TIME, "mode",
                                                                    "privileged"}},
                                        idle_time[MOST_CHOICES] = {{CPU_TIME, "mode", "idle"}},
                                        idle_samples[MOST_CHOICES] = {
                                            {.metric = "windows_etw_cpu_idle_samples_total"}};
    struct top *out = ranking->out;
    const struct top_figure *groups = &out->measures[TOP_CPU].total;
    bool is_sampled = strcmp(out->measures[TOP_CPU].unit, "samples") == 0;
    struct top_figure idle;
    out->busy = *groups;
    if (!read_total(ranking, is_sampled ? idle_samples : idle_time, &idle) ||
        (!is_sampled && !read_total(ranking, busy_time, &out->busy)))
        return false;
    for (size_t period = 0; period < PERIOD_COUNT; period++) {
        double rest = out->busy.in[period] - groups->in[period];
        out->capacity.in[period] = out->busy.in[period] + idle.in[period];
        out->unaccounted.in[period] = rest < 0 ? 0 : rest;
    }
    return true;
}

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = *(struct candidate *const *)left;
    const struct candidate *b = *(struct candidate *const *)right;
    if (a->rank_by != b->rank_by)
        return a->rank_by > b->rank_by ? -1 : 1;
    int order = strcmp(a->group.process, b->group.process);
    return order ? order : strcmp(a->group.service, b->group.service);
}

/* Processor time is ranked last, and so gives the order. */
static bool keep_first(struct ranking *ranking, size_t limit)
{
    struct candidate **candidates = ranking->candidates;
    for (size_t measure = TOP_MEASURE_COUNT; ranking->count && measure-- > 0;) {
        for (size_t i = 0; i < ranking->count; i++)
            candidates[i]->rank_by =
                fmax(0, candidates[i]->group.figures[measure].in[PERIOD_STRETCH]);
        qsort((void *)candidates, ranking->count, sizeof(struct candidate *), compare_candidates);
        for (size_t i = 0; i < ranking->count && i < limit; i++)
            candidates[i]->is_kept |= candidates[i]->rank_by > 0;
    }
    struct top *out = ranking->out;
    out->groups = arena_alloc(&out->arena, ranking->count + 1, sizeof *out->groups);
    for (size_t i = 0; out->groups && i < ranking->count; i++)
        if (candidates[i]->is_kept || (limit == SIZE_MAX && candidates[i]->group.private_bytes > 0))
            out->groups[out->count++] = candidates[i]->group;
    return evaluation_have(&ranking->ev, out->groups);
}

enum status top_rank(struct store *store, struct stretch stretch, size_t limit,
                     const struct query_limits *limits, struct top *out, struct error *err)
{
    *out = (struct top){0};
    for (size_t measure = 0; measure < TOP_MEASURE_COUNT; measure++) {
        out->measures[measure].unit = measure == TOP_CPU ? "seconds" : "bytes";
        out->measures[measure].total = (struct top_figure){{NAN, NAN}};
    }
    struct ranking ranking = {evaluation_begin(store, limits, err), stretch, .out = out};
    bool succeeded = read_groups(&ranking) && read_machine(&ranking) && keep_first(&ranking, limit);
    map_free(&ranking.by_labels);
    free((void *)ranking.candidates);
    free(ranking.leaps);
    return evaluation_end(&ranking.ev, succeeded);
}

void top_free(struct top *top)
{
    arena_free(&top->arena);
}
