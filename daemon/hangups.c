#include "daemon/hangups.h"

#include "lib/store/scope.h"

#include <poll.h>
#include <sys/socket.h>

void hangups_watch(hangups *self, hangup_watch *watch, int socket)
{
    LOCK_FOR_SCOPE(&self->mutex);
    watch->socket = socket;
    watch->is_listed = true;
    LIST_INSERT_HEAD(&self->watches, watch, links);
}

void hangups_unwatch(hangups *self, hangup_watch *watch)
{
    if (!watch->is_listed)
        return;
    LOCK_FOR_SCOPE(&self->mutex);
    watch->is_listed = false;
    LIST_REMOVE(watch, links);
}

void hangups_sweep(hangups *self)
{
    LOCK_FOR_SCOPE(&self->mutex);
    for (hangup_watch *each = LIST_FIRST(&self->watches); each; each = LIST_NEXT(each, links))
        if (poll(&(struct pollfd){.fd = each->socket, .events = POLLRDHUP}, 1, 0) > 0)
            shutdown(each->socket, SHUT_RD);
}
