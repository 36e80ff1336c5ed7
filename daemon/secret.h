/* Files that hold a token, a key or a certificate. */
#ifndef DAEMON_SECRET_H
#define DAEMON_SECRET_H

#include <tensorlayout.h>

#include <errno.h>
#include <gnutls/gnutls.h>
#include <string.h>

/* A NUL follows the contents. */
static inline bool secret_load(tl_context *cx, const char *path, gnutls_datum_t *contents)
{
    return gnutls_load_file(path, contents) == 0 ||
           tl_fail(cx, TL_BAD_VALUE, "%s", strerror(errno));
}

static inline void secret_free(gnutls_datum_t *contents)
{
    if (contents->data)
        gnutls_memset(contents->data, 0, contents->size);
    gnutls_free(contents->data);
}

#endif
