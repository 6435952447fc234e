/* What each process group used in a stretch and in the one before, as docs/stretches.md describes
 * it. A figure is NaN where nothing was recorded. Threads and failures are as in query/query.h. */
#ifndef QUERY_STRETCH_TOP_H
#define QUERY_STRETCH_TOP_H
#include "query/stretch/readings.h"

enum top_measure {
    TOP_CPU,
    TOP_MEMORY,
    TOP_DISK,
    TOP_NETWORK,
    TOP_MEASURE_COUNT
};

extern const char *const top_measure_names[TOP_MEASURE_COUNT];

struct top_figure {
    double in[PERIOD_COUNT];
};

enum top_fate {
    TOP_FATE_UNKNOWN,
    TOP_RUNNING,
    TOP_EXITED
};

struct top_group {
    const char *process, *service;
    enum top_fate fate;
    double private_bytes; /* At the end; 0 if it had exited. */
    struct top_figure figures[TOP_MEASURE_COUNT];
};

/* The reading in which a group most exceeded its usual use. */
struct top_burst {
    const char *process, *service; /* NULL if none stands out. */
    struct stretch reading;
    double amount;
};

struct top {
    struct {
        const char *source; /* NULL if there is none. */
        const char *unit;
        struct top_figure total;
        double seconds; /* From the reading that the stretch's figures start at, to its last. */
        struct top_figure recorded; /* Seconds that readings cover, without gaps. */
        struct top_burst burst;
    } measures[TOP_MEASURE_COUNT];
    struct top_figure capacity, busy, unaccounted; /* Of the machine's processors. */
    struct top_group *groups;                      /* Most processor time first. */
    size_t count;
    struct arena arena;
};

/* Keeps the first `limit` groups of each measure that used any, or with SIZE_MAX all that used or
 * held any. Release *out with top_free, also after a failure. */
enum status top_rank(struct store *store, struct stretch stretch, size_t limit,
                     const struct query_limits *limits, struct top *out, struct error *err);
void top_free(struct top *top);
#endif
