/* The sample store: a directory with one SQLite database, described in docs/storage.md.
 *
 * This header opens and inspects it. store/reader.h reads, store/recorder.h records live samples,
 * store/import.h adds history, and store/events.h keeps what is not a number. Any thread may call
 * any of them unless it says otherwise. */
#ifndef STORE_STORE_H
#define STORE_STORE_H
#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>

#define STORE_FILE_NAME "counterd.db"
#define STORE_LOCK_NAME "counterd.lock"

struct store;

struct store_limits {
    int64_t max_age_ms; /* Of running time, so that no step of the clock erases history. */
    uint64_t max_bytes; /* Of the database file. */
    size_t max_series;  /* Distinct series in the whole history. */
};

/* 15 days, 2 GiB, 500,000 series. */
extern const struct store_limits store_default_limits;

/* Opens the store in an existing directory as its only writer, creating the database if there is
 * none, and recovers what a kill or damage left. STATUS_BUSY if another process writes to the
 * directory. */
enum status store_open(const char *directory, struct store **out, struct error *err);
/* The same for a recorder, which must run even if the database cannot be used: the disk is full, or
 * the format is newer, or recovering it would take long. Samples then wait in memory, store_health
 * and every read say why, and store_maintain goes on trying. */
enum status store_open_patiently(const char *directory, struct store **out, struct error *err);
/* Opens a data directory, or a database file such as a backup, without changing it. A writer may
 * be running; what it commits becomes visible. */
enum status store_open_read_only(const char *path, struct store **out, struct error *err);
/* Every reader must be closed first. Commits nothing: see store_stop_recording. */
void store_close(struct store *store);

/* Age and size are enforced only while recording. */
void store_set_limits(struct store *store, const struct store_limits *limits);

struct store_stats {
    bool has_samples;
    int64_t first_time_ms, last_time_ms;
    size_t series;
    uint64_t size_bytes;   /* Of the database file. */
    uint64_t memory_bytes; /* Of the samples that are not yet in chunks. */
    struct store_limits limits;

    /* Since it was opened: */
    uint64_t samples_appended;
    uint64_t samples_dropped; /* For lack of memory, or past max_series. */
    uint64_t events_dropped, process_records_dropped;
    uint64_t commits, commit_failures;
    uint64_t windows_expired_by_age, windows_expired_by_size;
};

/* Never waits for a write to the disk. */
void store_get_stats(struct store *store, struct store_stats *out);

/* Fails, saying why, while there is no database or the last commit has failed. Never waits. */
enum status store_health(struct store *store, struct error *err);

/* Writes everything committed so far to a new database file, which store_open_read_only opens and
 * which can be restored as STORE_FILE_NAME. An existing file is never replaced. */
enum status store_backup(struct store *store, const char *path, struct error *err);
#endif
