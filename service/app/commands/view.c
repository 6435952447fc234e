#include "app/exporting.h"
#include "app/host/data_dir.h"
#include "app/host/service_manager.h"
#include "app/importing.h"
#include "app/serving.h"
#include "app/showcase.h"
#include "counters/packs/charts.h"
#include "store/bundle.h"

struct viewing {
    struct invocation *call;
    struct listen_request listen;
    struct config *config;
    struct showcase showcase;
    bool needs_token, has_secrets;
    char token[DATA_DIR_TOKEN_SIZE];
    struct http_server *server;
};

static enum status announce(const struct viewing *viewing, const struct listeners *listeners,
                            struct error *err)
{
    struct buffer line = {0};
    buffer_printf(&line, "%s/\n", address_url(&listeners->items[0].address).text);
    enum status status = command_print(&line, err);
    buffer_free(&line);
    if (status != STATUS_OK)
        return status;
    fputs("Open that address in a browser. Ctrl+C stops serving.\n", stderr);
    if (viewing->needs_token)
        fprintf(stderr, "Others can log on to this machine, so the page asks for this token: %s\n",
                viewing->token);
    else if (viewing->has_secrets)
        fprintf(stderr, "For the traces and command lines, the page asks for this token: %s\n",
                viewing->token);
    return STATUS_OK;
}

static enum status give_charts(void *context, struct buffer *json, struct error *err)
{
    (void)context;
    return pack_charts_append_all(&(struct pack_list){0}, json, err);
}

static enum status create_server(struct viewing *viewing, struct error *err)
{
    struct store *store = viewing->showcase.store;
    const struct http_subject subject = {.kind = viewing->showcase.findings.kind,
                                         .paths = (const char *const *)viewing->call->operands,
                                         .path_count = viewing->call->operand_count,
                                         .warnings = viewing->showcase.findings.warnings.data,
                                         .charts = give_charts};
    viewing->needs_token = !(serving_settings(viewing->config).local_rights & RIGHT_READ);
    enum status status = bundle_has_secrets(store, &viewing->has_secrets, err);
    if (status == STATUS_OK && (viewing->needs_token || viewing->has_secrets))
        status = data_dir_make_token(viewing->token, err);
    if (status != STATUS_OK)
        return status;
    return serving_create(store, NULL, &exporting_naming, subject, viewing->token, viewing->config,
                          &viewing->server, err);
}

static enum status start(struct viewing *viewing, struct error *err)
{
    enum status status = listener_check(&viewing->listen, err);
    if (status == STATUS_OK)
        status = config_load(NULL, &viewing->config, err);
    if (status == STATUS_OK)
        status = showcase_open(&viewing->showcase, viewing->call, err);
    if (status == STATUS_OK)
        status = create_server(viewing, err);

    struct listeners listeners;
    if (status == STATUS_OK)
        status = listener_open(&viewing->listen, &listeners, err);
    if (status == STATUS_OK)
        status = serving_begin(viewing->server, &listeners, (struct http_entrance){0}, err);
    return status == STATUS_OK ? announce(viewing, &listeners, err) : status;
}

static enum status work(struct lifecycle *lifecycle, void *context, struct error *err)
{
    struct viewing *viewing = context;
    enum status status = start(viewing, err);
    if (status == STATUS_OK) {
        lifecycle_report_running(lifecycle);
        while (lifecycle_wait(lifecycle, INT32_MAX) != LIFECYCLE_STOP)
            continue;
    }
    http_server_destroy(viewing->server);
    showcase_close(&viewing->showcase);
    config_destroy(viewing->config);
    return status;
}

static enum status view(struct invocation *call, struct error *err)
{
    const char *addresses[LISTENERS_MAX] = {"127.0.0.1:0"};
    size_t count;
    enum status status = serving_read_addresses(call, addresses, &count, err);
    if (status == STATUS_OK)
        status = importing_check_options(call, err);
    if (status != STATUS_OK)
        return status;
    struct viewing viewing = {.call = call, .listen = {addresses, count ? count : 1, false}};
    call->reported = true;
    return service_manager_run(work, &viewing);
}

static const struct command_option options[] = {
    {.name = "listen",
     .value_name = "HOST:PORT",
     .help = "An address to serve on, in place of a free port on 127.0.0.1",
     .repeatable = true},
    IMPORTING_OPTIONS,
};

const struct command command_view = {
    .name = "view",
    .summary = "Serve recorded history, without sampling or changing anything",
    .usage = "PATH... [--listen HOST:PORT] [OPTION...]",
    .details =
        "Give one data directory, backup or bundle, or any files that \"counterd import\"\nreads.",
    .options = options,
    .option_count = COUNT_OF(options),
    .min_operands = 1,
    .max_operands = COMMAND_ANY_NUMBER,
    .run = view,
};
