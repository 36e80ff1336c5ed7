/* The bearer token. Only its digest is kept, so comparing tells nothing of its length either. */
#ifndef DAEMON_TOKEN_H
#define DAEMON_TOKEN_H

#include "daemon/options.h"

enum { TOKEN_DIGEST_SIZE = 32, TOKEN_MADE_BYTES = 24 };

typedef struct token {
    bool is_required;
    uint8_t digest[TOKEN_DIGEST_SIZE];
    char made[2 * TOKEN_MADE_BYTES + 1]; /* empty unless the daemon had to make one up */
} token;

/* Takes the token that the settings name. A daemon that others can reach makes one if need be. */
bool token_settle(tl_context *cx, const options *settings, bool is_exposed, token *self);

/* `authorization` is the header's value, or NULL. */
bool token_accepts(const token *self, const char *authorization);

#endif
