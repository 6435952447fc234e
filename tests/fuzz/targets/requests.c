/* What arrives in a request, a reply or a command line. Addresses read back as they are written,
 * no header but a token's own grants what an anonymous client lacks, and the driver gives all back.
 *
 * Sources: service/http/{access,fields,negotiate,network,parameters}.c
 * Sources: service/client/url.c
 * Sources: service/pmu/driver/driver.c
 * Sources: service/app/trace_events/options.c
 * Sources: service/app/host/address.c
 * Sources: service/app/cli/{command_parse,command_values,query_table,top_table,table}.c */
#include "app/cli/command_parse.h"
#include "app/cli/query_table.h"
#include "app/cli/top_table.h"
#include "app/host/address.h"
#include "app/trace_events/options.h"
#include "client/url.h"
#include "fuzz/helpers/history.h"
#include "http/access.h"
#include "http/negotiate.h"
#include "http/parameters.h"
#include "http/site.h"
#include "sim/pmu/machine.h"

#define SECRET "the-only-token"

static bool read_address(struct fuzz_input input)
{
    struct error err;
    struct address address, again;
    if (!ACCEPTED(address_parse(fuzz_string(input), &address, &err)))
        return false;
    REQUIRE_OK(address_parse(address_format(&address).text, &again, &err));
    REQUIRE_SAME(address_url(&address).text, address_url(&again).text);
    return true;
}

static bool read_network(struct fuzz_input input)
{
    struct error err;
    struct networks networks = {.count = 1};
    struct network *network = networks.items, again;
    if (!ACCEPTED(network_parse(fuzz_string(input), network, &err)))
        return false;
    REQUIRE_OK(network_parse(network_format(network).text, &again, &err));
    REQUIRE_SAME(network_format(network).text, network_format(&again).text);
    struct network first = network_of_address(network->bytes, network->length);
    REQUIRE(networks_admit(&networks, &first), "%s lacks its own address",
            network_format(network).text);
    return true;
}

static bool read_url(struct fuzz_input input)
{
    struct error err;
    struct url url, again;
    if (!ACCEPTED(url_parse(fuzz_string(input), &url, &err)))
        return false;
    struct buffer text = {0};
    buffer_append_text(&text, url.origin);
    url_append_target(&text, &url, NULL);
    for (size_t i = 0; i < text.length; i++)
        REQUIRE(text.data[i] > ' ' && text.data[i] < 0x7F, "<%s> is not printable", text.data);
    REQUIRE_OK(url_parse(text.data, &again, &err));
    REQUIRE_SAME(url.origin, again.origin);
    REQUIRE_SAME(url.query, again.query);
    REQUIRE(url_is_loopback(&url) == url_is_loopback(&again), "%s has moved", url.host);
    buffer_free(&text);
    return true;
}

static enum status find_token(void *context, const struct sha256 *hash, struct token *out)
{
    (void)context;
    *out = token_first_start(SECRET);
    return token_matches(out, hash) ? STATUS_OK : STATUS_NOT_FOUND;
}

static bool read_headers(struct fuzz_input input)
{
    struct error err;
    struct fields headers = {0};
    bool has_secret = false;
    while (input.length) {
        char *name = fuzz_string(fuzz_take_part(&input)), *value = strchr(name, ':');
        if (!value)
            continue;
        *value++ = '\0';
        has_secret |= strstr(value, SECRET) != NULL;
        REQUIRE_OK(fields_add(&headers, name, value, &err));
    }
    REQUIRE(negotiate_format(&headers) < EXPOSITION_FORMAT_COUNT, "an unknown format");
    negotiate_gzip(&headers);
    negotiate_is_cached(&headers, "\"tag\"");

    struct access_policy policy = {
        .anonymous_rights = RIGHT_SCRAPE, .local_rights = RIGHT_READ, .find_token = find_token};
    struct access_request request = {
        .peer_is_loopback = true, .headers = &headers, .right = RIGHT_CONTROL, .is_change = true};
    char caller[TOKEN_NAME_SIZE];
    bool is_granted = access_decide(&policy, &request, caller, &err) == ACCESS_GRANTED;
    REQUIRE(has_secret || !is_granted, "control was granted without the token");
    request = (struct access_request){.headers = &headers, .right = RIGHT_READ};
    REQUIRE(access_decide(&policy, &request, caller, &err) != ACCESS_GRANTED,
            "a remote client has passed for a local one");
    REQUIRE_UTF8(err.message);
    request.peer_is_loopback = true;
    access_decide(&policy, &request, caller, &err);
    fields_free(&headers);
    return is_granted;
}

static bool read_parameters(const struct request *request)
{
    struct error err;
    int64_t start_ms, end_ms;
    size_t limit;
    bool flag;
    struct query_limits limits;
    struct query_selectors selectors = {0};
    struct query_steps steps;
    if (ACCEPTED(parameter_range(request, &start_ms, &end_ms, &err)))
        REQUIRE(start_ms <= end_ms, "a range runs backwards");
    if (ACCEPTED(parameter_stretch(request, &start_ms, &end_ms, &err)))
        REQUIRE(start_ms <= end_ms, "a stretch runs backwards");
    if (ACCEPTED(parameter_query_limits(request, &limits, &err)))
        REQUIRE(limits.timeout_ms <= request->settings.query_timeout_ms, "a limit was raised");
    ACCEPTED(parameter_limit(request, &limit, &err));
    ACCEPTED(parameter_switch(request, "all", &flag, &err));
    ACCEPTED(parameter_selectors(request, &selectors, &err));
    query_selectors_free(&selectors);
    if (!ACCEPTED(parameter_steps(request, &steps, &err)))
        return false;
    REQUIRE(steps.step_ms > 0 &&
                (steps.end_ms - steps.start_ms) / steps.step_ms <= QUERY_MAX_INTERVALS,
            "there are too many steps");
    return true;
}

static void require_encoded_exactly(const char *value)
{
    struct error err;
    struct buffer form = {0};
    struct fields fields = {0};
    buffer_append_text(&form, "a=");
    url_append_encoded(&form, value);
    REQUIRE_OK(fields_add_form(&fields, form.data, form.length, &err));
    REQUIRE_SAME(fields_get(&fields, "a"), value);
    fields_free(&fields);
    buffer_free(&form);
}

static bool read_form(struct fuzz_input input)
{
    struct error err;
    struct site site = {.store = sample_history()};
    struct request request = {.site = &site,
                              .settings = {.query_timeout_ms = 30000, .query_max_samples = 1000}};
    require_encoded_exactly(fuzz_text(input));
    buffer_append(&request.body, input.bytes, input.length);
    char *form = (char *)fuzz_copy(buffer_text(&request.body), input.length + 1).bytes;
    bool accepted = ACCEPTED(fields_add_form(&request.parameters, form, input.length, &err)) &&
                    read_parameters(&request);
    fields_free(&request.parameters);
    buffer_free(&request.body);
    return accepted;
}

/* It is only parsed: no command runs. */
static bool read_command_line(struct fuzz_input input)
{
    const char *arguments[16];
    size_t count = 0;
    for (char *rest = fuzz_text(input); rest && count < COUNT_OF(arguments);)
        arguments[count++] = strsep(&rest, " ");
    struct error err;
    struct invocation call;
    bool accepted = ACCEPTED(command_parse(&command_root, count, arguments, &call, &err));
    for (size_t i = 0; accepted && i < call.given_count; i++) {
        int64_t time_ms;
        if (call.given[i].value)
            ACCEPTED(command_time(&call, call.given[i].option->name, 0, &time_ms, &err));
    }
    if (accepted && !call.wants_help && call.command->run)
        REQUIRE(call.operand_count >= call.command->min_operands &&
                    call.operand_count <= call.command->max_operands,
                "%s has %zu operands", call.name, call.operand_count);
    if (accepted && strstr(call.name, "trace events")) {
        struct event_options options = {0};
        struct etl_header header = {.start_time = ETW_UNIX_EPOCH};
        if (ACCEPTED(event_options_read(&options, &call, &header, &err))) {
            struct etw_record record = {.id = 7};
            event_options_match_owner(&options, &record, &(struct owner){4, 8, "a.exe"});
            event_options_match_names(
                &options, &record,
                &(struct etw_description){.provider_name = "A", .event_name = "B/C"});
        }
        event_options_free(&options);
    }
    command_release(&call);
    return accepted;
}

static bool read_reply(struct fuzz_input input)
{
    struct error err;
    struct buffer text = {0};
    cJSON *data = cJSON_Parse(fuzz_text(input));
    bool accepted = ACCEPTED(query_table_render(data, &text, &err));
    ACCEPTED(top_table_render(data, cJSON_GetObjectItem(data, "processes"), data, &text, &err));
    REQUIRE_UTF8(buffer_text(&text));
    for (size_t i = 0; i < text.length; i++)
        REQUIRE((unsigned char)text.data[i] >= ' ' || text.data[i] == '\n', "a control character");
    buffer_free(&text);
    cJSON_Delete(data);
    return accepted;
}

/* Each request is a byte for its handle, the code, the reply's length, and then its own bytes. */
static bool read_driver_requests(struct fuzz_input input)
{
    static const char handles[2];
    const struct sim_model *models[] = {&sim_skylake, &sim_zen2, &sim_zen4};
    sim_pmu_reset(models[input.length % COUNT_OF(models)], 2);
    uint32_t status = NT_INVALID_REQUEST;
    while (input.length) {
        struct fuzz_input request = fuzz_take_part(&input);
        const void *handle = &handles[fuzz_take_number(&request, 1) % 2];
        uint32_t code = (uint32_t)fuzz_take_number(&request, 4);
        uint32_t out_length = (uint32_t)fuzz_take_number(&request, 1);
        size_t size = out_length > request.length ? out_length : request.length;
        void *buffer = size ? calloc(1, size) : NULL;
        if (buffer)
            memcpy(buffer, request.bytes, request.length);
        status = driver_control(&sim_pmu.driver, handle, code, buffer, (uint32_t)request.length,
                                out_length);
        REQUIRE(status ||
                    (buffer && ((struct driver_reply *)buffer)->obstacle < DRIVER_OBSTACLE_COUNT),
                "the reply makes no sense");
        free(buffer);
    }
    driver_close(&sim_pmu.driver, &handles[0]);
    driver_close(&sim_pmu.driver, &handles[1]);
    REQUIRE(sim_pmu_is_untouched(), "the driver has left something changed");
    return status == 0;
}

static void seed_driver_requests(void)
{
    const struct driver_request requests[] = {
        {DRIVER_VERSION, 0, {0}}, {DRIVER_VERSION, 2, {0, 1}}, {DRIVER_VERSION, 3, {5, 3, 2}}};
    struct buffer seed = {0};
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        fuzz_put_number(&seed, 0, 1);
        fuzz_put_number(&seed, i ? DRIVER_CONFIGURE : DRIVER_QUERY, 4);
        fuzz_put_number(&seed, sizeof(struct driver_reply), 1);
        buffer_append(&seed, &requests[i], sizeof requests[i]);
        buffer_append_text(&seed, FUZZ_BREAK);
    }
    fuzz_seed_buffer(&seed);
}

static void seed_addresses(void)
{
    FUZZ_SEED_TEXTS(":9182", "[::ffff:127.0.0.1]:0", "[fe80::1%4]:1", "a-b.example:65535",
                    "0.0.0.0:1");
}

static void seed_networks(void)
{
    FUZZ_SEED_TEXTS("192.0.2.0/24", "2001:db8::/32", "::ffff:192.0.2.0/120", "::1");
}

static void seed_urls(void)
{
    FUZZ_SEED_TEXTS("HTTPS://a.example:8443/p%20/?q=1#f", "http://[::1]", "http://127.0.0.1?a");
}

static void seed_headers(void)
{
    FUZZ_SEED_TEXTS(
        "Authorization:Bearer " SECRET FUZZ_BREAK "Host:localhost:9182" FUZZ_BREAK
        "Origin:http://localhost:9182" FUZZ_BREAK "Sec-Fetch-Site:same-origin",
        "Accept:application/openmetrics-text;version=1.0.0;q=0.5,text/*;q=0.25" FUZZ_BREAK
        "Accept-Encoding:gzip;q=1.0, *;q=0" FUZZ_BREAK "If-None-Match:W/\"a\", \"tag\"" FUZZ_BREAK
        "Host:[::1]:1");
}

static void seed_forms(void)
{
    FUZZ_SEED_TEXTS("start=1.5&end=1970-01-01T01%3A00%3A00Z&step=15s&timeout=2&limit=5&all=true",
                    "match%5B%5D=a%7Bb%3D%22+%C3%A9%22%7D&duration=1h&end=5000");
}

static void seed_command_lines(void)
{
    FUZZ_SEED_TEXTS(
        "export --start -1h --end=now --format csv",
        "trace events a.etl --provider *A --event 7 --process a.exe --limit 5 --start 1s",
        "--web.listen-address :1 --no-collector.process.cmdline", "help token create",
        "query -- -1");
}

static void seed_replies(void)
{
    FUZZ_SEED_TEXTS(
        "{\"resultType\":\"matrix\",\"result\":[{\"metric\":{\"__name__\":\"a\",\"b\":\"\\u001b\"},"
        "\"values\":[[1.5,\"2.25\"]]}]}",
        "{\"resultType\":\"vector\",\"result\":[{\"metric\":{\"b\":\"日本\"},\"value\":[1,\"NaN\"]}"
        "]}",
        "{\"start\":1,\"end\":9,\"measures\":{\"cpu\":{\"source\":\"etw\",\"unit\":\"seconds\","
        "\"value\":3}},"
        "\"groups\":[{\"process\":\"p\",\"exited\":true,\"cpu\":{\"value\":3,\"before\":1}}],"
        "\"cpu\":{\"capacity\":{\"value\":9}},\"changes\":[{\"metric\":{\"a\":\"b\"},\"kind\":"
        "\"rate\",\"value\":1}],"
        "\"processes\":[{\"pid\":4,\"process\":\"p\",\"start\":1,\"cpu_seconds\":3}]}");
}

FUZZ_TARGET(requests, 4400, {"address", read_address, seed_addresses},
            {"network", read_network, seed_networks}, {"url", read_url, seed_urls},
            {"headers", read_headers, seed_headers}, {"form", read_form, seed_forms},
            {"command line", read_command_line, seed_command_lines},
            {"reply", read_reply, seed_replies},
            {"driver", read_driver_requests, seed_driver_requests})
