#include "http/reply.h"

#include "http/gzip.h"
#include "http/json.h"

enum {
    /* Less than this fits one packet anyway. */
    LEAST_GZIP_BYTES = 1024,
    /* Enough to make the trip to a worker worth its cost. */
    PIECE_BYTES = 256 * 1024
};

/* Only Bearer: a Basic challenge makes browsers open a login box over the dashboard. */
#define CHALLENGE "Bearer realm=\"counterd\""

const struct refusal_kind refusal_kinds[REFUSAL_COUNT] = {
    [REFUSAL_BAD_REQUEST] = {400, "bad_data", "bad_request", {0}},
    [REFUSAL_NO_TOKEN] = {401, "unauthorized", "no_token", {"WWW-Authenticate", CHALLENGE}},
    [REFUSAL_WRONG_TOKEN] = {401, "unauthorized", "wrong_token", {"WWW-Authenticate", CHALLENGE}},
    [REFUSAL_WEAK_TOKEN] = {403, "forbidden", "weak_token", {0}},
    [REFUSAL_FOREIGN_ORIGIN] = {403, "forbidden", "foreign_origin", {0}},
    [REFUSAL_FOREIGN_NETWORK] = {403, "forbidden", "foreign_network", {0}},
    [REFUSAL_NOT_FOUND] = {404, "not_found", "not_found", {0}},
    [REFUSAL_WRONG_METHOD] = {405, "method_not_allowed", "wrong_method", {0}},
    [REFUSAL_READ_ONLY] = {409, "read_only", "read_only", {0}},
    [REFUSAL_CONFLICT] = {409, "conflict", "conflict", {0}},
    [REFUSAL_TOO_LARGE] = {413, "too_large", "too_large", {0}},
    [REFUSAL_WRONG_MEDIA_TYPE] = {415, "bad_data", "wrong_media_type", {0}},
    [REFUSAL_NO_ANSWER] = {422, "execution", "no_answer", {0}},
    [REFUSAL_OVER_LIMIT] = {422, "execution", "over_limit", {0}},
    [REFUSAL_TOO_MANY_EXPORTS] = {429, "unavailable", "too_many_exports", {"Retry-After", "10"}},
    [REFUSAL_HEADERS_TOO_LARGE] = {431, "too_large", "headers_too_large", {0}},
    [REFUSAL_CLIENT_LEFT] = {499, "canceled", "client_left", {0}},
    [REFUSAL_INTERNAL] = {500, "internal", "internal", {0}},
    [REFUSAL_TIMED_OUT] = {503, "timeout", "timeout", {0}},
    [REFUSAL_BUSY] = {503, "unavailable", "busy", {"Retry-After", "1"}},
    [REFUSAL_UNAVAILABLE] = {503, "unavailable", "unavailable", {"Retry-After", "5"}},
};

static void close_stream(struct reply *reply)
{
    if (reply->stream.close)
        reply->stream.close(reply->stream.context);
    reply->stream = (struct reply_stream){0};
    gzip_destroy(reply->gzip);
    reply->gzip = NULL;
}

void reply_free(struct reply *reply)
{
    close_stream(reply);
    page_release(reply->page);
    buffer_free(&reply->body);
    fields_free(&reply->headers);
    arena_free(&reply->arena);
    *reply = (struct reply){0};
}

void reply_add_header(struct reply *reply, const char *name, const char *value)
{
    struct error err;
    const char *copy = arena_copy_text(&reply->arena, value);
    if (!copy || fields_add(&reply->headers, name, copy, &err) != STATUS_OK)
        reply->failed = true;
}

enum status reply_fail_as(struct reply *reply, enum refusal refusal, enum status status)
{
    reply->refusal = refusal;
    return status;
}

static enum refusal refusal_for(enum status status)
{
    switch (status) {
    case STATUS_INVALID:
        return REFUSAL_BAD_REQUEST;
    case STATUS_UNSUPPORTED:
        return REFUSAL_NO_ANSWER;
    case STATUS_OVER_LIMIT:
        return REFUSAL_OVER_LIMIT;
    case STATUS_TIMED_OUT:
        return REFUSAL_TIMED_OUT;
    case STATUS_BUSY:
        return REFUSAL_BUSY;
    default:
        return REFUSAL_INTERNAL;
    }
}

void reply_refuse(struct reply *reply, enum refusal refusal, const struct error *cause)
{
    reply_free(reply);
    reply->refusal = refusal ? refusal : refusal_for(cause->status);
    const struct refusal_kind *kind = &refusal_kinds[reply->refusal];
    reply->code = kind->code;
    reply_add_header(reply, "Content-Type", JSON_CONTENT_TYPE);
    if (kind->header.name)
        reply_add_header(reply, kind->header.name, kind->header.value);
    buffer_printf(&reply->body,
                  "{\"status\":\"error\",\"errorType\":\"%s\",\"error\":", kind->error_type);
    json_append_string(&reply->body, error_text(cause).text);
    buffer_printf(&reply->body, ",\"reason\":\"%s\"}\n", kind->reason);
}

static enum status read_stream(struct reply *reply, bool *finished, struct error *err)
{
    enum status status = STATUS_OK;
    buffer_clear(&reply->body);
    while (status == STATUS_OK && !*finished && reply->body.length < PIECE_BYTES) {
        status = reply->stream.next(reply->stream.context, &reply->body, finished, err);
        if (status == STATUS_OK)
            status = buffer_status(&reply->body, err);
    }
    return status;
}

static enum status compress_body(struct reply *reply, bool is_last, struct error *err)
{
    struct buffer packed = {0};
    enum status status = gzip_add(reply->gzip, &reply->body, is_last, &packed, err);
    buffer_free(&reply->body);
    reply->body = packed;
    return status;
}

enum status reply_next_piece(struct reply *reply, struct error *err)
{
    bool finished = !reply->stream.next;
    enum status status = finished ? STATUS_OK : read_stream(reply, &finished, err);
    if (status == STATUS_OK && reply->gzip)
        status = compress_body(reply, finished, err);
    if (finished || status != STATUS_OK)
        close_stream(reply);
    return status;
}

enum status reply_finish(struct reply *reply, bool may_gzip, struct error *err)
{
    size_t length = reply_bytes(reply)->length;
    bool wants_gzip = may_gzip && (reply->page || reply->stream.next || length >= LEAST_GZIP_BYTES);
    reply_add_header(reply, "Vary", "Accept-Encoding");
    if (wants_gzip)
        reply_add_header(reply, "Content-Encoding", "gzip");
    if (reply->failed || reply->body.failed ||
        (reply->page && wants_gzip && !page_gzipped(reply->page)))
        return error_no_memory(err);
    reply->is_gzipped = wants_gzip;

    enum status status = wants_gzip && !reply->page ? gzip_create(&reply->gzip, err) : STATUS_OK;
    return status == STATUS_OK ? reply_next_piece(reply, err) : status;
}

const struct buffer *reply_bytes(struct reply *reply)
{
    if (!reply->page)
        return &reply->body;
    return reply->is_gzipped ? page_gzipped(reply->page) : page_plain(reply->page);
}
