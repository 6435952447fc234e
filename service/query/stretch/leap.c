#include "query/stretch/leap.h"

/* A reading that closely follows a late one can hold a whole second's worth. */
#define SHORTEST_READING_MS 1000.0
/* A burst is this many times its series' mean, and exceeds it by this part of all series'. */
#define BURST_FACTOR 2.0
#define BURST_SHARE 0.25

void leap_note_gain(struct leap *leap, struct stretch reading, double gain)
{
    double length_ms = (double)(reading.end_ms - reading.start_ms);
    double per_ms = gain / (length_ms > SHORTEST_READING_MS ? length_ms : SHORTEST_READING_MS);
    leap->whole_gain += gain;
    if (per_ms > leap->per_ms) {
        leap->per_ms = per_ms;
        leap->reading = reading;
    }
}

const struct leap *leap_sharpest(const struct leap *leaps, size_t count, double all_gain,
                                 int64_t recorded_ms)
{
    const struct leap *sharpest = NULL;
    double most = 0;
    for (size_t i = 0; i < count; i++) {
        double gain_at_that_pace = leaps[i].per_ms * (double)recorded_ms;
        double excess = gain_at_that_pace - leaps[i].whole_gain;
        if (excess > most && gain_at_that_pace >= BURST_FACTOR * leaps[i].whole_gain) {
            most = excess;
            sharpest = &leaps[i];
        }
    }
    return most >= BURST_SHARE * all_gain ? sharpest : NULL;
}
