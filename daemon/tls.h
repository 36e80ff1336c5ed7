/* The certificate and key that the daemon presents, as PEM text. */
#ifndef DAEMON_TLS_H
#define DAEMON_TLS_H

#include "daemon/options.h"
#include "daemon/secret.h"

#define TLS_PRIORITIES "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"

typedef struct tls_identity {
    gnutls_datum_t certificate, key; /* both empty for plain HTTP */
} tls_identity;

/* Free it even if this fails. */
bool tls_load(tl_context *cx, const options *settings, tls_identity *self);
void tls_free(tls_identity *self);

#endif
