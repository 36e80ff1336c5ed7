#include "daemon/guard.h"

#include <arpa/inet.h>
#include <netdb.h>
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

static bool is_loopback(const char *name)
{
    struct in_addr address;
    if (inet_pton(AF_INET, name, &address) == 1)
        return ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET;
    return strcasecmp(name, "localhost") == 0 || strcmp(name, "[::1]") == 0;
}

/* An address, or a name that public DNS cannot have: one label, or a reserved domain. */
static bool is_private(const char *name)
{
    const char *domain = strrchr(name, '.');
    return !domain || *name == '[' || inet_pton(AF_INET, name, &(struct in_addr){0}) == 1 ||
           strcasecmp(domain, ".local") == 0 || strcasecmp(domain, ".internal") == 0;
}

bool guard_knows_host(const site *at, const char *host)
{
    char name[NI_MAXHOST];
    size_t length = length_without_port(host);
    if (length >= sizeof name)
        return false;
    *(char *)mempcpy(name, host, length) = '\0';
    return (at->listener.is_exposed ? is_private(name) : is_loopback(name)) ||
           is_listed(&at->settings.hosts, host, length) ||
           is_listed(&at->settings.hosts, host, strlen(host));
}

static bool is_origin_of(const char *origin, const char *scheme, const char *host)
{
    return strncasecmp(origin, scheme, strlen(scheme)) == 0 &&
           strcasecmp(origin + strlen(scheme), host) == 0;
}

/* A proxy in front may be the one that speaks TLS. */
bool guard_is_own_origin(const site *at, const char *origin, const char *host)
{
    return host && (is_origin_of(origin, "https://", host) ||
                    (!site_has_tls(at) && is_origin_of(origin, "http://", host)));
}

bool guard_allows_origin(const site *at, const char *origin)
{
    return is_listed(&at->settings.origins, origin, strlen(origin));
}
