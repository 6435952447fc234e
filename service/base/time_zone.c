#include "base/time_zone_edge.h"

#include "base/text.h"
#include "base/timestamp.h"

#include <stdlib.h>
#include <string.h>

#define MINUTE_MS INT64_C(60000)
#define DAY_MS (1440 * MINUTE_MS)

enum {
    MOST_MINUTES = 15 * 60
};

/* The "week"th such weekday of the month, where 5 is the last. Month 0 means no change. */
struct change {
    uint16_t year, month, weekday, week, hour, minute, second, millisecond;
};

/* Biases are minutes behind UTC. */
struct rules {
    int32_t bias;
    uint16_t standard_name[32];
    struct change to_standard;
    int32_t standard_bias;
    uint16_t daylight_name[32];
    struct change to_daylight;
    int32_t daylight_bias;
};
_Static_assert(sizeof(struct rules) == TIME_ZONE_RULES_BYTES, "Windows' layout");

static int64_t local_time_of(struct change change, int year)
{
    struct civil_time civil = {year,          change.month,      1, change.hour, change.minute,
                               change.second, change.millisecond};
    int64_t time_ms = 0;
    if (change.year) {
        civil.day = change.week;
    } else if (timestamp_from_civil(&civil, &time_ms)) {
        int first_weekday = (int)(((time_ms - TIMESTAMP_MIN_MS) / DAY_MS + 1) % 7);
        civil.day = 1 + (change.weekday + 7 - first_weekday) % 7 + 7 * (change.week - 1);
    }
    if (!timestamp_from_civil(&civil, &time_ms)) {
        civil.day -= 7;
        timestamp_from_civil(&civil, &time_ms);
    }
    return time_ms;
}

int64_t time_zone_rules_offset_ms(const unsigned char *bytes, int64_t time_ms)
{
    struct rules rules;
    memcpy(&rules, bytes, sizeof rules);
    if (!rules.to_standard.month || !rules.to_daylight.month)
        return -MINUTE_MS * rules.bias;
    int64_t standard_ms = -MINUTE_MS * rules.bias - MINUTE_MS * rules.standard_bias;
    int64_t daylight_ms = -MINUTE_MS * rules.bias - MINUTE_MS * rules.daylight_bias;
    int year = timestamp_to_civil(time_ms + standard_ms).year;
    int64_t start_ms = local_time_of(rules.to_daylight, year) - standard_ms;
    int64_t end_ms = local_time_of(rules.to_standard, year) - daylight_ms;
    bool is_daylight = start_ms < end_ms ? time_ms >= start_ms && time_ms < end_ms
                                         : time_ms >= start_ms || time_ms < end_ms;
    return is_daylight ? daylight_ms : standard_ms;
}

bool time_zone_from_rules(const void *bytes, struct time_zone *out)
{
    struct rules rules;
    memcpy(&rules, bytes, sizeof rules);
    if (llabs(rules.bias) > MOST_MINUTES || llabs(rules.standard_bias) > 120 ||
        llabs(rules.daylight_bias) > 120 || rules.to_standard.month > 12 ||
        rules.to_daylight.month > 12)
        return false;
    *out = (struct time_zone){.kind = TIME_ZONE_RULES};
    memcpy(out->rules, bytes, sizeof out->rules);
    return true;
}

/* +9, +09, +0900, +9:00 or +09:00 */
static bool parse_offset(const char *text, int64_t *offset_ms)
{
    if (*text != '+' && *text != '-')
        return false;
    size_t digits = strspn(text + 1, "0123456789");
    const char *rest = text + 1 + digits;
    if (digits == 0 || digits == 3 || digits > 4)
        return false;
    long hours = strtol(text + 1, NULL, 10);
    long minutes = 0;
    if (digits == 4) {
        minutes = hours % 100;
        hours /= 100;
    } else if (*rest == ':' && strspn(rest + 1, "0123456789") == 2) {
        minutes = strtol(rest + 1, NULL, 10);
        rest += 3;
    }
    *offset_ms = (*text == '-' ? -MINUTE_MS : MINUTE_MS) * (hours * 60 + minutes);
    return !*rest && minutes < 60 && hours * 60 + minutes <= MOST_MINUTES;
}

enum status time_zone_parse(const char *text, struct time_zone *out, struct error *err)
{
    struct time_zone zone = {0};
    bool names_utc = text_starts_with_fold(text, "UTC") || text_starts_with_fold(text, "GMT");
    const char *offset = names_utc ? text + 3 : text;
    bool is_fixed = (names_utc && !*offset) || text_equal_fold(text, "Z") ||
                    parse_offset(offset, &zone.offset_ms);
    zone.kind = is_fixed ? TIME_ZONE_FIXED : TIME_ZONE_NAMED;
    if (!is_fixed && !text_equal_fold(text, "local") && !time_zone_find(text, &zone)) {
        error_record(err, STATUS_INVALID, "\"%.80s\" is not a time zone that this system knows",
                     text);
        return error_advise(err,
                            "give UTC, local, an offset such as +09:00, or a name such as \"%s\"",
                            time_zone_example);
    }
    *out = zone;
    return STATUS_OK;
}

static int64_t offset_at(const struct time_zone *zone, int64_t time_ms)
{
    if (zone->kind == TIME_ZONE_FIXED)
        return zone->offset_ms;
    return zone->kind == TIME_ZONE_RULES ? time_zone_rules_offset_ms(zone->rules, time_ms)
                                         : time_zone_named_offset_ms(zone, time_ms);
}

const char *time_zone_format(const struct time_zone *zone, int64_t time_ms,
                             char out[TIMESTAMP_TEXT_SIZE])
{
    int64_t minutes = offset_at(zone, time_ms) / MINUTE_MS;
    timestamp_format(time_ms + minutes * MINUTE_MS, out);
    size_t length = strlen(out) - strlen(time_ms % 1000 ? "Z" : ".000Z");
    unsigned size = (unsigned)llabs(minutes);
    if (minutes)
        snprintf(out + length, TIMESTAMP_TEXT_SIZE - length, "%c%02u:%02u", minutes < 0 ? '-' : '+',
                 size / 60 % 100, size % 60);
    else
        snprintf(out + length, TIMESTAMP_TEXT_SIZE - length, "Z");
    return out;
}

int64_t time_zone_to_utc(struct time_zone *zone, int64_t local_ms, int64_t previous_ms)
{
    if (zone->kind == TIME_ZONE_FIXED)
        return local_ms - zone->offset_ms;
    int64_t day = timestamp_next_multiple(local_ms, DAY_MS) / DAY_MS;
    if (!zone->has_day || zone->day != day) {
        zone->before_ms = offset_at(zone, (day - 2) * DAY_MS);
        zone->after_ms = offset_at(zone, (day + 1) * DAY_MS);
        zone->day = day;
        zone->has_day = true;
    }
    int64_t by_old_ms = local_ms - zone->before_ms;
    int64_t by_new_ms = local_ms - zone->after_ms;
    if (by_old_ms == by_new_ms || offset_at(zone, by_new_ms) != zone->after_ms)
        return by_old_ms;
    bool old_holds = offset_at(zone, by_old_ms) == zone->before_ms;
    return old_holds && by_old_ms > previous_ms ? by_old_ms : by_new_ms;
}

int64_t time_zone_latest(struct time_zone *zone, int64_t since_midnight_ms, int64_t now_ms)
{
    /* No zone is a day ahead of UTC, so its date is tomorrow's at the latest. */
    int64_t local_ms = timestamp_next_multiple(now_ms, DAY_MS) + since_midnight_ms;
    for (;; local_ms -= DAY_MS) {
        int64_t first_ms = time_zone_to_utc(zone, local_ms, INT64_MIN);
        int64_t repeated_ms = time_zone_to_utc(zone, local_ms, first_ms);
        if (first_ms <= now_ms)
            return repeated_ms > first_ms && repeated_ms <= now_ms ? repeated_ms : first_ms;
    }
}
