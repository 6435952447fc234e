/* The callers' side of the engine. */
#include "base/clock.h"
#include "base/text.h"
#include "counters/engine/internal.h"
#include "formats/counter_path.h"

#include <stdlib.h>

enum {
    DEFAULT_PATIENCE_MS = 150,
    DEFAULT_HANG_MS = 15 * 1000, /* Windows itself allows a provider 10 s to open. */
    DEFAULT_RETRY_MS = 10 * 1000,
};

enum status counter_engine_create(const struct counter_engine_settings *settings,
                                  struct counter_engine **out, struct error *err)
{
    struct counter_engine *engine = calloc(1, sizeof *engine);
    if (!engine)
        return error_no_memory(err);
    struct counter_engine_settings given = settings ? *settings : engine->settings;
    engine->settings = (struct counter_engine_settings){
        .launcher = given.launcher ? given.launcher : &counter_system_launcher,
        .patience_ms = given.patience_ms ? given.patience_ms : DEFAULT_PATIENCE_MS,
        .hang_ms = given.hang_ms ? given.hang_ms : DEFAULT_HANG_MS,
        .retry_ms = given.retry_ms ? given.retry_ms : DEFAULT_RETRY_MS};
    for (enum lane_kind kind = 0; kind < LANE_COUNT; kind++) {
        struct lane *lane = &engine->lanes[kind];
        lane->kind = kind;
        for (size_t i = 0; i < RUNNERS_PER_LANE; i++)
            lane->runners[i] = (struct runner){.engine = engine,
                                               .lane = lane,
                                               .link = {.launcher = engine->settings.launcher,
                                                        .hang_ms = engine->settings.hang_ms}};
    }
    *out = engine;
    return STATUS_OK;
}

void counter_engine_destroy(struct counter_engine *engine)
{
    if (!engine)
        return;
    mutex_lock(&engine->mutex);
    engine->stopping = true;
    for (struct lane *lane = engine->lanes; lane < engine->lanes + LANE_COUNT; lane++) {
        condition_wake_all(&lane->has_work);
        for (size_t i = 0; i < RUNNERS_PER_LANE; i++)
            if (lane->runners[i].entry)
                counter_link_interrupt(&lane->runners[i].link);
    }
    mutex_unlock(&engine->mutex);
    for (struct lane *lane = engine->lanes; lane < engine->lanes + LANE_COUNT; lane++)
        for (size_t i = 0; i < RUNNERS_PER_LANE; i++)
            thread_join(lane->runners[i].thread);

    size_t cursor = 0;
    for (struct entry *entry; (entry = map_next(&engine->entries, &cursor));)
        entry_destroy(entry);
    map_free(&engine->entries);
    counter_catalog_release(engine->catalog);
    counter_names_free(&engine->assumed_names);
    free(engine);
}

bool counter_engine_assume_name(struct counter_engine *engine, uint32_t index, const char *name)
{
    mutex_lock(&engine->mutex);
    bool is_known = counter_names_text(&engine->assumed_names, index) != NULL;
    bool added = is_known || counter_names_add(&engine->assumed_names, index, name);
    if (engine->catalog && !counter_names_text(&engine->catalog->names.english, index)) {
        counter_catalog_release(engine->catalog);
        engine->catalog = NULL;
    }
    mutex_unlock(&engine->mutex);
    return added;
}

struct counter_engine_stats counter_engine_stats(struct counter_engine *engine)
{
    mutex_lock(&engine->mutex);
    struct counter_engine_stats stats = {.hangs = engine->hangs, .crashes = engine->crashes};
    size_t cursor = 0;
    for (const struct entry *entry; (entry = map_next(&engine->entries, &cursor));)
        stats.quarantined += entry->state == COUNTER_QUARANTINED;
    mutex_unlock(&engine->mutex);
    return stats;
}

/* A caller's claim on an entry. */
struct ticket {
    struct entry *entry;
    uint64_t answers; /* That the entry must have had. */
};

static struct ticket order(struct counter_engine *engine, struct entry *entry, uint64_t tick)
{
    entry->waiters++;
    if (entry->retry_ms) {
        if (!entry->is_pending && clock_monotonic_ms() >= entry->retry_ms)
            lane_submit(&engine->lanes[LANE_PROBE], entry);
        return (struct ticket){entry, entry->answers};
    }
    if (!entry->is_pending && (tick == 0 || tick != entry->tick)) {
        enum lane_kind home = entry->is_core ? LANE_CORE : LANE_OTHER;
        lane_submit(&engine->lanes[entry->is_pattern ? LANE_PROBE : home], entry);
    }
    entry->tick = tick;
    entry->is_urgent |= entry->is_pending && tick && !(tick & COUNTER_UNHURRIED);
    return (struct ticket){entry, entry->answers + entry->is_pending};
}

static bool is_served(const struct ticket *ticket)
{
    return !ticket->entry || ticket->entry->answers >= ticket->answers;
}

static void await(struct counter_engine *engine, const struct ticket *tickets, size_t count,
                  int64_t wait_ms)
{
    int64_t deadline_ms = clock_monotonic_ms() + wait_ms;
    int64_t look_ms = engine->settings.patience_ms / 4 + 1;
    for (size_t served = 0;;) {
        lanes_attend(engine);
        while (served < count && is_served(&tickets[served]))
            served++;
        int64_t left_ms = deadline_ms - clock_monotonic_ms();
        if (served == count || left_ms <= 0)
            return;
        condition_wait_ms(&engine->answered, &engine->mutex, left_ms < look_ms ? left_ms : look_ms);
    }
}

/* Gives the ticket up. */
static enum counter_state redeem(const struct ticket *ticket, struct error *problem)
{
    struct entry *entry = ticket->entry;
    entry->waiters--;
    bool has_answer = entry->state != COUNTER_OK || entry->object || entry->is_pattern;
    if (is_served(ticket) && has_answer) {
        *problem = entry->problem;
        return entry->state;
    }
    error_record(problem, STATUS_TIMED_OUT, "%s: its provider has not answered yet", entry->name);
    return COUNTER_LATE;
}

static void deliver(const struct ticket *ticket, struct counter_request *request)
{
    request->state = ticket->entry ? redeem(ticket, &request->problem) : COUNTER_FAILED;
    request->object =
        request->state == COUNTER_OK ? counter_object_retain(ticket->entry->object) : NULL;
}

void counter_engine_read(struct counter_engine *engine, uint64_t tick, int64_t wait_ms,
                         struct counter_request *requests, size_t count)
{
    struct ticket *tickets = calloc(count + 1, sizeof *tickets);
    if (!tickets) {
        for (size_t i = 0; i < count; i++) {
            (void)error_no_memory(&requests[i].problem);
            deliver(&(struct ticket){0}, &requests[i]);
        }
        return;
    }
    mutex_lock(&engine->mutex);
    for (size_t i = 0; i < count; i++) {
        struct entry *entry;
        if (entry_obtain(engine, requests[i].name, false, &entry, &requests[i].problem) ==
            STATUS_OK)
            tickets[i] = order(engine, entry, tick);
    }
    await(engine, tickets, count, wait_ms);
    for (size_t i = 0; i < count; i++)
        deliver(&tickets[i], &requests[i]);
    mutex_unlock(&engine->mutex);
    free(tickets);
}

/* A provider that hangs or crashes names no objects to a survey. */
static enum status add_quarantined(struct counter_engine *engine, const char *pattern,
                                   struct counter_name_list *list, struct error *err)
{
    size_t cursor = 0;
    for (const struct entry *entry; (entry = map_next(&engine->entries, &cursor));) {
        if (entry->is_pattern || entry->state != COUNTER_QUARANTINED)
            continue;
        bool is_new = counter_name_match(pattern, entry->name);
        for (size_t i = 0; i < list->count && is_new; i++)
            is_new = !text_equal_fold(list->names[i], entry->name);
        if (is_new && !counter_name_list_add(list, entry->name))
            return error_no_memory(err);
    }
    return STATUS_OK;
}

enum status counter_engine_find(struct counter_engine *engine, const char *pattern, int64_t wait_ms,
                                struct counter_name_list *out, struct error *err)
{
    struct entry *entry;
    mutex_lock(&engine->mutex);
    enum status status = entry_obtain(engine, pattern, true, &entry, err);
    if (status == STATUS_OK) {
        struct ticket ticket = order(engine, entry, 0);
        await(engine, &ticket, 1, wait_ms);
        if (redeem(&ticket, err) != COUNTER_OK)
            status = status_failure(err->status);
    }
    for (size_t i = 0; status == STATUS_OK && i < entry->matches.count; i++)
        if (!counter_name_list_add(out, entry->matches.names[i]))
            status = error_no_memory(err);
    if (status == STATUS_OK)
        status = add_quarantined(engine, pattern, out, err);
    mutex_unlock(&engine->mutex);
    return status;
}
