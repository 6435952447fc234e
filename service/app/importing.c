#include "app/importing.h"

#include "base/code_page.h"
#include "base/file.h"
#include "base/number.h"
#include "etw/aggregate/trace.h"
#include "formats/history.h"
#include "formats/json_write.h"

#include <inttypes.h>
#include <string.h>

/* A file is read with the first of these that recognises it. A .blg log is also an ETW file,
 * and OpenMetrics accepts the most. */
static const struct history_format *const formats[] = {&history_perfmon_binary, &history_etl,
                                                       &history_perfmon_text, &history_openmetrics};

enum {
    MOST_WARNINGS_KEPT = 20
};

struct progress {
    struct store_import *import;
    struct importing_findings *findings;
    const char *file_name;
};

static enum status add_series(void *context, const struct metric *metric, const char *key,
                              size_t key_length, uint32_t *series_id, struct error *err)
{
    const struct progress *progress = context;
    return store_import_series(progress->import, metric, key, key_length, series_id, err);
}

static enum status add_sample(void *context, uint32_t series_id, int64_t time_ms, double value,
                              struct error *err)
{
    const struct progress *progress = context;
    return store_import_sample(progress->import, series_id, time_ms, value, err);
}

static enum status add_process(void *context, const struct process_record *record,
                               struct error *err)
{
    return store_import_process(((const struct progress *)context)->import, record, err);
}

static void show_warning(void *context, const struct error *warning)
{
    const struct progress *progress = context;
    struct error named = *warning;
    error_prefix(&named, "warning: %s", progress->file_name);
    command_report(&named);

    struct importing_findings *findings = progress->findings;
    if (!findings || findings->warning_count == MOST_WARNINGS_KEPT)
        return;
    named = *warning;
    error_prefix(&named, "%s", file_name_in(progress->file_name));
    buffer_append_text(&findings->warnings, findings->warning_count++ ? "," : "");
    json_append_string(&findings->warnings, error_text(&named).text);
}

static void show_progress(void *context, uint64_t read_bytes, uint64_t size_bytes)
{
    const struct progress *progress = context;
    if (size_bytes && read_bytes <= size_bytes)
        command_progress("Importing, %" PRIu64 "%%: %s", read_bytes * 100 / size_bytes,
                         progress->file_name);
    else
        command_progress("Importing, %" PRIu64 " MB: %s", read_bytes >> 20, progress->file_name);
}

static enum status read_code_page(const char *text, unsigned *code_page, struct error *err)
{
    uint64_t number = 0;
    if (!number_parse_unsigned(text, strlen(text), &number) || number == 0 || number > UINT16_MAX)
        return error_set(err, STATUS_INVALID, "\"%.80s\" is not a number such as 1252 or 932",
                         text);
    *code_page = (unsigned)number;
    struct buffer nothing = {0};
    enum status status = code_page_decode(&nothing, *code_page, "", 0, err);
    buffer_free(&nothing);
    return status;
}

static enum status read_hints(struct invocation *call, struct time_zone *zone,
                              struct history_hints *hints, struct error *err)
{
    const char *text = command_value(call, "timezone");
    if (text && time_zone_parse(text, zone, err) != STATUS_OK) {
        error_record_prefix(err, "--timezone");
        return command_misuse(call, err);
    }
    *hints = (struct history_hints){.zone = text ? zone : NULL};
    text = command_value(call, "code-page");
    if (text && read_code_page(text, &hints->code_page, err) != STATUS_OK) {
        error_record_prefix(err, "--code-page");
        return command_misuse(call, err);
    }
    static const char *const orders[] = {"mdy", "dmy"};
    size_t order = COUNT_OF(orders);
    enum status status = command_choice(call, "date-order", orders, COUNT_OF(orders), &order, err);
    if (order < COUNT_OF(orders))
        hints->date_order = order == 0 ? DATE_ORDER_MONTH_FIRST : DATE_ORDER_DAY_FIRST;
    return status;
}

enum status importing_check_options(struct invocation *call, struct error *err)
{
    struct time_zone zone;
    struct history_hints hints;
    return read_hints(call, &zone, &hints, err);
}

static const char *joint_kind(const char *so_far, const struct history_format *format)
{
    const char *kind = format == &history_etl           ? "trace"
                       : format == &history_openmetrics ? "metrics"
                                                        : "log";
    return !so_far || strcmp(so_far, kind) == 0 ? kind : "mixed";
}

enum status importing_read_operands(struct invocation *call, struct store *store,
                                    struct store_import_summary *summary,
                                    struct importing_findings *findings, struct error *err)
{
    struct progress progress = {.findings = findings};
    const struct history_sink sink = {&progress,    add_series,    add_sample,
                                      show_warning, show_progress, add_process};
    struct time_zone zone;
    struct history_hints hints;
    enum status status = read_hints(call, &zone, &hints, err);
    if (status == STATUS_OK)
        status = store_import_begin(store, &progress.import, err);
    if (status != STATUS_OK)
        return status;
    const struct history_format *found = NULL;
    hints.found = &found;
    for (size_t i = 0; i < call->operand_count && status == STATUS_OK; i++) {
        const char *path = strcmp(call->operands[i], "-") == 0 ? NULL : call->operands[i];
        progress.file_name = path ? path : "standard input";
        if (history_read(path, formats, COUNT_OF(formats), hints, &sink, err) != STATUS_OK)
            status = error_prefix(err, "%s", progress.file_name);
        if (findings)
            findings->kind = joint_kind(findings->kind, found);
    }
    if (status == STATUS_OK && findings)
        status = buffer_status(&findings->warnings, err);
    if (status == STATUS_OK)
        status = store_import_commit(progress.import, summary, err);
    store_import_end(progress.import);
    return status;
}
