/* Local times, as in other programs' logs. Stored times are always UTC. A zone is
 * a plain value, and {0} is UTC. One thread at a time, across all zones that have a name. */
#ifndef BASE_TIME_ZONE_H
#define BASE_TIME_ZONE_H
#include "base/error.h"
#include "base/timestamp.h"

#include <stdbool.h>

enum {
    TIME_ZONE_RULES_BYTES = 172 /* Windows' TIME_ZONE_INFORMATION. */
};

struct time_zone {
    enum {
        TIME_ZONE_FIXED,
        TIME_ZONE_RULES,
        TIME_ZONE_NAMED
    } kind;
    int64_t offset_ms; /* Ahead of UTC. */
    unsigned char rules[TIME_ZONE_RULES_BYTES];
    char name[128]; /* As the system knows it; "" is its own zone. */

    /* The offsets before and after the local day that was converted last. */
    bool has_day;
    int64_t day, before_ms, after_ms;
};

/* Reads "UTC", an offset such as "+09:00" or "UTC-8", "local", or a name that the system knows. */
enum status time_zone_parse(const char *text, struct time_zone *out, struct error *err);
/* From TIME_ZONE_RULES_BYTES of any alignment. False if they make no sense. */
bool time_zone_from_rules(const void *bytes, struct time_zone *out);

/* RFC 3339 with the zone's offset, and a fraction only where there is one. Returns `out`. */
const char *time_zone_format(const struct time_zone *zone, int64_t time_ms,
                             char out[TIMESTAMP_TEXT_SIZE]);
/* A local time that occurs twice is its first occurrence, unless that is not after `previous_ms`.
 */
int64_t time_zone_to_utc(struct time_zone *zone, int64_t local_ms, int64_t previous_ms);
/* The latest moment, up to `now_ms`, at which the zone's clocks showed that time of day. */
int64_t time_zone_latest(struct time_zone *zone, int64_t since_midnight_ms, int64_t now_ms);
#endif
