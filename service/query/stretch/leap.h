/* The readings in which a total gained unusually fast, and which of them stands out as a burst.
 * docs/stretches.md gives the rule. */
#ifndef QUERY_STRETCH_LEAP_H
#define QUERY_STRETCH_LEAP_H
#include "query/stretch/readings.h"

/* Of one series. Start from {.owner = ...}. Rates are for a second. */
struct leap {
    void *owner;
    /* In the stretch: */
    double whole_gain;
    struct stretch fastest, most_sudden;
    double fastest_rate, sudden_excess; /* 0 if there is no such reading. */
    /* Of the readings since the last gap, with the latest weighing most: */
    size_t count;
    double usual_rate, usual_deviation;
};

struct burst {
    void *owner; /* NULL if none stands out. */
    struct stretch reading;
};

/* Takes each reading in turn, those before the stretch too. A gain of NaN is a gap. */
void leap_note_gain(struct leap *leap, struct stretch reading, double gain, bool is_in_stretch);
/* All the series together gained `all_gain` in `recorded_seconds`, and each counts as idle where it
 * has no readings. */
struct burst leap_find_burst(const struct leap *leaps, size_t count, double all_gain,
                             double recorded_seconds, double least_excess);
#endif
