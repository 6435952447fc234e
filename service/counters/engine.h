/* Reads performance objects by name, from HKEY_PERFORMANCE_DATA or the PerfLib V2 consumer API.
 * Providers' DLLs run in worker processes, which start on first use. One that hangs or crashes has
 * its object quarantined, and holds up no other. Absent and quarantined objects are tried again in
 * the background, so asking for them at every tick is cheap. Any thread may call these. */
#ifndef COUNTERS_ENGINE_H
#define COUNTERS_ENGINE_H
#include "base/error.h"
#include "counters/object.h"

struct counter_engine;
struct counter_launcher;

/* Starts workers as copies of this program. Without Windows, every object is unsupported. */
extern const struct counter_launcher counter_system_launcher;

/* A zero stands for the default. */
struct counter_engine_settings {
    const struct counter_launcher *launcher; /* &counter_system_launcher */
    int64_t patience_ms; /* 150. After so long on one object, others get another worker. */
    int64_t hang_ms;     /* 15 s. After so long, the worker is ended and the object quarantined. */
    int64_t retry_ms;    /* 10 s. The first wait before another try; later ones are longer. */
};

/* `settings` may be NULL. Nothing starts yet. Destroy it after its callers have returned. */
enum status counter_engine_create(const struct counter_engine_settings *settings,
                                  struct counter_engine **out, struct error *err);
void counter_engine_destroy(struct counter_engine *engine);

/* Gives the fixed index of one of Windows' base objects or counters, for when the machine's name
 * table lacks it. The name is copied. False when memory runs out. */
bool counter_engine_assume_name(struct counter_engine *engine, uint32_t index, const char *name);

enum counter_state {
    COUNTER_OK,
    COUNTER_ABSENT,      /* STATUS_NOT_FOUND: not installed, disabled or not running. */
    COUNTER_LATE,        /* STATUS_TIMED_OUT: no answer yet. */
    COUNTER_QUARANTINED, /* STATUS_FAILED: its provider hung or crashed. */
    COUNTER_DENIED,      /* STATUS_DENIED */
    COUNTER_UNSUPPORTED, /* STATUS_UNSUPPORTED: this is not Windows. */
    COUNTER_FAILED,      /* Any other status: a corrupt block, or a worker that cannot start. */
};

struct counter_request {
    const char *name; /* English or local, in any letter case, without wildcards. */

    enum counter_state state;
    const struct counter_object *object; /* If the state is ok; for counter_object_release. */
    struct error problem;                /* If not: names the object, the cause and the remedy. */
};

/* Marks a tick that is no source's. Like 0, it lets the sources' requests go first. */
#define COUNTER_UNHURRIED (UINT64_C(1) << 63)

/* Answers every request within wait_ms. An object is fetched once in a tick, however many ask for
 * it; a tick of 0 asks for a new reading. */
void counter_engine_read(struct counter_engine *engine, uint64_t tick, int64_t wait_ms,
                         struct counter_request *requests, size_t count);

struct counter_engine_stats {
    uint64_t hangs, crashes; /* Readings and new tries that ended in a quarantine. */
    size_t quarantined;      /* Objects that are in quarantine now. */
};
struct counter_engine_stats counter_engine_stats(struct counter_engine *engine);

/* English names, sorted. Start from {0}. */
struct counter_name_list {
    const char **names;
    size_t count;
    size_t capacity;
    struct arena arena;
};
void counter_name_list_free(struct counter_name_list *list);

/* Fills the empty list with the objects whose English or local name matches a pattern with `*`,
 * those in quarantine too. The answer is kept and renewed in the background, so only the first call
 * for a pattern waits. */
enum status counter_engine_find(struct counter_engine *engine, const char *pattern, int64_t wait_ms,
                                struct counter_name_list *out, struct error *err);
#endif
