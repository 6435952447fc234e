#include "store/bundle.h"

#include "base/timestamp.h"
#include "store/import.h"
#include "store/internal.h"
#include "store/sweep.h"

#include <stdlib.h>
#include <string.h>

#define HAND_OVER "hand_over"

/* No other thread knows of the new store, so its locks are not taken. */
struct bundle {
    struct store *store;
    struct bundle_order order;
    int64_t first_ms;
    struct store_reader *reader;
    struct store_import *import;
};

static enum status copy_run(void *context, size_t index, const struct samples *run,
                            struct error *err)
{
    struct bundle *bundle = context;
    const struct store_series *series = store_reader_series(bundle->reader, index);
    uint32_t id = 0;
    enum status status = store_import_series(bundle->import, series->metric, series->key,
                                             strlen(series->key), &id, err);
    for (size_t i = 0; i < run->count && status == STATUS_OK; i++)
        status = store_import_sample(bundle->import, id, run->times_ms[i], run->values[i], err);
    return status == STATUS_OK ? bundle->order.check(bundle->order.context, err) : status;
}

static enum status copy_samples(struct bundle *bundle, struct store *source, struct error *err)
{
    struct store_import_summary summary;
    enum status status = store_reader_open(source, NULL, 0, bundle->first_ms, bundle->order.end_ms,
                                           &bundle->reader, err);
    if (status == STATUS_OK)
        status = store_import_begin(bundle->store, &bundle->import, err);
    if (status == STATUS_OK) {
        status = store_sweep(bundle->reader, &(struct store_sweeper){bundle, copy_run, NULL}, err);
        if (status == STATUS_OK)
            status = store_import_commit(bundle->import, &summary, err);
        store_import_end(bundle->import);
    }
    store_reader_close(bundle->reader);
    return status;
}

static enum status copy_event(void *context, struct sql_row *row, struct error *err)
{
    const struct bundle *bundle = context;
    const struct event event = {0, sql_integer(row, 0), sql_text(row, 1), sql_text(row, 2),
                                sql_text(row, 3)};
    return store_save_event(bundle->store, &event, err);
}

static enum status copy_process(void *context, struct sql_row *row, struct error *err)
{
    const struct bundle *bundle = context;
    struct process_record record = store_process_of_row(row);
    if (!bundle->order.has_command_lines)
        record.texts[PROCESS_TEXT_COMMAND_LINE] = "";
    return store_save_process(bundle->store, &record, err);
}

static enum status copy_rows(struct bundle *bundle, struct store *source, struct error *err)
{
    const struct sql_value *stretch =
        SQL_WITH(SQL_INT(bundle->first_ms), SQL_INT(bundle->order.end_ms));
    enum status status =
        store_each_row(source, "events",
                       "SELECT time_ms, kind, message, details FROM events"
                       " WHERE time_ms BETWEEN ?1 AND ?2 AND kind != '" HAND_OVER "'"
                       " ORDER BY id",
                       stretch, copy_event, bundle, err);
    if (status != STATUS_OK)
        return status;
    return store_each_row(
        source, "processes",
        "SELECT pid, parent_pid, session, start_ms, exit_ms, busy_from_ms, busy_until_ms, cpu_ms,"
        " io_bytes, peak_private_bytes, process, service, parent, user, path, command_line"
        " FROM processes WHERE busy_until_ms >= ?1 AND busy_from_ms <= ?2 ORDER BY id",
        stretch, copy_process, bundle, err);
}

static enum status note_stretch(const struct bundle *bundle, struct error *err)
{
    struct buffer details = {0};
    buffer_append_text(&details, "{\"start\":");
    timestamp_append_seconds(&details, bundle->order.start_ms);
    buffer_append_text(&details, ",\"end\":");
    timestamp_append_seconds(&details, bundle->order.end_ms);
    buffer_append_char(&details, '}');
    const struct event event = {0, bundle->order.start_ms, HAND_OVER,
                                "the stretch that was handed over begins", buffer_text(&details)};
    enum status status = buffer_status(&details, err);
    if (status == STATUS_OK)
        status = store_save_event(bundle->store, &event, err);
    buffer_free(&details);
    return status;
}

enum status bundle_begin(struct store *source, const char *directory,
                         const struct bundle_order *order, struct bundle **out, struct error *err)
{
    /* A file without a write-ahead log opens anywhere, and leaves nothing beside it. */
    static const char settings[] =
        "PRAGMA journal_mode = DELETE; PRAGMA synchronous = OFF;"
        "CREATE TABLE traces(name TEXT, time_ms INTEGER, merged INTEGER, position INTEGER,"
        " data BLOB, UNIQUE(name, position))";
    static const struct store_limits unlimited = {INT64_MAX, UINT64_MAX, UINT32_MAX};
    struct bundle *bundle = calloc(1, sizeof *bundle);
    if (!bundle)
        return error_no_memory(err);
    bundle->order = *order;
    bundle->first_ms = order->start_ms - order->lead_ms;
    enum status status = store_open(directory, &bundle->store, err);
    if (status == STATUS_OK) {
        store_set_limits(bundle->store, &unlimited);
        status = database_script(bundle->store->database, settings, err);
    }
    if (status == STATUS_OK)
        status = copy_samples(bundle, source, err);
    if (status == STATUS_OK)
        status = database_run(bundle->store->database, "BEGIN IMMEDIATE", NULL, err);
    /* The import has left an event, which is none of the machine's. */
    if (status == STATUS_OK)
        status = database_run(bundle->store->database, "DELETE FROM events", NULL, err);
    if (status == STATUS_OK)
        status = copy_rows(bundle, source, err);
    if (status == STATUS_OK && order->lead_ms)
        status = note_stretch(bundle, err);
    if (status != STATUS_OK)
        return bundle_end(bundle, status, err);
    *out = bundle;
    return STATUS_OK;
}

enum status bundle_add_piece(struct bundle *bundle, const struct bundle_trace *trace,
                             uint64_t offset, const struct buffer *piece, struct error *err)
{
    enum status status = database_run(
        bundle->store->database, "INSERT INTO traces VALUES (?1, ?2, ?3, ?4, ?5)",
        SQL_WITH(SQL_TEXT(trace->name), SQL_INT(trace->time_ms), SQL_INT(trace->is_merged),
                 SQL_INT((int64_t)offset), SQL_BLOB(slice_of(piece))),
        err);
    return status == STATUS_OK ? bundle->order.check(bundle->order.context, err) : status;
}

enum status bundle_end(struct bundle *bundle, enum status status, struct error *err)
{
    if (status == STATUS_OK)
        status = database_finish(bundle->store->database, status, err);
    store_close(bundle->store);
    free(bundle);
    return status;
}

struct trace_visit {
    void (*call)(void *context, const struct bundle_trace *trace);
    void *context;
};

static enum status visit_trace(void *context, struct sql_row *row, struct error *err)
{
    (void)err;
    const struct trace_visit *visit = context;
    visit->call(visit->context,
                &(struct bundle_trace){sql_text(row, 0), sql_integer(row, 1),
                                       sql_integer(row, 2) != 0, (uint64_t)sql_integer(row, 3)});
    return STATUS_OK;
}

/* The file may be anyone's, and a name goes into a header and onto a disk. */
#define HAS_PLAIN_NAME "name GLOB '*.etl' AND name NOT GLOB '*[^-_.0-9A-Za-z]*'"

enum status bundle_visit_traces(struct store *store,
                                void (*visit)(void *context, const struct bundle_trace *trace),
                                void *context, struct error *err)
{
    return store_each_row(store, "traces",
                          "SELECT name, time_ms, merged, total(length(data)) FROM traces"
                          " WHERE " HAS_PLAIN_NAME " GROUP BY name ORDER BY time_ms, name",
                          NULL, visit_trace, &(struct trace_visit){visit, context}, err);
}

struct finding {
    struct buffer *bytes; /* May be NULL. */
    bool found;
};

static enum status note_row(void *context, struct sql_row *row, struct error *err)
{
    struct finding *finding = context;
    finding->found = true;
    if (!finding->bytes)
        return STATUS_OK;
    struct slice piece = sql_blob(row, 0);
    buffer_append(finding->bytes, piece.data, piece.length);
    return buffer_status(finding->bytes, err);
}

enum status bundle_read_piece(struct store *store, const char *name, uint64_t offset,
                              struct buffer *out, struct error *err)
{
    struct finding finding = {out, false};
    enum status status = store_each_row(
        store, "traces",
        "SELECT data FROM traces WHERE name = ?1 AND position = ?2 AND " HAS_PLAIN_NAME,
        SQL_WITH(SQL_TEXT(name), SQL_INT((int64_t)offset)), note_row, &finding, err);
    if (status == STATUS_OK && !finding.found)
        return error_set(err, STATUS_NOT_FOUND, "there is no such trace in what is being viewed");
    return status;
}

enum status bundle_has_secrets(struct store *store, bool *out, struct error *err)
{
    struct finding finding = {NULL, false};
    enum status status = store_each_row(store, "traces", "SELECT 1 FROM traces LIMIT 1", NULL,
                                        note_row, &finding, err);
    if (status == STATUS_OK)
        status = store_each_row(store, "processes",
                                "SELECT 1 FROM processes WHERE command_line != '' LIMIT 1", NULL,
                                note_row, &finding, err);
    *out = finding.found;
    return status;
}
