#include "http/handlers/handlers.h"

#include "base/timestamp.h"
#include "http/json.h"
#include "http/parameters.h"
#include "query/stretch/changes.h"
#include "query/stretch/overview.h"
#include "query/stretch/top.h"
#include "store/process_records.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    USUAL_RANKS = 10,
    USUAL_PROCESSES = 100,
    MOST_PROCESSES = 10000
};

static void append_number(struct buffer *out, double value)
{
    if (isfinite(value))
        number_append(out, value);
    else
        buffer_append_text(out, "null");
}

static void append_number_member(struct buffer *out, const char *name, double value)
{
    json_append_key(out, name);
    append_number(out, value);
}

static void append_time(struct buffer *out, const char *name, int64_t time_ms)
{
    json_append_key(out, name);
    timestamp_append_seconds(out, time_ms);
}

static void open_object(struct buffer *out, const char *name)
{
    if (name)
        json_append_key(out, name);
    else
        json_separate(out);
    buffer_append_char(out, '{');
}

static void close_with_periods(struct buffer *out, const double in[PERIOD_COUNT])
{
    append_number_member(out, "value", in[PERIOD_STRETCH]);
    append_number_member(out, "before", in[PERIOD_BEFORE]);
    buffer_append_char(out, '}');
}

static void append_figure(struct buffer *out, const char *name, const struct top_figure *figure)
{
    open_object(out, name);
    close_with_periods(out, figure->in);
}

static void append_group(struct buffer *out, const struct top_group *group)
{
    static const char *const has_exited[] = {
        [TOP_FATE_UNKNOWN] = "null", [TOP_RUNNING] = "false", [TOP_EXITED] = "true"};
    open_object(out, NULL);
    json_append_member(out, "process", group->process);
    json_append_member(out, "service", group->service);
    buffer_printf(out, ",\"exited\":%s", has_exited[group->fate]);
    for (size_t i = 0; i < TOP_MEASURE_COUNT; i++)
        append_figure(out, top_measure_names[i], &group->figures[i]);
    buffer_append_char(out, '}');
}

static void append_burst(struct buffer *out, const struct top_burst *burst)
{
    if (!burst->process) {
        json_append_member(out, "burst", NULL);
        return;
    }
    open_object(out, "burst");
    json_append_member(out, "process", burst->process);
    json_append_member(out, "service", burst->service);
    append_time(out, "start", burst->reading.start_ms);
    append_time(out, "end", burst->reading.end_ms);
    append_number_member(out, "value", burst->amount);
    buffer_append_char(out, '}');
}

static void append_usage(struct buffer *out, const struct top *usage)
{
    open_object(out, "measures");
    for (size_t i = 0; i < TOP_MEASURE_COUNT; i++) {
        open_object(out, top_measure_names[i]);
        json_append_member(out, "source", usage->measures[i].source);
        json_append_member(out, "unit", usage->measures[i].unit);
        append_figure(out, "recorded_seconds", &usage->measures[i].recorded);
        append_burst(out, &usage->measures[i].burst);
        close_with_periods(out, usage->measures[i].total.in);
    }
    buffer_append_text(out, "},\"groups\":[");
    for (size_t i = 0; i < usage->count; i++)
        append_group(out, &usage->groups[i]);
    buffer_append_text(out, "],\"cpu\":{");
    append_figure(out, "capacity", &usage->capacity);
    append_figure(out, "busy", &usage->busy);
    append_figure(out, "unaccounted", &usage->unaccounted);
    buffer_append_char(out, '}');
}

static enum status append_changes(struct buffer *out, const struct request *request,
                                  struct stretch stretch, uint64_t limit, struct error *err)
{
    json_append_key(out, "changes");
    if (stretch.end_ms - stretch.start_ms > CHANGES_LONGEST_STRETCH_MS) {
        buffer_append_text(out, "null");
        return STATUS_OK;
    }
    struct changes changes = {0};
    struct query_limits limits;
    enum status status = parameter_query_limits(request, &limits, err);
    if (status == STATUS_OK && limit)
        status = changes_find(request->site->store, stretch, &limits, &changes, err);
    buffer_append_char(out, '[');
    for (size_t i = 0; i < changes.count && i < limit; i++) {
        const struct change *change = &changes.items[i];
        open_object(out, NULL);
        json_append_key(out, "metric");
        json_append_labels(out, change->labels);
        json_append_member(out, "kind", change->is_rate ? "rate" : "level");
        append_number_member(out, "score", change->score);
        close_with_periods(out, change->means);
    }
    buffer_append_char(out, ']');
    changes_free(&changes);
    return status;
}

enum status handle_top(const struct request *request, struct reply *reply, struct error *err)
{
    struct stretch stretch;
    struct query_limits limits;
    size_t limit = USUAL_RANKS;
    uint64_t changes = USUAL_RANKS;
    const char *text = parameter_text(request, "changes");
    if (text && !number_parse_unsigned(text, strlen(text), &changes)) {
        error_record(err, STATUS_INVALID, "it must be a whole number, 0 or more");
        return parameter_blame("changes", err);
    }
    enum status status = parameter_stretch(request, &stretch.start_ms, &stretch.end_ms, err);
    if (status == STATUS_OK)
        status = parameter_limit(request, &limit, err);
    if (status == STATUS_OK)
        status = parameter_query_limits(request, &limits, err);
    if (status != STATUS_OK)
        return status;

    struct top usage;
    status = top_rank(request->site->store, stretch, limit, &limits, &usage, err);
    if (status == STATUS_OK) {
        struct buffer *out = json_begin_data(reply);
        buffer_append_char(out, '{');
        append_time(out, "start", stretch.start_ms);
        append_time(out, "end", stretch.end_ms);
        append_usage(out, &usage);
        status = append_changes(out, request, stretch, changes, err);
        buffer_append_char(out, '}');
        json_end_data(reply, false);
    }
    top_free(&usage);
    return status;
}

struct process_listing {
    struct buffer *out;
    bool shows_command_lines;
    size_t limit, count;
};

static void append_if_known(struct buffer *out, const char *name, bool is_known, double value)
{
    append_number_member(out, name, is_known ? value : NAN);
}

static void append_process(void *context, const struct process_record *record)
{
    static const char *const names[PROCESS_TEXT_COUNT] = {"process", "service", "parent",
                                                          "user",    "path",    "command_line"};
    struct process_listing *listing = context;
    struct buffer *out = listing->out;
    if (++listing->count > listing->limit)
        return;
    open_object(out, NULL);
    buffer_printf(out, "\"pid\":%" PRIu32, record->pid);
    append_if_known(out, "parent_pid", record->parent_pid != PROCESS_ID_UNKNOWN,
                    record->parent_pid);
    append_if_known(out, "session", record->session != PROCESS_ID_UNKNOWN, record->session);
    for (size_t i = 0; i < PROCESS_TEXT_COUNT; i++) {
        bool is_known = i <= PROCESS_TEXT_SERVICE || record->texts[i][0];
        bool is_shown = i != PROCESS_TEXT_COMMAND_LINE || listing->shows_command_lines;
        json_append_member(out, names[i], is_known && is_shown ? record->texts[i] : NULL);
    }
    append_if_known(out, "start", record->start_ms != 0, (double)record->start_ms / 1000);
    append_if_known(out, "exit", record->exit_ms != 0, (double)record->exit_ms / 1000);
    append_time(out, "busy_from", record->busy_from_ms);
    append_time(out, "busy_until", record->busy_until_ms);
    append_if_known(out, "cpu_seconds", record->cpu_ms >= 0, (double)record->cpu_ms / 1000);
    buffer_printf(out, ",\"io_bytes\":%" PRId64, record->io_bytes);
    append_if_known(out, "peak_private_bytes", record->peak_private_bytes >= 0,
                    (double)record->peak_private_bytes);
    buffer_append_char(out, '}');
}

enum status handle_processes(const struct request *request, struct reply *reply, struct error *err)
{
    struct process_filter filter = {.name = parameter_text(request, "process"),
                                    .service = fields_get(&request->parameters, "service")};
    struct error refused;
    struct process_listing listing = {
        .shows_command_lines =
            request_refusal(request, RIGHT_CONTROL, false, &refused) == REFUSAL_NONE,
        .limit = USUAL_PROCESSES};
    enum status status = parameter_stretch(request, &filter.start_ms, &filter.end_ms, err);
    if (status == STATUS_OK)
        status = parameter_limit(request, &listing.limit, err);
    if (status != STATUS_OK)
        return status;
    listing.limit = listing.limit < MOST_PROCESSES ? listing.limit : MOST_PROCESSES;
    filter.limit = listing.limit + 1;
    listing.out = json_begin_data(reply);
    buffer_append_char(listing.out, '[');
    status = store_visit_processes(request->site->store, &filter, append_process, &listing, err);
    buffer_append_char(listing.out, ']');
    json_end_data(reply, listing.count > listing.limit);
    return status;
}

static void append_line(struct buffer *out, const struct overview *overview, size_t line)
{
    static const char *const names[] = {"mean", "min", "max"};
    open_object(out, overview_line_names[line]);
    for (size_t which = 0; which < COUNT_OF(names); which++) {
        json_append_key(out, names[which]);
        buffer_append_char(out, '[');
        for (size_t i = 0; i < overview->count; i++) {
            const struct overview_point *point = &overview->points[i][line];
            double mean = point->count ? point->sum / (double)point->count : 0;
            const double figures[] = {mean, point->least, point->most};
            json_separate(out);
            append_number(out, point->count ? figures[which] : NAN);
        }
        buffer_append_char(out, ']');
    }
    buffer_append_char(out, '}');
}

enum status handle_overview(const struct request *request, struct reply *reply, struct error *err)
{
    struct query_steps steps;
    struct query_limits limits;
    struct overview overview;
    enum status status = parameter_steps(request, &steps, err);
    if (status == STATUS_OK)
        status = parameter_query_limits(request, &limits, err);
    if (status == STATUS_OK)
        status = overview_read(request->site->store, steps, &limits, &overview, err);
    if (status != STATUS_OK)
        return status;
    struct buffer *out = json_begin_data(reply);
    buffer_append_char(out, '{');
    append_time(out, "start", steps.start_ms);
    append_time(out, "step", steps.step_ms);
    open_object(out, "lines");
    for (size_t line = 0; line < OVERVIEW_LINE_COUNT; line++)
        append_line(out, &overview, line);
    buffer_append_text(out, "}}");
    json_end_data(reply, false);
    free(overview.points);
    return STATUS_OK;
}
