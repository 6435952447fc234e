#include "query/stretch/leap.h"

enum {
    /* A shorter one is a trace's, or follows a late one and can hold a whole second's worth. */
    SHORTEST_READING_MS = 500,
    LEAST_USUAL_READINGS = 10,
    USUAL_READINGS = 30,
    SUDDEN_DEVIATIONS = 5,
    FAST_FACTOR = 2
};

/* Of the mean of all series together. */
#define LEAST_SHARE 0.25

void leap_note_gain(struct leap *leap, struct stretch reading, double gain, bool is_in_stretch)
{
    if (!isfinite(gain)) {
        leap->count = 0;
        return;
    }
    leap->whole_gain += is_in_stretch ? gain : 0;
    int64_t length_ms = reading.end_ms - reading.start_ms;
    if (length_ms < SHORTEST_READING_MS)
        return;
    double rate = length_ms > 1000 ? gain * 1000 / (double)length_ms : gain;
    double excess = leap->count ? rate - leap->usual_rate : 0;
    if (is_in_stretch && rate > leap->fastest_rate) {
        leap->fastest_rate = rate;
        leap->fastest = reading;
    }
    if (is_in_stretch && leap->count >= LEAST_USUAL_READINGS && excess > leap->sudden_excess &&
        excess > SUDDEN_DEVIATIONS * leap->usual_deviation) {
        leap->sudden_excess = excess;
        leap->most_sudden = reading;
    }
    double weight = ++leap->count < USUAL_READINGS ? 1 / (double)leap->count : 1.0 / USUAL_READINGS;
    leap->usual_rate += weight * (rate - leap->usual_rate);
    leap->usual_deviation += weight * (fabs(excess) - leap->usual_deviation);
}

struct burst leap_find_burst(const struct leap *leaps, size_t count, double all_gain,
                             double recorded_seconds, double least_excess)
{
    struct burst burst = {0};
    double most = fmax(least_excess, LEAST_SHARE * all_gain / recorded_seconds);
    for (size_t i = 0; i < count; i++) {
        const struct leap *leap = &leaps[i];
        double mean = leap->whole_gain / recorded_seconds;
        double over_mean = leap->fastest_rate >= FAST_FACTOR * mean ? leap->fastest_rate - mean : 0;
        double excess = fmax(over_mean, leap->sudden_excess);
        if (excess > most) {
            most = excess;
            burst = (struct burst){
                leap->owner, over_mean > leap->sudden_excess ? leap->fastest : leap->most_sudden};
        }
    }
    return burst;
}
