/* A bundle is a store in one file, with a stretch of another store and perhaps some traces. It is
 * made in bounded memory, on one thread. */
#ifndef STORE_BUNDLE_H
#define STORE_BUNDLE_H
#include "base/buffer.h"
#include "store/store.h"

enum {
    BUNDLE_PIECE_BYTES = 256 * 1024
};

struct bundle;

struct bundle_order {
    int64_t start_ms, end_ms; /* Both included. */
    bool has_command_lines;
    /* Called often. A failure ends the work. */
    enum status (*check)(void *context, struct error *err);
    void *context;
    int64_t lead_ms; /* How much of what came before the stretch is copied too. */
};

struct bundle_trace {
    const char *name;
    int64_t time_ms;
    bool is_merged;
    uint64_t size_bytes; /* Only when read. */
};

/* Copies the samples, events and process records into STORE_FILE_NAME in an empty directory. With a
 * lead, an event of the kind "hand_over" tells which part is the stretch. */
enum status bundle_begin(struct store *source, const char *directory,
                         const struct bundle_order *order, struct bundle **out, struct error *err);
/* Adds the trace's bytes from `offset`, where the piece before ended. */
enum status bundle_add_piece(struct bundle *bundle, const struct bundle_trace *trace,
                             uint64_t offset, const struct buffer *piece, struct error *err);
/* Releases the bundle. If `status` is STATUS_OK, it first makes the file whole by itself. Returns
 * the first failure. */
enum status bundle_end(struct bundle *bundle, enum status status, struct error *err);

/* These are for any store. Only a bundle has traces. */

/* Oldest first. */
enum status bundle_visit_traces(struct store *store,
                                void (*visit)(void *context, const struct bundle_trace *trace),
                                void *context, struct error *err);
/* Appends the piece that starts at `offset`: BUNDLE_PIECE_BYTES, or fewer at the end. */
enum status bundle_read_piece(struct store *store, const char *name, uint64_t offset,
                              struct buffer *out, struct error *err);
/* Whether it has a trace or a command line. */
enum status bundle_has_secrets(struct store *store, bool *out, struct error *err);
#endif
