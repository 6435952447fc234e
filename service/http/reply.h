/* What a handler answers, apart from how it is sent. Start from {0}. One thread at a time. */
#ifndef HTTP_REPLY_H
#define HTTP_REPLY_H
#include "base/arena.h"
#include "http/fields.h"
#include "http/page.h"

/* Every way in which a request can fail. */
enum refusal {
    REFUSAL_NONE,
    REFUSAL_BAD_REQUEST,
    REFUSAL_NO_TOKEN,
    REFUSAL_WRONG_TOKEN,
    REFUSAL_WEAK_TOKEN,
    REFUSAL_FOREIGN_ORIGIN,
    REFUSAL_FOREIGN_NETWORK,
    REFUSAL_NOT_FOUND,
    REFUSAL_WRONG_METHOD,
    REFUSAL_READ_ONLY,
    REFUSAL_CONFLICT,
    REFUSAL_TOO_LARGE,
    REFUSAL_WRONG_MEDIA_TYPE,
    REFUSAL_NO_ANSWER,
    REFUSAL_OVER_LIMIT,
    REFUSAL_TOO_MANY_EXPORTS,
    REFUSAL_HEADERS_TOO_LARGE,
    REFUSAL_CLIENT_LEFT,
    REFUSAL_INTERNAL,
    REFUSAL_TIMED_OUT,
    REFUSAL_BUSY,
    REFUSAL_UNAVAILABLE,
    REFUSAL_COUNT
};

struct refusal_kind {
    unsigned code;
    const char *error_type; /* Prometheus's, where it has one. */
    const char *reason;     /* Finer. Also in counterd_http_refusals_total. */
    struct field header;    /* That goes with it, if any. */
};

extern const struct refusal_kind refusal_kinds[REFUSAL_COUNT];

/* The rest of a body that is too long to hold. */
struct reply_stream {
    /* Appends the next piece. Called on a worker, and not always on the same one. */
    enum status (*next)(void *context, struct buffer *out, bool *finished, struct error *err);
    void (*close)(void *context);
    void *context;
};

struct reply {
    unsigned code; /* 0 stands for 200. */
    enum refusal refusal;
    struct fields headers;

    /* The body is a page, or these bytes, or comes from a stream. The reply owns each. */
    struct page *page;
    struct buffer body;
    struct reply_stream stream;

    bool failed; /* A header was lost for lack of memory. */
    bool is_gzipped;
    struct gzip *gzip; /* Of a stream. */
    struct arena arena;
};

void reply_free(struct reply *reply);

/* The name must be static; the value is copied. */
void reply_add_header(struct reply *reply, const char *name, const char *value);

/* For a handler whose failure means something other than its status suggests. Yields the status. */
enum status reply_fail_as(struct reply *reply, enum refusal refusal, enum status status);
/* Replaces the reply with Prometheus's error envelope. With REFUSAL_NONE, the status decides. */
void reply_refuse(struct reply *reply, enum refusal refusal, const struct error *cause);

/* Readies a handler's reply for sending. Of a stream, that reads the first piece into `body`. */
enum status reply_finish(struct reply *reply, bool may_gzip, struct error *err);
/* Replaces `body` with the next piece of the stream, and closes the stream after the last. */
enum status reply_next_piece(struct reply *reply, struct error *err);
/* The bytes to send now. */
const struct buffer *reply_bytes(struct reply *reply);
#endif
