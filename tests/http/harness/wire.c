#include "tests/http/harness/wire.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "tests/http/harness/daemon.h"
#include "tests/support/test.h"

struct wire {
    FILE *stream; /* reads are buffered; writes go straight to its socket */
    const char *request;
};

__attribute__((constructor)) static void allow_many_connections(void)
{
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
}

static void close_at_end(void *wire)
{
    wire_close(wire);
}

static bool connect_by_tcp(int fd)
{
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)daemon_port()),
                                  .sin_addr = {htonl(INADDR_LOOPBACK)}};
    return setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) == 0 &&
           connect(fd, (struct sockaddr *)&address, sizeof address) == 0;
}

static bool connect_by_path(int fd, const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    return connect(fd, (struct sockaddr *)&address, sizeof address) == 0;
}

struct wire *wire_open(void)
{
    const char *path = daemon_socket_path();
    struct wire *wire = test_allocate(sizeof *wire);
    int fd = socket(path ? AF_UNIX : AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    *wire = (struct wire){fdopen(fd, "r"), "a request"};
    REQUIRE(wire->stream);
    test_defer(close_at_end, wire);
    REQUIRE(path ? connect_by_path(fd, path) : connect_by_tcp(fd));
    return wire;
}

void wire_close(struct wire *wire)
{
    if (wire->stream)
        fclose(wire->stream);
    wire->stream = NULL;
}

void wire_finish(struct wire *wire)
{
    CHECK(shutdown(fileno(wire->stream), SHUT_WR) == 0);
}

void wire_cork(struct wire *wire, bool is_corked)
{
    CHECK(setsockopt(fileno(wire->stream), IPPROTO_TCP, TCP_CORK, &(int){is_corked}, sizeof(int)) ==
          0);
}

void wire_break_off(struct wire *wire, char last)
{
    CHECK(send(fileno(wire->stream), &last, 1, MSG_NOSIGNAL | MSG_MORE) == 1);
    wire_close(wire);
}

bool wire_send(struct wire *wire, const void *bytes, size_t size)
{
    return send(fileno(wire->stream), bytes, size, MSG_NOSIGNAL) == (ssize_t)size;
}

bool wire_send_text(struct wire *wire, const char *text)
{
    return wire_send(wire, text, strlen(text));
}

bool wire_send_chunk(struct wire *wire, const void *bytes, size_t size)
{
    return wire_send_text(wire, test_format("%zx\r\n", size)) && wire_send(wire, bytes, size) &&
           wire_send_text(wire, "\r\n");
}

void wire_begin(struct wire *wire, const char *line, const char *headers)
{
    wire->request = test_format("%s %s", line, headers);
    wire_send_text(wire, test_format("%s HTTP/1.1\r\nHost: localhost\r\n%s\r\n", line, headers));
}

struct wire *wire_upload(const char *line, size_t length, const char *headers)
{
    struct wire *wire = wire_open();
    wire_begin(wire, line, test_format("Content-Length: %zu\r\n%s", length, headers));
    return wire;
}

struct wire *wire_request(const char *line, const char *body)
{
    struct wire *wire = wire_upload(line, strlen(body), "");
    wire_send_text(wire, with_double_quotes(body));
    return wire;
}

bool wire_has_news(struct wire *wire)
{
    return poll(&(struct pollfd){.fd = fileno(wire->stream), .events = POLLIN}, 1, 0) > 0;
}

static struct reply *read_head(struct wire *wire)
{
    static const char version[] = "HTTP/1.1 ";
    struct reply *reply = reply_new(wire->request);
    FILE *head = open_memstream(&reply->head, &reply->head_size);
    char line[4096];
    while (fgets(line, sizeof line, wire->stream) && strcmp(line, "\r\n") != 0)
        fputs(line, head);
    fclose(head);
    if (strncmp(reply->head, version, strlen(version)) == 0)
        reply->status = strtol(reply->head + strlen(version), NULL, 10);
    return reply;
}

static struct reply *read_body(struct wire *wire, struct reply *reply, size_t size)
{
    reply->body = calloc(1, size + 1);
    REQUIRE(reply->body);
    reply->size = fread(reply->body, 1, size, wire->stream);
    if (reply->size < size)
        reply->status = 0;
    return reply;
}

const struct reply *wire_head(struct wire *wire)
{
    return read_body(wire, read_head(wire), 0);
}

const struct reply *wire_reply(struct wire *wire)
{
    struct reply *reply = read_head(wire);
    return read_body(wire, reply, strtoull(reply_header(reply, "Content-Length"), NULL, 10));
}
