#include "http/handlers/handlers.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/timestamp.h"
#include "http/audit.h"
#include "http/handlers/download.h"
#include "http/json.h"
#include "http/parameters.h"
#include "store/bundle.h"
#include "store/merge.h"

#include <errno.h>
#include <stdlib.h>

/* A trace is saved after what it shows. */
enum {
    TRACE_DELAY_MS = 5 * 60 * 1000
};

/* Holds one of the site's places for exports, and a temporary directory, until it is closed. */
struct spool {
    struct site *site;
    int64_t deadline_ms;
    char *directory;
    FILE *file;
};

static enum status check_spool(void *context, struct error *err)
{
    const struct spool *spool = context;
    if (download_check(spool->site, err) != STATUS_OK)
        return err->status;
    if (clock_monotonic_ms() <= spool->deadline_ms)
        return STATUS_OK;
    error_record(err, STATUS_TIMED_OUT, "the bundle took too long");
    return error_advise(err, "choose a shorter stretch, or run \"counterd backup\"");
}

static enum status send_piece(void *context, struct buffer *out, bool *finished, struct error *err)
{
    struct spool *spool = context;
    char *room = buffer_reserve(out, BUNDLE_PIECE_BYTES);
    if (!room)
        return error_no_memory(err);
    size_t length = fread(room, 1, BUNDLE_PIECE_BYTES, spool->file);
    if (ferror(spool->file))
        return error_from_errno(err, errno, "read the bundle");
    buffer_commit(out, length);
    *finished = length < BUNDLE_PIECE_BYTES;
    return check_spool(spool, err);
}

static void close_spool(void *context)
{
    struct spool *spool = context;
    if (spool->file)
        fclose(spool->file);
    spool->site->subject.remove_directory(spool->directory);
    download_end(spool->site);
    free(spool);
}

static enum status add_trace(const struct site *site, struct bundle *bundle,
                             const struct bundle_trace *trace, struct error *err)
{
    struct buffer piece = {0};
    enum status status;
    uint64_t offset = 0;
    do {
        buffer_clear(&piece);
        status = traces_read_piece(site, trace->name, offset, &piece, err);
        if (status == STATUS_OK)
            status = bundle_add_piece(bundle, trace, offset, &piece, err);
        offset += piece.length;
    } while (status == STATUS_OK && piece.length == BUNDLE_PIECE_BYTES);
    buffer_free(&piece);
    return status;
}

static enum status add_traces(const struct site *site, struct bundle *bundle,
                              const struct bundle_order *order, struct error *err)
{
    struct buffer text = {0};
    enum status status = traces_append_list(site, &text, err);
    cJSON *list = cJSON_Parse(buffer_text(&text));
    buffer_free(&text);
    if (status == STATUS_OK && !list)
        status = error_no_memory(err);
    const cJSON *files = cJSON_GetObjectItem(list, "files"), *file;
    cJSON_ArrayForEach(file, files)
    {
        struct bundle_trace trace = {
            .name = cJSON_GetStringValue(cJSON_GetObjectItem(file, "name")),
            .is_merged = cJSON_IsTrue(cJSON_GetObjectItem(file, "merged"))};
        double seconds = cJSON_GetNumberValue(cJSON_GetObjectItem(file, "time"));
        if (status == STATUS_OK && timestamp_from_seconds(seconds, &trace.time_ms) &&
            trace.time_ms >= order->start_ms && trace.time_ms <= order->end_ms + TRACE_DELAY_MS)
            status = add_trace(site, bundle, &trace, err);
    }
    cJSON_Delete(list);
    return status;
}

static enum status fill_spool(struct spool *spool, const struct bundle_order *order,
                              struct error *err)
{
    const struct site *site = spool->site;
    struct bundle *bundle;
    enum status status = site->subject.make_directory(&spool->directory, err);
    if (status == STATUS_OK)
        status = bundle_begin(site->store, spool->directory, order, &bundle, err);
    if (status != STATUS_OK)
        return status;
    if (order->has_command_lines)
        status = add_traces(site, bundle, order, err);
    status = bundle_end(bundle, status, err);
    char *path = file_join(spool->directory, STORE_FILE_NAME);
    if (status == STATUS_OK)
        status = path ? file_open(path, FILE_READ, &spool->file, err) : error_no_memory(err);
    free(path);
    return status;
}

static void name_download(struct reply *reply, int64_t start_ms)
{
    struct civil_time time = timestamp_to_civil(start_ms);
    char name[96];
    snprintf(name, sizeof name, "counterd-%04d%02d%02dT%02d%02d%02dZ.db", time.year, time.month,
             time.day, time.hour, time.minute, time.second);
    download_name(reply, name, "application/octet-stream");
}

enum status handle_bundle(const struct request *request, struct reply *reply, struct error *err)
{
    struct site *site = request->site;
    struct bundle_order order = {.check = check_spool};
    enum status status = parameter_stretch(request, &order.start_ms, &order.end_ms, err);
    if (status == STATUS_OK)
        status = parameter_switch(request, "traces", &order.has_command_lines, err);
    bool has_lead = false;
    if (status == STATUS_OK)
        status = parameter_switch(request, "before", &has_lead, err);
    if (status != STATUS_OK)
        return status;
    /* The samples that were current at its start are needed too, such as the machine's name. */
    order.lead_ms = has_lead ? order.end_ms - order.start_ms + SAMPLE_REACH_MS : 0;
    enum refusal refusal = order.has_command_lines
                               ? request_refusal(request, RIGHT_CONTROL, false, err)
                               : REFUSAL_NONE;
    if (refusal != REFUSAL_NONE)
        return reply_fail_as(reply, refusal, STATUS_DENIED);

    struct spool *spool = malloc(sizeof *spool);
    if (!spool)
        return error_no_memory(err);
    *spool = (struct spool){site, .deadline_ms = clock_monotonic_ms() + site->limits.export_ms};
    order.context = spool;
    name_download(reply, order.start_ms);
    status =
        download_begin(site, (struct reply_stream){send_piece, close_spool, spool}, reply, err);
    if (status == STATUS_OK)
        status = fill_spool(spool, &order, err);
    if (status == STATUS_OK && order.has_command_lines)
        audit_action(request, REFUSAL_NONE);
    return status;
}
