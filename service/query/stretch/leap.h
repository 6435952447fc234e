/* The reading in which a total gained fastest, and whether that stands out as a burst. */
#ifndef QUERY_STRETCH_LEAP_H
#define QUERY_STRETCH_LEAP_H
#include "query/stretch/readings.h"

/* Of one series. Start from {.owner = ...}. */
struct leap {
    void *owner;
    struct stretch reading;
    double per_ms; /* 0 if it gained nothing. */
    double whole_gain;
};

void leap_note_gain(struct leap *leap, struct stretch reading, double gain);
/* The one that most exceeds its series' mean, or NULL if none stands out. All the series together
 * gained `all_gain` in `recorded_ms`, and each counts as idle where it has no readings. */
const struct leap *leap_sharpest(const struct leap *leaps, size_t count, double all_gain,
                                 int64_t recorded_ms);
#endif
