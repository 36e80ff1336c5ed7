#include "daemon/tls.h"

/* libmicrohttpd would only say that it did not start. */
static bool check_pair(tl_context *cx, const tls_identity *self)
{
    gnutls_certificate_credentials_t credentials;
    int error = gnutls_certificate_allocate_credentials(&credentials);
    if (!error) {
        error = gnutls_certificate_set_x509_key_mem(credentials, &self->certificate, &self->key,
                                                    GNUTLS_X509_FMT_PEM);
        gnutls_certificate_free_credentials(credentials);
    }
    return error >= 0 ||
           tl_fail(cx, TL_BAD_VALUE,
                   "--tls-cert and --tls-key must be a PEM certificate and its unencrypted key: %s",
                   gnutls_strerror(error));
}

bool tls_load(tl_context *cx, const options *settings, tls_identity *self)
{
    *self = (tls_identity){0};
    if (!settings->tls_cert && !settings->tls_key)
        return true;
    if (!settings->tls_cert || !settings->tls_key)
        return tl_fail(cx, TL_BAD_REQUEST, "TLS needs both --tls-cert and --tls-key");
    if (!secret_load(cx, settings->tls_cert, &self->certificate))
        return tl_fail_in(cx, "--tls-cert %s", settings->tls_cert);
    if (!secret_load(cx, settings->tls_key, &self->key))
        return tl_fail_in(cx, "--tls-key %s", settings->tls_key);
    return check_pair(cx, self);
}

void tls_free(tls_identity *self)
{
    secret_free(&self->certificate);
    secret_free(&self->key);
}
