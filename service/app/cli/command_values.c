/* Reads the options of a parsed command line. */
#include "app/cli/command.h"

#include "app/cli/choices.h"
#include "base/text.h"
#include "base/time_zone.h"
#include "base/timestamp.h"

#include <stdlib.h>
#include <string.h>

static const struct given_option *find_given(const struct invocation *call, const char *option,
                                             size_t index)
{
    for (size_t i = 0; i < call->given_count; i++)
        if (strcmp(call->given[i].option->name, option) == 0 && index-- == 0)
            return &call->given[i];
    return NULL;
}

bool command_has(const struct invocation *call, const char *option)
{
    return find_given(call, option, 0) != NULL;
}

const char *command_value_at(const struct invocation *call, const char *option, size_t index)
{
    const struct given_option *given = find_given(call, option, index);
    return given ? given->value : NULL;
}

const char *command_value(const struct invocation *call, const char *option)
{
    return command_value_at(call, option, 0);
}

static bool parse_relative_time(const char *text, int64_t now_ms, int64_t *time_ms)
{
    const char *offset = text_starts_with(text, "now") ? text + strlen("now") : text;
    int64_t ago_ms = 0;
    if (offset[0] && (offset[0] != '-' || !duration_parse(offset + 1, strlen(offset + 1), &ago_ms)))
        return false;
    *time_ms = ago_ms < now_ms - TIMESTAMP_MIN_MS ? now_ms - ago_ms : TIMESTAMP_MIN_MS;
    return true;
}

/* Steps over the digits, if there are as many as it asks for. */
static bool take_digits(const char **text, size_t least, size_t most, int *number)
{
    size_t count = strspn(*text, "0123456789");
    if (count < least || count > most)
        return false;
    *number = (int)strtol(*text, NULL, 10);
    *text += count;
    return true;
}

/* 03:12, 3:12:05, 3:12 pm or 3pm */
static bool parse_time_of_day(const char *text, int64_t now_ms, int64_t *time_ms)
{
    struct civil_time civil = {.year = 1970, .month = 1, .day = 1};
    int *const parts[] = {&civil.minute, &civil.second};
    if (!take_digits(&text, 1, 2, &civil.hour))
        return false;
    bool has_minutes = *text == ':';
    for (size_t i = 0; i < COUNT_OF(parts) && *text == ':'; i++) {
        text++;
        if (!take_digits(&text, 2, 2, parts[i]))
            return false;
    }
    text += strspn(text, " ");
    bool is_afternoon = text_equal_fold(text, "pm");
    if ((is_afternoon || text_equal_fold(text, "am")) && civil.hour >= 1 && civil.hour <= 12)
        civil.hour = civil.hour % 12 + (is_afternoon ? 12 : 0);
    else if (*text || !has_minutes)
        return false;

    int64_t since_midnight_ms;
    if (!timestamp_from_civil(&civil, &since_midnight_ms))
        return false;
    struct time_zone local = {.kind = TIME_ZONE_NAMED};
    *time_ms = time_zone_latest(&local, since_midnight_ms, now_ms);
    return true;
}

/* Whether the text is a date, or a date and time, with no zone. If so, `full` lacks only that. */
static bool lacks_zone(const char *text, char full[TIMESTAMP_TEXT_SIZE * 2], int64_t *as_utc_ms)
{
    static const char *const endings[] = {"", ":00", "T00:00:00"};
    const size_t date_length = strlen("2026-01-02");
    if (strlen(text) >= TIMESTAMP_TEXT_SIZE)
        return false;
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        int length = snprintf(full, TIMESTAMP_TEXT_SIZE * 2, "%s%sZ", text, endings[i]);
        if ((size_t)length > date_length && full[date_length] == ' ')
            full[date_length] = 'T';
        if (timestamp_parse(full, as_utc_ms)) {
            full[length - 1] = '\0';
            return true;
        }
    }
    return false;
}

enum status command_time(struct invocation *call, const char *option, int64_t now_ms,
                         int64_t *time_ms, struct error *err)
{
    const char *text = command_value(call, option);
    if (!text || timestamp_parse(text, time_ms) || parse_relative_time(text, now_ms, time_ms) ||
        parse_time_of_day(text, now_ms, time_ms))
        return STATUS_OK;

    char full[TIMESTAMP_TEXT_SIZE * 2];
    int64_t as_utc_ms;
    if (lacks_zone(text, full, &as_utc_ms)) {
        error_record(err, STATUS_INVALID, "--%s %s has no time zone", option, text);
        error_record_remedy(err, "write %sZ for UTC, or give the offset, as in %s+02:00", full,
                            full);
    } else {
        error_record(err, STATUS_INVALID, "--%s %s is not a time", option, text);
        error_record_remedy(err, "write now, -1h, 03:12, 2026-01-02T03:04:05Z or Unix seconds");
    }
    return command_misuse(call, err);
}

enum status command_local_time(struct invocation *call, const char *option, int64_t now_ms,
                               int64_t *time_ms, struct error *err)
{
    const char *text = command_value(call, option);
    char full[TIMESTAMP_TEXT_SIZE * 2];
    int64_t local_ms;
    if (!text || !lacks_zone(text, full, &local_ms))
        return command_time(call, option, now_ms, time_ms, err);
    struct time_zone local = {.kind = TIME_ZONE_NAMED};
    *time_ms = time_zone_to_utc(&local, local_ms, INT64_MIN);
    return STATUS_OK;
}

enum status command_choice(struct invocation *call, const char *option, const char *const *names,
                           size_t count, size_t *index, struct error *err)
{
    const char *text = command_value(call, option);
    if (!text || choices_find(text, names, count, index))
        return STATUS_OK;
    error_record(err, STATUS_INVALID, "--%s cannot be \"%s\"", option, text);
    choices_advise(err, text, names, count);
    return command_misuse(call, err);
}
