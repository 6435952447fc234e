#include "http/handlers/handlers.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/version.h"
#include "http/json.h"

#include <stdlib.h>
#include <string.h>

enum status handle_health(const struct request *request, struct reply *reply, struct error *err)
{
    const struct http_control *control = request->site->control;
    enum status status = control ? control->health(control->context, err) : STATUS_OK;
    if (status != STATUS_OK)
        return reply_fail_as(reply, REFUSAL_UNAVAILABLE, status);
    reply_add_header(reply, "Content-Type", JSON_CONTENT_TYPE);
    buffer_append_text(&reply->body, "{\"status\":\"ok\"}");
    return STATUS_OK;
}

/* The keys are those of windows_exporter and Prometheus; two mean nothing here, and stay empty. */
static void append_version(struct buffer *out)
{
    const struct field fields[] = {
        {"version", version.number}, {"revision", version.revision}, {"branch", version.branch},
        {"buildUser", ""},           {"buildDate", version.date},    {"goVersion", ""},
    };
    cJSON *object = cJSON_CreateObject();
    bool complete = object != NULL;
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        complete = complete && cJSON_AddStringToObject(object, fields[i].name, fields[i].value);
    json_append_tree(out, object, complete);
}

enum status handle_version(const struct request *request, struct reply *reply, struct error *err)
{
    (void)request;
    reply_add_header(reply, "Content-Type", JSON_CONTENT_TYPE);
    append_version(&reply->body);
    return buffer_status(&reply->body, err);
}

enum status handle_build_info(const struct request *request, struct reply *reply, struct error *err)
{
    (void)request;
    append_version(json_begin_data(reply));
    json_end_data(reply, false);
    return buffer_status(&reply->body, err);
}

static bool add_time(cJSON *object, const char *name, bool known, int64_t time_ms)
{
    return known ? cJSON_AddNumberToObject(object, name, (double)time_ms / 1000)
                 : cJSON_AddNullToObject(object, name);
}

/* Folders are left out, since they tell of whoever runs the program. */
static bool add_opened(cJSON *data, const struct http_subject *subject)
{
    if (!subject->kind)
        return cJSON_AddNullToObject(data, "opened");
    struct buffer text = {0};
    buffer_printf(&text, "{\"kind\":\"%s\",\"files\":[", subject->kind);
    for (size_t i = 0; i < subject->path_count; i++) {
        json_separate(&text);
        json_append_string(&text, file_name_in(subject->paths[i]));
    }
    buffer_printf(&text, "],\"warnings\":[%s]}", subject->warnings ? subject->warnings : "");
    bool added = !text.failed && cJSON_AddRawToObject(data, "opened", text.data);
    buffer_free(&text);
    return added;
}

/* NULL under `view`, where nothing expires. */
static bool add_retention(cJSON *data, const struct store_limits *limits)
{
    if (!limits)
        return cJSON_AddNullToObject(data, "retention");
    cJSON *retention = cJSON_AddObjectToObject(data, "retention");
    return cJSON_AddNumberToObject(retention, "age_seconds", (double)limits->max_age_ms / 1000) &&
           cJSON_AddNumberToObject(retention, "size_bytes", (double)limits->max_bytes);
}

enum status handle_store_status(const struct request *request, struct reply *reply,
                                struct error *err)
{
    struct store_stats stats;
    store_get_stats(request->site->store, &stats);
    cJSON *data = cJSON_CreateObject();
    bool complete =
        data && cJSON_AddStringToObject(data, "mode", request->site->control ? "live" : "view") &&
        add_time(data, "now", true, clock_wall_ms()) &&
        add_time(data, "first_time", stats.has_samples, stats.first_time_ms) &&
        add_time(data, "last_time", stats.has_samples, stats.last_time_ms) &&
        cJSON_AddNumberToObject(data, "series", (double)stats.series) &&
        cJSON_AddNumberToObject(data, "size_bytes", (double)stats.size_bytes) &&
        add_retention(data, request->site->control ? &stats.limits : NULL) &&
        add_opened(data, &request->site->subject);
    json_append_tree(json_begin_data(reply), data, complete);
    json_end_data(reply, false);
    return buffer_status(&reply->body, err);
}

enum status status_read_sources(const struct site *site, struct source_report **out, size_t *count,
                                struct error *err)
{
    const struct http_control *control = site->control;
    struct source_report *reports = NULL;
    size_t capacity = 0;
    size_t found = 0;
    /* A reload can add sources between two calls. */
    while (control && (found = control->sources(control->context, reports, capacity)) > capacity) {
        if (!ARRAY_RESERVE(reports, capacity, found)) {
            free(reports);
            return error_no_memory(err);
        }
    }
    *out = reports;
    *count = found;
    return STATUS_OK;
}

static void append_source(struct buffer *out, const struct source_report *report)
{
    cJSON *source = cJSON_CreateObject();
    bool complete =
        source && cJSON_AddStringToObject(source, "name", report->name) &&
        cJSON_AddStringToObject(source, "collector", report->collector) &&
        cJSON_AddStringToObject(source, "state", source_state_names[report->state]) &&
        cJSON_AddStringToObject(source, "cause", report->problem.message) &&
        cJSON_AddStringToObject(source, "remedy", report->problem.remedy) &&
        cJSON_AddNumberToObject(source, "interval_seconds", (double)report->interval_ms / 1e3) &&
        cJSON_AddNumberToObject(source, "duration_seconds", (double)report->duration_us / 1e6) &&
        add_time(source, "last_success", report->has_succeeded, report->last_success_ms) &&
        cJSON_AddNumberToObject(source, "series", (double)report->series) &&
        cJSON_AddNumberToObject(source, "failures", (double)report->failures);
    json_separate(out);
    json_append_tree(out, source, complete);
}

enum status handle_sources(const struct request *request, struct reply *reply, struct error *err)
{
    struct source_report *reports;
    size_t count;
    enum status status = status_read_sources(request->site, &reports, &count, err);
    if (status != STATUS_OK)
        return status;
    struct buffer *out = json_begin_data(reply);
    buffer_append_char(out, '[');
    for (size_t i = 0; i < count; i++)
        append_source(out, &reports[i]);
    buffer_append_char(out, ']');
    json_end_data(reply, false);
    free(reports);
    return STATUS_OK;
}
