#include "app/host/socket_system.h"

#include "base/clock.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

static int look_up(const char *host, uint16_t port, int flags, struct addrinfo **found)
{
    char service[8];
    snprintf(service, sizeof service, "%u", (unsigned)port);
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = flags | AI_NUMERICSERV};
    return getaddrinfo(host, service, &hints, found);
}

static enum status resolve(const char *host, struct resolved_hosts *out, struct error *err)
{
    struct addrinfo *found;
    int code = look_up(host, 0, 0, &found);
    if (code == EAI_MEMORY)
        return error_no_memory(err);
    if (code != 0)
        return error_set(err, STATUS_NOT_FOUND, "look up %s: %s", host, gai_strerror(code));
    out->count = 0;
    for (struct addrinfo *at = found; at && out->count < LISTENERS_MAX; at = at->ai_next)
        out->count += getnameinfo(at->ai_addr, at->ai_addrlen, out->items[out->count].host,
                                  ADDRESS_HOST_SIZE, NULL, 0, NI_NUMERICHOST) == 0;
    freeaddrinfo(found);
    return STATUS_OK;
}

/* Returns errno. SO_REUSEADDR passes over closed connections, but never over a listener. */
static int open_socket(const struct addrinfo *local, struct listener *out)
{
    int descriptor = socket(local->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (descriptor < 0)
        return errno;
    const int on = 1;
    const bool is_ipv6 = local->ai_family == AF_INET6;
    union {
        struct sockaddr any;
        struct sockaddr_in ipv4;
        struct sockaddr_in6 ipv6;
    } bound = {0};
    socklen_t length = sizeof bound;
    if (setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
        (is_ipv6 && setsockopt(descriptor, IPPROTO_IPV6, IPV6_V6ONLY, &on, sizeof on) != 0) ||
        bind(descriptor, local->ai_addr, local->ai_addrlen) != 0 ||
        listen(descriptor, SOMAXCONN) != 0 || getsockname(descriptor, &bound.any, &length) != 0) {
        int code = errno;
        close(descriptor);
        return code;
    }
    out->socket = (uintptr_t)descriptor;
    out->address.port = ntohs(is_ipv6 ? bound.ipv6.sin6_port : bound.ipv4.sin_port);
    return 0;
}

static enum bind_result listen_on(const struct address *address, struct listener *out,
                                  struct error *err)
{
    struct listener listener = {.address = *address};
    struct addrinfo *local;
    int outcome = look_up(address->host, address->port, AI_NUMERICHOST, &local);
    int code = outcome == EAI_MEMORY ? ENOMEM : EADDRNOTAVAIL;
    if (outcome == 0) {
        code = open_socket(local, &listener);
        freeaddrinfo(local);
    }
    if (code == 0) {
        *out = listener;
        return BIND_DONE;
    }
    error_from_errno(err, code, "listen on %s", address_format(address).text);
    if (code == EADDRINUSE)
        return BIND_IN_USE;
    return code == EADDRNOTAVAIL || code == EAFNOSUPPORT ? BIND_NO_SUCH_ADDRESS : BIND_FAILED;
}

static bool is_local(const struct address *address)
{
    struct addrinfo *local;
    if (look_up(address->host, 0, AI_NUMERICHOST, &local) != 0)
        return false;
    int descriptor = socket(local->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool is_bound = descriptor >= 0 && bind(descriptor, local->ai_addr, local->ai_addrlen) == 0;
    if (descriptor >= 0)
        close(descriptor);
    freeaddrinfo(local);
    return is_bound;
}

static void close_socket(uintptr_t socket)
{
    close((int)socket);
}

const struct socket_system real_sockets = {resolve,  port_owner_find, listen_on,
                                           is_local, close_socket,    clock_sleep_ms};
