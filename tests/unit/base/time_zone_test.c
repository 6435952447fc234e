#include "base/time_zone.h"
#include "base/timestamp.h"
#include "support/test.h"

/* Both times are written as if in UTC. */
static void check_times(struct time_zone zone, const char *const times[][2], size_t count)
{
    int64_t time_ms = TIMESTAMP_MIN_MS;
    for (size_t i = 0; i < count; i++) {
        int64_t local_ms;
        char text[TIMESTAMP_TEXT_SIZE];
        ck_assert(timestamp_parse(times[i][0], &local_ms));
        time_ms = time_zone_to_utc(&zone, local_ms, time_ms);
        ck_assert_str_eq(timestamp_format(time_ms, text), times[i][1]);
    }
}

TEST(a_time_is_printed_with_its_zones_offset_and_reads_back)
{
    static const char *const rows[][2] = {
        {"UTC", "2024-01-01T00:30:00Z"},
        {"+05:45", "2024-01-01T00:30:00.250+05:45"},
        {"-00:30", "2023-12-31T23:59:59-00:30"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct error err;
        struct time_zone zone;
        int64_t time_ms;
        char text[TIMESTAMP_TEXT_SIZE];
        ASSERT_OK(time_zone_parse(rows[i][0], &zone, &err));
        ck_assert(timestamp_parse(rows[i][1], &time_ms));
        ck_assert_str_eq(time_zone_format(&zone, time_ms, text), rows[i][1]);
    }
}

static const char *const berlin[][2] = {
    {"2024-03-31T01:59:00Z", "2024-03-31T00:59:00.000Z"},
    {"2024-03-31T03:00:00Z", "2024-03-31T01:00:00.000Z"},
    {"2024-07-01T12:00:00Z", "2024-07-01T10:00:00.000Z"},
    {"2024-10-27T02:30:00Z", "2024-10-27T00:30:00.000Z"},
    {"2024-10-27T02:00:00Z", "2024-10-27T01:00:00.000Z"},
    {"2024-10-27T02:45:00Z", "2024-10-27T01:45:00.000Z"},
    {"2024-10-27T03:00:00Z", "2024-10-27T02:00:00.000Z"},
};

/* The latest 02:30 in Berlin. */
static void check_latest(struct time_zone zone)
{
    static const char *const rows[][2] = {
        {"2024-07-01T00:30:00Z", "2024-07-01T00:30:00.000Z"},
        {"2024-07-01T00:29:59Z", "2024-06-30T00:30:00.000Z"},
        {"2024-07-01T23:00:00Z", "2024-07-01T00:30:00.000Z"},
        {"2024-10-27T01:00:00Z", "2024-10-27T00:30:00.000Z"},
        {"2024-10-27T12:00:00Z", "2024-10-27T01:30:00.000Z"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        int64_t now_ms;
        char text[TIMESTAMP_TEXT_SIZE];
        ck_assert(timestamp_parse(rows[i][0], &now_ms));
        int64_t time_ms = time_zone_latest(&zone, INT64_C(150) * 60 * 1000, now_ms);
        ck_assert_str_eq(timestamp_format(time_ms, text), rows[i][1]);
    }
}

TEST(time_zone_rules_tell_the_repeated_hour_by_the_time_before)
{
    int16_t rules[TIME_ZONE_RULES_BYTES / 2] = {
        -60,      -1,       [35] = 10, [37] = 5,   [38] = 3,
        [77] = 3, [79] = 5, [80] = 2,  [84] = -60, [85] = -1};
    struct time_zone zone;
    ck_assert(time_zone_from_rules(rules, &zone));
    check_times(zone, berlin, COUNT_OF(berlin));
    check_latest(zone);
    rules[1] = 7;
    ck_assert(!time_zone_from_rules(rules, &zone));
}

TEST(time_zone_is_found_by_the_systems_name)
{
    struct time_zone zone;
    struct error err;
    if (time_zone_parse("W. Europe Standard Time", &zone, &err) != STATUS_OK)
        ASSERT_OK(time_zone_parse("Europe/Berlin", &zone, &err));
    check_times(zone, berlin, COUNT_OF(berlin));
}

TEST(time_zone_offsets_are_read_in_their_usual_spellings)
{
    static const struct {
        const char *text;
        int minutes;
    } cases[] = {{"utc", 0},      {"Z", 0},           {"+9", 540},
                 {"-0330", -210}, {"UTC+05:45", 345}, {"GMT-8", -480}};
    struct time_zone zone;
    struct error err;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ASSERT_OK(time_zone_parse(cases[i].text, &zone, &err));
        ck_assert_int_eq(time_zone_to_utc(&zone, 0, 0), INT64_C(-60000) * cases[i].minutes);
    }
    static const char *const wrong[] = {"9", "-540",         "+09:60", "+25",
                                        "+", "Mars/Olympus", "Europe"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        ASSERT_FAILS(time_zone_parse(wrong[i], &zone, &err), STATUS_INVALID, "such as +09:00");
}
