#include "api/digest.h"

#include "api/encoder.h"
#include "api/json/write.h"
#include "api/members.h"

#include <gnutls/crypto.h>

enum { DIGEST_SIZE = 32 };

static bool hash_pinned(api_request *request, size_t bytes, gnutls_hash_hd_t hash)
{
    const member *pinned = members_at(&request->pinned, 0);
    store_array array;
    store_record_read(pinned->record, &array);
    if (store_array_is_packed(request->cx, &array, pinned->file_dtype)) {
        gnutls_hash(hash, store_array_packed(&array), bytes);
        return true;
    }
    if (!encoder_send_pinned(request, bytes))
        return false;
    for (api_bytes piece; (piece = encoder_next(request->encoder)).length;)
        gnutls_hash(hash, piece.data, piece.length);
    /* The pieces were for the digest, and are no part of the reply. */
    request->reply.has_pieces = false;
    request->reply.length = 0;
    return tl_ok(request->cx);
}

bool digest_write_pinned(api_request *request, size_t bytes)
{
    store_txn_end(&request->txn);
    gnutls_hash_hd_t hash;
    if (gnutls_hash_init(&hash, GNUTLS_DIG_SHA256) != 0)
        return store_fail_on_memory(request->cx);
    unsigned char digest[DIGEST_SIZE];
    char digits[2 * DIGEST_SIZE + 1] = "";
    bool is_hashed = hash_pinned(request, bytes, hash);
    gnutls_hash_deinit(hash, digest);
    gnutls_hex_encode(&(gnutls_datum_t){digest, sizeof digest}, digits, &(size_t){sizeof digits});
    write_word(&request->out, "sha256", digits);
    return is_hashed;
}
