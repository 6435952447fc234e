#include "app/host/listener.h"

#include "app/host/socket_system.h"
#include "base/text.h"

#include <string.h>

#define ANOTHER_PORT                                                                               \
    "choose another port with --listen HOST:PORT or \"listen\" in the configuration"

enum {
    RETRY_MS = 100,
    /* A process that was just killed can stay in the listener table for a moment. */
    OWNER_RETRIES = 5,
    BIND_RETRIES = 50
};

/* One socket to open. */
struct target {
    struct address address;
    size_t entry; /* Which of the request's addresses it comes from. */
    bool may_be_missing;
};

struct plan {
    struct target targets[LISTENERS_MAX];
    size_t count;
};

static enum status refuse_taken_port(const struct port_owner *owner, struct error *err)
{
    char who[sizeof owner->name + 32];
    const char *name = owner->name[0] ? owner->name : "another program";
    if (owner->process_id)
        snprintf(who, sizeof who, "%s (PID %lu)", name, (unsigned long)owner->process_id);
    else
        snprintf(who, sizeof who, "%s", name);
    error_set(err, STATUS_BUSY, "port %u is already in use: %s is listening on %s",
              (unsigned)owner->address.port, who, address_format(&owner->address).text);
    if (strcmp(name, "http.sys") == 0)
        return error_advise(err, "`netsh http show servicestate` shows for whom; " ANOTHER_PORT);
    return error_advise(err, "stop it, or " ANOTHER_PORT);
}

static enum status check_port(const struct socket_system *system, uint16_t port, struct error *err)
{
    struct port_owner owner;
    for (int retries = 0; system->find_owner(port, &owner); retries++) {
        if (retries == OWNER_RETRIES)
            return refuse_taken_port(&owner, err);
        system->sleep_ms(RETRY_MS);
    }
    return STATUS_OK;
}

enum status listener_check_on(const struct socket_system *system,
                              const struct listen_request *request, struct error *err)
{
    uint16_t checked_port = 0;
    for (size_t i = 0; i < request->count; i++) {
        struct address address;
        enum status status = address_parse(request->addresses[i], &address, err);
        if (status == STATUS_OK && address.port && address.port != checked_port)
            status = check_port(system, address.port, err);
        if (status != STATUS_OK)
            return status;
        checked_port = address.port;
    }
    return STATUS_OK;
}

static enum status resolve(const struct socket_system *system, const char *host,
                           struct resolved_hosts *out, struct error *err)
{
    if (!host[0])
        *out = (struct resolved_hosts){{{.host = "0.0.0.0"}, {.host = "::"}}, 2};
    else if (text_equal_fold(host, "localhost"))
        *out = (struct resolved_hosts){{{.host = "127.0.0.1"}, {.host = "::1"}}, 2};
    else
        return system->resolve(host, out, err);
    return STATUS_OK;
}

/* Whether a socket for `wide` also takes the connections meant for `narrow`. */
static bool covers(const struct target *wide, const struct target *narrow)
{
    const struct address *a = &wide->address, *b = &narrow->address;
    if (a->port != b->port || (a->port == 0 && wide->entry != narrow->entry))
        return false;
    return strcmp(a->host, b->host) == 0 ||
           (address_is_every_interface(a) && address_is_ipv6(a) == address_is_ipv6(b));
}

/* Exclusive sockets would refuse each other, so overlapping addresses become one. */
static enum status add_target(struct plan *plan, const struct target *target, struct error *err)
{
    for (size_t i = 0; i < plan->count; i++)
        if (covers(&plan->targets[i], target))
            return STATUS_OK;
    size_t kept = 0;
    for (size_t i = 0; i < plan->count; i++)
        if (!covers(target, &plan->targets[i]))
            plan->targets[kept++] = plan->targets[i];
    if (kept == LISTENERS_MAX) {
        error_set(err, STATUS_OVER_LIMIT, "there are more than %d addresses to listen on",
                  LISTENERS_MAX);
        return error_advise(err, "write :PORT for every interface");
    }
    plan->targets[kept] = *target;
    plan->count = kept + 1;
    return STATUS_OK;
}

static enum status plan_entry(const struct socket_system *system,
                              const struct listen_request *request, size_t entry, struct plan *plan,
                              struct error *err)
{
    struct address address;
    enum status status = address_parse(request->addresses[entry], &address, err);
    if (status != STATUS_OK)
        return status;
    struct resolved_hosts hosts = {0};
    status = resolve(system, address.host, &hosts, err);
    if (status == STATUS_OUT_OF_MEMORY)
        return status;
    if (status != STATUS_OK)
        return error_advise(err, "give one of this machine's names or addresses to --listen");

    bool has_ipv4 = request->is_default;
    for (size_t i = 0; i < hosts.count; i++)
        has_ipv4 |= !address_is_ipv6(&hosts.items[i]);
    for (size_t i = 0; i < hosts.count && status == STATUS_OK; i++) {
        struct target target = {hosts.items[i], entry,
                                has_ipv4 && address_is_ipv6(&hosts.items[i])};
        target.address.port = address.port;
        status = add_target(plan, &target, err);
    }
    return status;
}

static void close_all(const struct socket_system *system, struct listeners *listeners)
{
    while (listeners->count)
        system->close(listeners->items[--listeners->count].socket);
}

/* On failure nothing is left open, and *refused is the address that failed. */
static enum bind_result open_all(const struct socket_system *system, const struct plan *plan,
                                 struct listeners *opened, struct address *refused,
                                 struct error *err)
{
    size_t last_entry = SIZE_MAX;
    for (size_t i = 0; i < plan->count; i++) {
        const struct target *target = &plan->targets[i];
        struct address address = target->address;
        if (target->entry == last_entry)
            address.port = opened->items[opened->count - 1].address.port;

        enum bind_result result = system->listen(&address, &opened->items[opened->count], err);
        if (result == BIND_DONE) {
            opened->count++;
            last_entry = target->entry;
        } else if (result != BIND_NO_SUCH_ADDRESS || !target->may_be_missing) {
            close_all(system, opened);
            *refused = target->address;
            return result;
        }
    }
    return opened->count ? BIND_DONE : BIND_NO_SUCH_ADDRESS;
}

static enum status explain(enum bind_result result, struct error *err)
{
    switch (result) {
    case BIND_IN_USE:
        return error_advise(err, "another program or a lingering connection holds the port; try "
                                 "again in a few minutes, or " ANOTHER_PORT);
    case BIND_FORBIDDEN:
        return error_advise(err, "another program holds the port, or it is in a range that `netsh "
                                 "interface ipv4 show excludedportrange protocol=tcp` lists as "
                                 "reserved; " ANOTHER_PORT);
    case BIND_NO_SUCH_ADDRESS:
        return error_advise(err, "give one of this machine's addresses to --listen, or :PORT for "
                                 "every interface");
    default:
        return error_advise(err, ANOTHER_PORT);
    }
}

static enum status open_patiently(const struct socket_system *system, const struct plan *plan,
                                  struct listeners *out, struct error *err)
{
    for (int retries = 0;; retries++) {
        struct listeners opened = {0};
        struct address refused = {0};
        enum bind_result result = open_all(system, plan, &opened, &refused, err);
        if (result == BIND_DONE) {
            *out = opened;
            return STATUS_OK;
        }
        if ((result != BIND_IN_USE && result != BIND_FORBIDDEN) || retries == BIND_RETRIES)
            return explain(result, err);
        /* Waiting outlasts old connections, but not a listener that came since the check. */
        struct port_owner owner;
        if (refused.port && system->find_owner(refused.port, &owner))
            return refuse_taken_port(&owner, err);
        system->sleep_ms(RETRY_MS);
    }
}

enum status listener_open_on(const struct socket_system *system,
                             const struct listen_request *request, struct listeners *out,
                             struct error *err)
{
    struct plan plan = {0};
    enum status status = listener_check_on(system, request, err);
    for (size_t i = 0; i < request->count && status == STATUS_OK; i++)
        status = plan_entry(system, request, i, &plan, err);
    if (status != STATUS_OK)
        return status;
    if (plan.count == 0)
        return error_set(err, STATUS_INVALID, "there is no address to listen on");
    return open_patiently(system, &plan, out, err);
}

enum status listener_check_hosts_on(const struct socket_system *system,
                                    const struct listen_request *request, struct error *err)
{
    struct plan plan = {0};
    enum status status = STATUS_OK;
    for (size_t i = 0; i < request->count && status == STATUS_OK; i++)
        status = plan_entry(system, request, i, &plan, err);
    for (size_t i = 0; i < plan.count && status == STATUS_OK; i++) {
        const struct target *target = &plan.targets[i];
        if (target->may_be_missing || address_is_every_interface(&target->address) ||
            system->is_local(&target->address))
            continue;
        error_record(err, STATUS_INVALID, "%s is not an address of this machine",
                     target->address.host);
        status = explain(BIND_NO_SUCH_ADDRESS, err);
    }
    return status;
}

enum status listener_check(const struct listen_request *request, struct error *err)
{
    return listener_check_on(&real_sockets, request, err);
}

enum status listener_open(const struct listen_request *request, struct listeners *out,
                          struct error *err)
{
    return listener_open_on(&real_sockets, request, out, err);
}

void listener_close(uintptr_t socket)
{
    real_sockets.close(socket);
}
