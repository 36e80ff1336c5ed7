#include "daemon/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

static bool address_is_loopback(const struct sockaddr *address)
{
    if (address->sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
    return address->sa_family == AF_INET &&
           ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

static bool listen_at(tl_context *cx, listener *self, const struct sockaddr *address,
                      socklen_t length)
{
    self->socket = socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (self->socket >= 0 &&
        setsockopt(self->socket, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(self->socket, address, length) == 0 && listen(self->socket, SOMAXCONN) == 0)
        return true;
    tl_set_error(cx, TL_BAD_VALUE, "%s", strerror(errno));
    listener_close(self);
    return false;
}

/* A daemon that was killed leaves its socket behind. A live one's is left alone. */
static void remove_stale_socket(const struct sockaddr_un *address)
{
    struct stat status;
    if (lstat(address->sun_path, &status) != 0 || !S_ISSOCK(status.st_mode))
        return;
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (probe < 0)
        return;
    if (connect(probe, (const struct sockaddr *)address, sizeof *address) != 0 &&
        errno == ECONNREFUSED)
        unlink(address->sun_path);
    close(probe);
}

static bool open_unix(tl_context *cx, const char *path, listener *self)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (!*path || strlen(path) >= sizeof address.sun_path)
        return tl_fail(cx, TL_BAD_VALUE, "a socket's path has 1 to %zu bytes",
                       sizeof address.sun_path - 1);
    stpcpy(address.sun_path, path);
    remove_stale_socket(&address);
    if (!listen_at(cx, self, (struct sockaddr *)&address, sizeof address))
        return false;
    self->created_path = path;
    return true;
}

static struct addrinfo *look_up(tl_context *cx, const char *address)
{
    const char *colon = strrchr(address, ':'), *port = colon ? colon + 1 : "";
    char *end, host[NI_MAXHOST];
    if (!colon || strtoul(port, &end, 10) > UINT16_MAX || end == port || *end || colon == address) {
        tl_set_error(cx, TL_BAD_VALUE, "expected HOST:PORT, with a port up to 65535, or unix:PATH");
        return NULL;
    }
    int bracket = address[0] == '[' && colon[-1] == ']';
    snprintf(host, sizeof host, "%.*s", (int)(colon - address) - 2 * bracket, address + bracket);
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV}, *found = NULL;
    int error = getaddrinfo(host, port, &hints, &found);
    if (error)
        tl_set_error(cx, TL_BAD_VALUE, "%s", gai_strerror(error));
    return found;
}

static bool open_tcp(tl_context *cx, const char *address, listener *self)
{
    struct addrinfo *found = look_up(cx, address);
    if (!found)
        return false;
    bool opened = listen_at(cx, self, found->ai_addr, found->ai_addrlen);
    freeaddrinfo(found);
    return opened;
}

static bool open_address(tl_context *cx, const char *address, listener *self)
{
    static const char scheme[] = "unix:";
    bool is_unix = strncmp(address, scheme, strlen(scheme)) == 0;
    return (is_unix ? open_unix(cx, address + strlen(scheme), self)
                    : open_tcp(cx, address, self)) ||
           tl_fail_in(cx, "cannot listen on %s", address);
}

static bool inherit(tl_context *cx, int count, listener *self)
{
    if (count > 1 || sd_is_socket(SD_LISTEN_FDS_START, AF_UNSPEC, SOCK_STREAM, true) <= 0)
        return tl_fail(cx, TL_BAD_VALUE,
                       "systemd must pass one listening stream socket: use a single ListenStream=, "
                       "and Accept=no");
    self->socket = SD_LISTEN_FDS_START;
    self->is_inherited = true;
    fcntl(self->socket, F_SETFL, fcntl(self->socket, F_GETFL) | O_NONBLOCK);
    return true;
}

static void print_url(char *url, const char *scheme, const char *host, const char *port)
{
    snprintf(url, LISTENER_URL_SIZE, strchr(host, ':') ? "%s://[%s]:%s" : "%s://%s:%s", scheme,
             host, port);
}

static void describe(listener *self, const char *scheme)
{
    union {
        struct sockaddr any;
        struct sockaddr_un local;
        struct sockaddr_storage room;
    } bound = {.room = {0}};
    socklen_t length = sizeof bound;
    getsockname(self->socket, &bound.any, &length);
    self->is_unix = bound.any.sa_family == AF_UNIX;
    if (self->is_unix) {
        snprintf(self->url, sizeof self->url, "unix:%s", bound.local.sun_path);
        return;
    }
    self->is_exposed = !address_is_loopback(&bound.any);
    char host[INET6_ADDRSTRLEN] = "", port[NI_MAXSERV] = "";
    getnameinfo(&bound.any, length, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    bool is_wildcard = strcmp(host, "0.0.0.0") == 0 || strcmp(host, "::") == 0;
    print_url(self->url, scheme, host, port);
    print_url(self->url_from_here, scheme, is_wildcard ? "localhost" : host, port);
}

bool listener_open(tl_context *cx, const char *address, bool has_tls, listener *self)
{
    *self = (listener){.socket = -1};
    int passed = address ? 0 : sd_listen_fds(true);
    if (!(passed > 0 ? inherit(cx, passed, self)
                     : open_address(cx, address ? address : LISTENER_DEFAULT, self)))
        return false;
    describe(self, has_tls ? "https" : "http");
    return true;
}

void listener_close(listener *self)
{
    if (self->socket >= 0)
        close(self->socket);
    if (self->created_path)
        unlink(self->created_path);
    self->socket = -1;
    self->created_path = NULL;
}
