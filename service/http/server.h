/* The HTTP server: /metrics, the REST API and the dashboard. */
#ifndef HTTP_SERVER_H
#define HTTP_SERVER_H
#include "base/embedded.h"
#include "http/control.h"
#include "http/limits.h"
#include "http/settings.h"
#include "store/store.h"

struct export_naming;
struct http_server;
struct tls_keeper;

/* How one socket is served. */
struct http_entrance {
    struct tls_keeper *tls; /* NULL for plain HTTP. It must outlive the server. */
    bool needs_token;       /* Then nobody has the anonymous or the local rights. */
};

/* What the program knows about the history that is served, and what it lends for serving it. */
struct http_subject {
    /* What `view` has opened, as /api/v1/status/store shows it. NULL in the service. */
    const char *kind;
    const char *const *paths;
    size_t path_count;
    const char *warnings; /* JSON strings, with commas between them. May be NULL. */

    /* Appends every pack's charts: see counters/packs/charts.h. */
    enum status (*charts)(void *context, struct buffer *json, struct error *err);
    void *context;

    /* A private temporary directory. Removing it frees the path, which may be NULL. */
    enum status (*make_directory)(char **out, struct error *err);
    void (*remove_directory)(char *directory);
};

/* The server copies the token, and borrows the rest until it is stopped. */
struct http_setup {
    struct store *store;
    const struct http_control *control; /* NULL when only stored history is served. */
    const struct export_naming *naming; /* May be NULL. */
    struct http_subject subject;
    const struct embedded_files *web;
    const char *first_token; /* Besides the control's: every right, from loopback only. Or NULL. */
    struct http_settings settings;
    const struct http_limits *limits; /* NULL for http_default_limits. */
};

/* Starts the workers. Nothing is served until http_server_serve. */
enum status http_server_create(const struct http_setup *setup, struct http_server **out,
                               struct error *err);
/* Serves a socket that is bound and listening, and takes it over, even on failure. */
enum status http_server_serve(struct http_server *server, uintptr_t socket,
                              struct http_entrance entrance, struct error *err);
/* Cancels running queries, closes every connection and socket, and releases the server. */
void http_server_destroy(struct http_server *server);

/* Any thread may call these two. */
void http_server_configure(struct http_server *server, const struct http_settings *settings);
/* Adds the counterd_http_* metrics. */
void http_server_report(struct http_server *server, struct batch *batch);
#endif
