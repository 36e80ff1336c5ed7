#include "daemon/token.h"

#include "daemon/secret.h"

#include <ctype.h>
#include <gnutls/crypto.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_TOKEN = 4096 };

static bool digest_of(const char *bytes, size_t length, uint8_t *digest)
{
    return gnutls_hash_fast(GNUTLS_DIG_SHA256, bytes, length, digest) == 0;
}

/* Editors add a byte order mark and a line end, which no client would send. */
static void trim(const char **bytes, size_t *length)
{
    static const char mark[] = "\xef\xbb\xbf";
    const char *start = *bytes, *end = start + *length;
    if (strncmp(start, mark, strlen(mark)) == 0)
        start += strlen(mark);
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (start < end && isspace((unsigned char)end[-1]))
        end--;
    *bytes = start;
    *length = (size_t)(end - start);
}

static bool adopt(tl_context *cx, token *self, const char *bytes, size_t length)
{
    trim(&bytes, &length);
    if (length == 0 || length > LONGEST_TOKEN)
        return tl_fail(cx, TL_BAD_VALUE, "a token has 1 to %d bytes, not %zu", LONGEST_TOKEN,
                       length);
    for (size_t i = 0; i < length; i++)
        if (!isgraph((unsigned char)bytes[i]))
            return tl_fail(cx, TL_BAD_VALUE,
                           "a token is one word of printable ASCII, but byte %zu is not", i + 1);
    self->is_required = true;
    return digest_of(bytes, length, self->digest) ||
           tl_fail(cx, TL_UNSUPPORTED, "GnuTLS has no SHA-256");
}

static bool adopt_from_file(tl_context *cx, token *self, const char *path)
{
    gnutls_datum_t contents = {0};
    bool adopted = secret_load(cx, path, &contents) &&
                   adopt(cx, self, (const char *)contents.data, contents.size);
    secret_free(&contents);
    return adopted || tl_fail_in(cx, "--token-file %s", path);
}

static bool make_up(tl_context *cx, token *self)
{
    unsigned char bytes[TOKEN_MADE_BYTES];
    size_t size = sizeof self->made;
    if (gnutls_rnd(GNUTLS_RND_KEY, bytes, sizeof bytes) != 0 ||
        gnutls_hex_encode(&(gnutls_datum_t){bytes, sizeof bytes}, self->made, &size) != 0)
        return tl_fail(cx, TL_UNSUPPORTED, "there are no random bytes to make a token of");
    return adopt(cx, self, self->made, strlen(self->made));
}

bool token_settle(tl_context *cx, const options *settings, bool is_exposed, token *self)
{
    *self = (token){0};
    if (settings->no_auth)
        return !(settings->token_file || settings->token) ||
               tl_fail(cx, TL_BAD_REQUEST, "--no-auth contradicts %s; drop one of them",
                       settings->token_file ? "--token-file" : "TENSORD_TOKEN");
    if (settings->token_file)
        return adopt_from_file(cx, self, settings->token_file);
    if (settings->token)
        return adopt(cx, self, settings->token, strlen(settings->token)) ||
               tl_fail_in(cx, "TENSORD_TOKEN");
    return !is_exposed || make_up(cx, self);
}

bool token_accepts(const token *self, const char *authorization)
{
    static const char scheme[] = "Bearer ";
    if (!self->is_required)
        return true;
    if (!authorization || strncasecmp(authorization, scheme, strlen(scheme)) != 0)
        return false;
    const char *offered = authorization + strlen(scheme);
    size_t length = strlen(offered);
    trim(&offered, &length);
    uint8_t digest[TOKEN_DIGEST_SIZE];
    return digest_of(offered, length, digest) &&
           gnutls_memcmp(digest, self->digest, sizeof digest) == 0;
}
