#include "api/sniff.h"

#include "api/fields.h"
#include "api/groups/safetensors.h"
#include "api/json/document.h"

#include <ctype.h>

/* More white space than this at the start is data, such as a flat grey image. */
enum { LONGEST_INDENT = 4 << 10 };

static size_t count_printable(const char *bytes)
{
    size_t count = 0;
    while (isprint((unsigned char)bytes[count]) || isspace((unsigned char)bytes[count]))
        count++;
    return count;
}

bool sniff_may_be_json(const text *body, size_t from)
{
    static const char alphabet[] = "[], \t\r\n\"0123456789+-.eEtrufalsNInity";
    cursor source = document_source(body);
    char first = cursor_peek(&source);
    if (body->length == 0)
        return true;
    if (source.at - body->bytes > LONGEST_INDENT || (first != '[' && first != '{'))
        return source.at == source.end && body->length <= LONGEST_INDENT;
    if (body->bytes + from > source.at)
        source.at = body->bytes + from;
    size_t length = first == '[' ? strspn(source.at, alphabet) : count_printable(source.at);
    return source.at + length == source.end;
}

static bool is_a_list(tl_context *cx, const text *body)
{
    cursor whole = document_source(body), item = whole;
    bool is_list =
        cursor_peek(&whole) == '[' && cursor_skip_literals(cx, &whole) && !cursor_peek(&whole);
    for (double ignored; is_list && *(item.at += strspn(item.at, "[], \t\r\n\""));) {
        item.at = tl_literal_parse(cx, item.at, item.end, TL_FLOAT64, &ignored);
        is_list = item.at != NULL;
    }
    tl_recover(cx);
    return is_list;
}

static bool has_data_field(tl_context *cx, const text *body)
{
    document trial = {0};
    bool has_data = document_parse(cx, &trial, body, false) && field_get(trial.root, "data");
    tl_recover(cx);
    return has_data;
}

bool sniff_is_json_array(tl_context *cx, const text *body)
{
    return is_a_list(cx, body) || has_data_field(cx, body);
}

bool sniff_rule_out_mistakes(tl_context *cx, const text *body)
{
    static const struct {
        const char *start, *advice;
    } mistakes[] = {
        {"\x1f\x8b", "compressed with gzip; send it uncompressed"},
        {"PK\3\4", "a zip file; a .npz goes to PUT /v1/groups/{group}"},
        {"\x93NUMPY", "a .npy file, which goes to PUT /v1/arrays/{name}"},
        {"--", "a multipart form; send the file itself, as curl --data-binary does"},
        {"version ", "a Git LFS pointer; fetch the file that it stands for"},
    };
    const char *advice = safetensors_has_prefix(body->bytes, body->length)
                             ? "a .safetensors file, which goes to PUT /v1/groups/{group}"
                             : NULL;
    for (size_t i = 0; body->length && i < sizeof mistakes / sizeof mistakes[0]; i++)
        if (strncmp(body->bytes, mistakes[i].start, strlen(mistakes[i].start)) == 0)
            advice = mistakes[i].advice;
    return !advice || tl_fail(cx, TL_BAD_REQUEST, "the body is %s", advice);
}
