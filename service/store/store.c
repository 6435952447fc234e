#include "store/internal.h"

#include "base/clock.h"
#include "base/log.h"
#include "store/schema.h"
#include "store/window.h"

#include <stdlib.h>

const struct store_limits store_default_limits = {
    .max_age_ms = INT64_C(15) * 24 * 60 * 60 * 1000,
    .max_bytes = UINT64_C(2) << 30,
    .max_series = 500000,
};

void store_measure(struct store *store)
{
    /* These only inform, so after a failure the earlier figures stand. */
    struct error ignored;
    struct time_span span;
    int64_t pages = 0;
    int64_t page_bytes = 0;
    if (window_span(store->database, &span, &ignored) != STATUS_OK ||
        database_integer(store->database, "PRAGMA page_count", NULL, &pages, &ignored) !=
            STATUS_OK ||
        database_integer(store->database, "PRAGMA page_size", NULL, &page_bytes, &ignored) !=
            STATUS_OK)
        return;
    mutex_lock(&store->mutex);
    store->window_span = span;
    store->stats.size_bytes = (uint64_t)(pages * page_bytes);
    mutex_unlock(&store->mutex);
}

/* Damage costs the rest of the journal, and neither the older history nor the start. */
static enum status report_lost_rows(struct store *store, const struct journal_summary *journal,
                                    struct error *err)
{
    if (journal->lost_rows == 0 || store->journal.lost_rows != 0)
        return STATUS_OK;
    char message[128], details[48];
    snprintf(message, sizeof message,
             "the journal is damaged, and the samples of its last %zu commit(s) cannot be read",
             journal->lost_rows);
    log_write(LOG_WARNING, "%s: %s; check the disk", store->path, message);
    if (!store->directory)
        return STATUS_OK;
    snprintf(details, sizeof details, "{\"commits\":%zu}", journal->lost_rows);
    store_add_event(store, &(struct event){.time_ms = clock_wall_ms(),
                                           .kind = "journal_damage",
                                           .message = message,
                                           .details = details});
    return journal_cut(store->database, journal, err);
}

/* The running time has no checksum. If it is lost, new windows look the oldest; if damage raises
 * it, all history expires. So it is held against that of the newest window. */
static enum status check_running_time(struct database *database, struct journal_summary *journal,
                                      struct error *err)
{
    enum {
        LONGEST_LEAD_MS = 24 * 60 * 60 * 1000
    };
    int64_t window_ms = -1;
    enum status status = database_integer(
        database, "SELECT max(running_ms) FROM windows WHERE running_ms BETWEEN 0 AND ?1",
        SQL_WITH(SQL_INT(JOURNAL_LARGEST_MS / 2)), &window_ms, err);
    int64_t running_ms = journal->last.running_ms;
    if (window_ms >= 0 && (running_ms <= 0 || running_ms > window_ms + LONGEST_LEAD_MS))
        journal->began_running_ms = journal->last.running_ms = window_ms;
    return status;
}

enum status store_read_image(struct store *store, struct store_image *image, struct error *err)
{
    struct database *database = store->database;
    enum status status = database_run(database, "BEGIN", NULL, err);
    if (status == STATUS_OK)
        status = catalog_load(&image->catalog, database, err);
    if (status == STATUS_OK)
        status = journal_load(database, &image->catalog, &image->head, &image->journal, err);
    if (status == STATUS_OK && store->directory)
        status = check_running_time(database, &image->journal, err);
    if (status == STATUS_OK)
        status = report_lost_rows(store, &image->journal, err);
    return database_finish(database, status, err);
}

void store_exchange_image(struct store *store, struct store_image *image)
{
    struct store_image old = {store->catalog, store->head, store->journal};
    store->catalog = image->catalog;
    store->head = image->head;
    store->journal = image->journal;
    store->last_arrival_ms = image->journal.last.time_ms;
    store->running_ms = image->journal.last.running_ms;
    *image = old;
}

void store_free_image(struct store_image *image)
{
    head_free(&image->head);
    catalog_free(&image->catalog);
}

enum status store_load(struct store *store, struct error *err)
{
    struct store_image image = {0};
    enum status status = store_read_image(store, &image, err);
    if (status == STATUS_OK) {
        mutex_lock(&store->mutex);
        store_exchange_image(store, &image);
        mutex_unlock(&store->mutex);
        store_measure(store);
    }
    store_free_image(&image);
    return status;
}

enum status store_refresh(struct store *store, struct error *err)
{
    if (store->directory)
        return STATUS_OK;
    mutex_lock(&store->write_mutex);
    int64_t version = 0;
    enum status status =
        database_integer(store->database, "PRAGMA data_version", NULL, &version, err);
    if (status == STATUS_OK && version != store->loaded_version)
        status = store_load(store, err);
    if (status == STATUS_OK)
        store->loaded_version = version;
    mutex_unlock(&store->write_mutex);
    return status;
}

static enum status open_writer(struct store *store, const char *directory, bool may_take_long,
                               struct error *err)
{
    store->directory = strdup(directory);
    store->path = file_join(directory, STORE_FILE_NAME);
    if (!store->directory || !store->path)
        return error_no_memory(err);
    return store_mend(store, 0, may_take_long, err);
}

static enum status open_for_writing(struct store *store, const char *directory, struct error *err)
{
    return open_writer(store, directory, true, err);
}

/* Without the lock, only a disk that has no room for its file is worth waiting for. */
static enum status open_for_recording(struct store *store, const char *directory, struct error *err)
{
    enum status status = open_writer(store, directory, false, err);
    return store->directory_lock || status == STATUS_FAILED ? STATUS_OK : status;
}

static enum status open_for_reading(struct store *store, const char *path, struct error *err)
{
    struct file_info info;
    enum status status = file_inspect(path, &info, err);
    if (status != STATUS_OK)
        return status;
    store->path = info.is_directory ? file_join(path, STORE_FILE_NAME) : strdup(path);
    status = store->path ? file_inspect(store->path, &info, err) : error_no_memory(err);
    if (status == STATUS_NOT_FOUND)
        return error_set(err, status, "%s is not a data directory: it has no " STORE_FILE_NAME,
                         path);
    if (status == STATUS_OK)
        status = database_open(store->path, DATABASE_READ, &store->database, err);
    if (status == STATUS_OK)
        status = schema_check(store->database, err);
    return status == STATUS_OK ? store_refresh(store, err) : status;
}

static enum status create(const char *path,
                          enum status (*open)(struct store *, const char *, struct error *),
                          struct store **out, struct error *err)
{
    struct store *store = calloc(1, sizeof *store);
    if (!store)
        return error_no_memory(err);
    store->limits = store_default_limits;
    store->loaded_version = -1;
    enum status status = open(store, path, err);
    if (status != STATUS_OK) {
        store_close(store);
        return status;
    }
    *out = store;
    return STATUS_OK;
}

enum status store_open(const char *directory, struct store **out, struct error *err)
{
    return create(directory, open_for_writing, out, err);
}

enum status store_open_patiently(const char *directory, struct store **out, struct error *err)
{
    return create(directory, open_for_recording, out, err);
}

enum status store_open_read_only(const char *path, struct store **out, struct error *err)
{
    return create(path, open_for_reading, out, err);
}

void store_close(struct store *store)
{
    if (!store)
        return;
    /* The writer closes last, so that it folds the write-ahead log into the database. */
    for (size_t i = 0; i < store->idle_reader_count; i++)
        database_close(store->idle_readers[i]);
    database_close(store->database);
    file_lock_release(store->directory_lock);

    store_forget_events(store, store->waiting_event_count);
    store_forget_processes(store, store->waiting_process_count);
    store_free_outbox(store);
    head_free(&store->frozen);
    head_free(&store->head);
    catalog_free(&store->catalog);
    free(store->directory);
    free(store->path);
    free(store);
}

void store_set_limits(struct store *store, const struct store_limits *limits)
{
    mutex_lock(&store->mutex);
    store->limits = *limits;
    mutex_unlock(&store->mutex);
}

void store_get_stats(struct store *store, struct store_stats *out)
{
    struct error ignored;
    store_refresh(store, &ignored);

    mutex_lock(&store->mutex);
    struct time_span span = store->window_span;
    time_span_join(&span, &store->frozen.span);
    time_span_join(&span, &store->head.span);
    *out = store->stats;
    out->has_samples = span.count > 0;
    out->first_time_ms = span.first_ms;
    out->last_time_ms = span.last_ms;
    out->series = store->catalog.count;
    out->limits = store->limits;
    out->memory_bytes = store->head.memory_bytes + store->frozen.memory_bytes;
    mutex_unlock(&store->mutex);
}

/* Needs the mutex. Whatever the outage is, it is not the reader's doing. */
static enum status check_readable(const struct store *store, struct error *err)
{
    if (store->outage.status == STATUS_OK)
        return STATUS_OK;
    *err = store->outage;
    err->status = STATUS_BUSY;
    return error_prefix(err, "the history cannot be read");
}

enum status store_check_readable(struct store *store, struct error *err)
{
    mutex_lock(&store->mutex);
    enum status status = check_readable(store, err);
    mutex_unlock(&store->mutex);
    return status;
}

/* NULL stands for a connection that could not be opened. */
static void end_loan(struct store *store, struct database *database, const struct error *damage)
{
    store_note_damage(store, damage);
    mutex_lock(&store->mutex);
    bool kept =
        database && damage->status == STATUS_OK && store->idle_reader_count < STORE_IDLE_READERS;
    if (kept) {
        store->idle_readers[store->idle_reader_count++] = database;
    } else {
        mutex_unlock(&store->mutex);
        database_close(database);
        mutex_lock(&store->mutex);
    }
    if (--store->lent_readers == 0)
        condition_wake_all(&store->reader_returned);
    mutex_unlock(&store->mutex);
}

enum status store_borrow_reader(struct store *store, struct database **out, struct error *err)
{
    mutex_lock(&store->mutex);
    enum status status = check_readable(store, err);
    struct database *idle = status == STATUS_OK && store->idle_reader_count
                                ? store->idle_readers[--store->idle_reader_count]
                                : NULL;
    store->lent_readers += status == STATUS_OK;
    mutex_unlock(&store->mutex);
    if (idle)
        *out = idle;
    else if (status == STATUS_OK &&
             (status = database_open(store->path, DATABASE_READ, out, err)) != STATUS_OK)
        end_loan(store, NULL, err);
    return status;
}

void store_return_reader(struct store *store, struct database *database)
{
    if (database)
        end_loan(store, database, database_damage(database));
}

enum status store_each_row(struct store *store, const char *table, const char *sql,
                           const struct sql_value *arguments, sql_visitor *visit, void *context,
                           struct error *err)
{
    struct database *database;
    enum status status = store_borrow_reader(store, &database, err);
    if (status != STATUS_OK)
        return status;
    int64_t has_table = 0;
    status =
        database_integer(database, "SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?1",
                         SQL_WITH(SQL_TEXT(table)), &has_table, err);
    if (status == STATUS_OK && has_table)
        status = database_each(database, sql, arguments, visit, context, err);
    store_return_reader(store, database);
    return status;
}
