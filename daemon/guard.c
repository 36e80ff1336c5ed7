#include "daemon/guard.h"

#include <arpa/inet.h>
#include <string.h>
#include <strings.h>

static bool is_listed(const allow_list *list, const char *value, size_t value_length)
{
    for (size_t i = 0; i < list->count; i++) {
        const char *item = list->items[i];
        for (size_t length; *(item += strspn(item, ", ")); item += length) {
            length = strcspn(item, ", ");
            /* An origin that is copied from the address bar ends in a slash. */
            if (length - (item[length - 1] == '/') == value_length &&
                strncasecmp(item, value, value_length) == 0)
                return true;
        }
    }
    return false;
}

static size_t length_without_port(const char *host)
{
    const char *colon = strrchr(host, ':');
    bool has_port = colon && !colon[1 + strspn(colon + 1, "0123456789")];
    return has_port ? (size_t)(colon - host) : strlen(host);
}

static bool is_loopback(const char *host, size_t length)
{
    char name[INET6_ADDRSTRLEN];
    if (length >= sizeof name)
        return false;
    *(char *)mempcpy(name, host, length) = '\0';
    struct in_addr address;
    if (inet_pton(AF_INET, name, &address) == 1)
        return ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET;
    return strcasecmp(name, "localhost") == 0 || strcmp(name, "[::1]") == 0;
}

bool guard_knows_host(const options *settings, const char *host)
{
    size_t length = length_without_port(host);
    return is_loopback(host, length) || is_listed(&settings->hosts, host, length) ||
           is_listed(&settings->hosts, host, strlen(host));
}

bool guard_is_own_origin(const char *origin, const char *host)
{
    static const char scheme[] = "http://";
    return host && strncasecmp(origin, scheme, strlen(scheme)) == 0 &&
           strcasecmp(origin + strlen(scheme), host) == 0;
}

bool guard_allows_origin(const options *settings, const char *origin)
{
    return is_listed(&settings->origins, origin, strlen(origin));
}
