#include "daemon/exchange.h"

#include "daemon/admission.h"
#include "daemon/response.h"
#include "lib/store/clock.h"

#include <netdb.h>

enum {
    DRAINED_BYTES = 1 << 20,
    DISCARD_SECONDS = 10,
    LONGEST_BACKLOG = 1024,
    STATUS_BROKEN_OFF = 499, /* as nginx logs it; never sent */
};

static void refuse_as_busy(call *self, const char *detail)
{
    api_refuse(self->request, MHD_HTTP_SERVICE_UNAVAILABLE, detail);
}

static bool drop_if_abandoned(call *self)
{
    bool is_abandoned = atomic_load(&self->is_abandoned);
    if (is_abandoned)
        refuse_as_busy(self, "the client closed its end of the connection while the request "
                             "waited, so the request was dropped");
    return is_abandoned;
}

static bool catch_up(call *self)
{
    return drop_if_abandoned(self) || api_catch_up(self->request);
}

static bool receive(call *self, const char *bytes, size_t *length)
{
    /* libmicrohttpd offers the chunks that it has read even after a suspension. */
    if (call_is_suspended(self))
        return true;
    bool wanted = self->is_preflight || api_receive(self->request, bytes, *length);
    self->received += *length;
    if (self->unread > 0)
        self->unread -= (int64_t)*length;
    *length = 0;
    if (wanted && api_is_behind(self->request) && call_start(self, catch_up))
        call_is_idle_else_suspend(self);
    return wanted;
}

/*
 * A short remainder is read and dropped, which keeps the connection. After a longer one the
 * refusal goes out at once, and the client gets a while to stop sending and read it.
 */
static enum MHD_Result discard_body(call *self)
{
    if (self->unread >= 0 && self->unread <= DRAINED_BYTES && !self->discard_until)
        return MHD_YES;
    if (!self->discard_until) {
        response_send_early(self);
        self->discard_until = time(NULL) + DISCARD_SECONDS;
    }
    return time(NULL) < self->discard_until ? MHD_YES : MHD_NO;
}

static bool answer_patiently(call *self)
{
    return drop_if_abandoned(self) || api_answer(self->request, true);
}

/* Returns whether a worker has the call. If not, it has been refused. */
static bool hand_over(call *self)
{
    if (workers_backlog(self->site->workers) >= LONGEST_BACKLOG)
        refuse_as_busy(self, "too many long requests are waiting already");
    else if (!call_start(self, answer_patiently))
        refuse_as_busy(self, "the daemon is stopping");
    else
        return true;
    return false;
}

static enum MHD_Result answer(call *self)
{
    if (self->discard_until)
        return MHD_NO;
    if (self->is_preflight)
        return response_queue_preflight(self);
    if (!api_answer(self->request, false) && hand_over(self) && !call_is_idle_else_suspend(self))
        return MHD_YES;
    return response_queue(self);
}

enum MHD_Result exchange_advance(call *self, const char *method, const char *bytes, size_t *length)
{
    if (self->method && *length == 0)
        return answer(self);
    bool wanted = self->method ? receive(self, bytes, length) : admission_begin(self, method);
    return wanted ? MHD_YES : discard_body(self);
}

static void write_client(text *line, const call *self)
{
    const struct sockaddr *address =
        MHD_get_connection_info(self->connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    char host[NI_MAXHOST];
    if (address->sa_family != AF_UNIX && getnameinfo(address, sizeof(struct sockaddr_storage), host,
                                                     sizeof host, NULL, 0, NI_NUMERICHOST) == 0)
        write_string(line, "client", host);
}

/* Headers and queries stay out of the log, because a client may put its token in either. */
static void log_call(const call *self, const api_summary *summary, const metrics_sample *sample)
{
    text line;
    log_begin(&line,
              sample->status >= 500   ? "error"
              : sample->status >= 400 ? "warning"
                                      : "info",
              "request");
    write_client(&line, self);
    write_string(&line, "method", self->method);
    write_string(&line, "path", summary->path);
    write_integer(&line, "status", sample->status);
    if (sample->status == STATUS_BROKEN_OFF) {
        write_word(&line, "code", "broken_off");
    } else if (summary->code) {
        write_word(&line, "code", summary->code);
        write_string(&line, "detail", summary->detail);
    }
    write_real(&line, "seconds", (double)sample->nanoseconds / STORE_SECOND);
    write_integer(&line, "bytes_in", (int64_t)sample->received);
    write_integer(&line, "bytes_out", (int64_t)sample->sent);
    log_end(self->site->log, &line);
}

void exchange_record(const call *self, bool is_whole)
{
    if (!self->method)
        return;
    api_summary summary = api_summarise(self->request);
    metrics_sample sample = {
        .route = summary.route,
        .status =
            self->status && (is_whole || self->discard_until) ? self->status : STATUS_BROKEN_OFF,
        .nanoseconds = store_now() - self->started_at,
        .received = self->received,
        .sent = self->sent,
    };
    metrics_count_request(self->site->metrics, &sample);
    if (sample.status >= 400 || atomic_load_explicit(&self->site->logs_all, memory_order_relaxed))
        log_call(self, &summary, &sample);
}
