/* The documents that are built into the binary. */
#include "api/reply.h"
#include "api/routes.h"

#include <gnutls/crypto.h>
#include <stdio.h>

/* The assembler joins the explorer's files into one page. Each label marks a place in it. */
__asm__(".pushsection .rodata\n"
        "explorer_page: .ascii \"<!doctype html><html lang=en><style>\"\n"
        "explorer_style: .incbin \"api/explorer/page.css\"\n"
        "explorer_style_end: .ascii \"</style><script type=module>\"\n"
        "explorer_script: .incbin \"api/explorer/calls.js\"\n"
        ".incbin \"api/explorer/page.js\"\n"
        ".incbin \"api/explorer/layouts.js\"\n"
        ".incbin \"api/explorer/arrays.js\"\n"
        "explorer_script_end: .ascii \"</script>\"\n"
        ".incbin \"api/explorer/page.html\"\n"
        "explorer_page_end:\n"
        "contract: .incbin \"api/openapi.json\"\n"
        "contract_end:\n"
        ".popsection");

#pragma GCC visibility push(hidden)
extern const char explorer_page[], explorer_page_end[], explorer_style[], explorer_style_end[],
    explorer_script[], explorer_script_end[], contract[], contract_end[];
#pragma GCC visibility pop

enum { SHA256_SIZE = 32, BASE64_SIZE = 48 };

static api_bytes between(const char *start, const char *end)
{
    return (api_bytes){start, (uintptr_t)end - (uintptr_t)start};
}

static bool spell_hash(api_bytes source, char base64[BASE64_SIZE])
{
    unsigned char digest[SHA256_SIZE];
    gnutls_datum_t spelt;
    if (gnutls_hash_fast(GNUTLS_DIG_SHA256, source.data, source.length, digest) < 0 ||
        gnutls_base64_encode2(&(gnutls_datum_t){digest, sizeof digest}, &spelt) < 0)
        return false;
    *(char *)mempcpy(base64, spelt.data, spelt.size) = '\0';
    gnutls_free(spelt.data);
    return true;
}

/* Only the page's own script and style may run, and no text can be made into markup. */
static bool add_policy(api_request *request)
{
    char script[BASE64_SIZE], style[BASE64_SIZE];
    if (!spell_hash(between(explorer_script, explorer_script_end), script) ||
        !spell_hash(between(explorer_style, explorer_style_end), style))
        return store_fail_on_memory(request->cx);
    snprintf(request->header_text, sizeof request->header_text,
             "default-src 'none'; script-src 'sha256-%s'; style-src 'sha256-%s'; "
             "connect-src 'self'; img-src blob: data:; base-uri 'none'; form-action 'none'; "
             "frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'",
             script, style);
    reply_header(request, "Content-Security-Policy", request->header_text);
    return true;
}

bool handle_explorer(api_request *request)
{
    reply_start(request, 200, "text/html; charset=utf-8");
    reply_add_tail(request, between(explorer_page, explorer_page_end));
    return add_policy(request);
}

bool handle_contract(api_request *request)
{
    reply_start(request, 200, "application/json");
    reply_add_tail(request, between(contract, contract_end));
    return true;
}
