#include "app/cli/remote.h"
#include "app/cli/top_table.h"
#include "base/clock.h"
#include "base/timestamp.h"

#include <string.h>

#define LONGEST_DURATION_MS (INT64_C(366) * 24 * 3600 * 1000)

enum {
    USUAL_DURATION_MS = 5 * 60 * 1000,
    TIMEOUT_MS = 60 * 1000
};

/* Without a time the server chooses the end, which under `view` is that of its history. */
static enum status write_stretch(struct invocation *call, int64_t now_ms, struct buffer *out,
                                 struct error *err)
{
    int64_t duration_ms = USUAL_DURATION_MS, time_ms = now_ms;
    const char *text = command_value(call, "for");
    if (text && !(duration_parse(text, strlen(text), &duration_ms) && duration_ms > 0 &&
                  duration_ms <= LONGEST_DURATION_MS)) {
        error_record(err, STATUS_INVALID, "--for %s is not a duration such as 30s or 1h", text);
        return command_misuse(call, err);
    }
    enum status status = command_local_time(call, "at", now_ms, &time_ms, err);
    buffer_clear(out);
    buffer_printf(out, "limit=10&duration=%lldms", (long long)duration_ms);
    if (command_has(call, "at")) {
        int64_t end_ms = time_ms + duration_ms / 2;
        buffer_append_text(out, "&end=");
        timestamp_append_seconds(out, time_ms <= now_ms && end_ms > now_ms ? now_ms : end_ms);
    }
    return status == STATUS_OK ? buffer_status(out, err) : status;
}

static enum status ask(const struct endpoint *endpoint, const char *name,
                       const struct buffer *stretch, cJSON **envelope, struct error *err)
{
    char route[160];
    snprintf(route, sizeof route, "/api/v1/%s?%s", name, buffer_text(stretch));
    return endpoint_send(endpoint, route, NULL, NULL, TIMEOUT_MS, envelope, err);
}

/* NULL after a failure, which asking for the ranking will then explain. */
static cJSON *ask_for_store(const struct endpoint *endpoint)
{
    struct error ignored;
    cJSON *envelope = NULL;
    ask(endpoint, "status/store", &(struct buffer){0}, &envelope, &ignored);
    return envelope;
}

/* Under `view`, the present is the end of the history. */
static int64_t present_of(const cJSON *store)
{
    int64_t now_ms = clock_wall_ms();
    if (strcmp(remote_text(store, "mode"), "view") == 0)
        timestamp_from_seconds(cJSON_GetNumberValue(remote_member(store, "last_time")), &now_ms);
    return now_ms;
}

static enum status print_tables(const struct endpoint *endpoint, const struct buffer *stretch,
                                const cJSON *ranking, const cJSON *store, struct error *err)
{
    cJSON *processes = NULL;
    struct buffer out = {0};
    enum status status = ask(endpoint, "processes", stretch, &processes, err);
    if (status == STATUS_OK)
        status = top_table_render(remote_member(ranking, "data"), remote_member(processes, "data"),
                                  store, &out, err);
    if (status == STATUS_OK)
        status = command_print(&out, err);
    buffer_free(&out);
    cJSON_Delete(processes);
    return status;
}

static enum status top(struct invocation *call, struct error *err)
{
    struct buffer stretch = {0};
    struct endpoint endpoint;
    cJSON *envelope = NULL;
    enum status status = write_stretch(call, clock_wall_ms(), &stretch, err);
    if (status == STATUS_OK)
        status = remote_find(call, &endpoint, err);
    cJSON *status_reply =
        status == STATUS_OK && command_has(call, "at") ? ask_for_store(&endpoint) : NULL;
    const cJSON *store = remote_member(status_reply, "data");
    if (store)
        status = write_stretch(call, present_of(store), &stretch, err);
    if (status == STATUS_OK)
        status = ask(&endpoint, "top", &stretch, &envelope, err);

    struct error second;
    if (envelope && command_has(call, "json")) {
        if (remote_print_json(envelope, status == STATUS_OK ? err : &second) != STATUS_OK)
            status = err->status;
    } else if (status == STATUS_OK) {
        status = print_tables(&endpoint, &stretch, envelope, store, err);
    }
    cJSON_Delete(status_reply);
    cJSON_Delete(envelope);
    buffer_free(&stretch);
    return status;
}

static const struct command_option options[] = {
    {.name = "at",
     .value_name = "TIME",
     .help = "The stretch's middle: 03:12, -1h, \"2026-01-02 03:12\" or Unix seconds"},
    {.name = "for", .value_name = "DURATION", .help = "Its length (default 5m)"},
    REMOTE_OPTION_URL,
    REMOTE_OPTION_DATA_DIR,
    COMMAND_OPTION_JSON,
};

const struct command command_top = {
    .name = "top",
    .summary = "Show which processes used the machine, now or in the past",
    .usage = "[--at TIME] [--for DURATION] [--url URL | --data-dir DIR] [--json]",
    .details = "Without --at, the stretch ends now. 03:12 is the latest 03:12. Times are local.\n"
               "A token for --url is read from " ENDPOINT_TOKEN_VARIABLE ".\n\n"
               "Example:\n"
               "  counterd top --at 03:12 --for 2m",
    .options = options,
    .option_count = COUNT_OF(options),
    .run = top,
};
