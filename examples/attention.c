/*
 * Splits a fused projection into attention heads, for any batch size and sequence length, with
 * the library alone: cc attention.c $(pkg-config --cflags --libs tensorlayout)
 */
#include <stdio.h>
#include <tensorlayout.h>

static const char *const answers[] = {[TL_FALSE] = "no", [TL_TRUE] = "yes", [TL_UNKNOWN] = "maybe"};

/* One of the queries, keys and values, as [batch, head, position, feature]. */
static bool heads_of(tl_context *cx, const char *which, tl_layout *view)
{
    const tl_named_size sizes[] = {{"qkv", tl_int(3)}, {"h", tl_int(8)}};
    return tl_layout_parse_json(cx, "{\"shape\": [\"B\", \"S\", 1536]}", view) &&
           tl_layout_rearrange(cx, view, "b s (qkv h d) -> qkv b h s d",
                               (tl_named_sizes){sizes, 2}) &&
           tl_layout_slice(cx, view, which);
}

static bool describe(tl_context *cx)
{
    tl_layout keys, values;
    tl_facts facts;
    if (!heads_of(cx, "1", &keys) || !heads_of(cx, "2", &values) ||
        !tl_layout_facts(cx, &keys, &facts))
        return false;
    char text[256];
    tl_layout_print(&keys, text, sizeof text);
    printf("keys: %s\n", text);
    tl_size_print(facts.span, text, sizeof text);
    printf("span: %s\n", text);
    printf("injective: %s\n", answers[tl_layout_is_injective(cx, &keys)]);
    printf("overlap the values: %s\n", answers[tl_layout_overlap(cx, &keys, &values)]);

    const tl_named_size bindings[] = {{"B", tl_int(2)}, {"S", tl_int(100)}};
    const tl_size index[] = {tl_int(1), tl_int(7), tl_int(99), tl_int(63)};
    tl_size address;
    if (!tl_layout_substitute(cx, &keys, (tl_named_sizes){bindings, 2}) ||
        !tl_layout_resolve(cx, &keys, (tl_sizes){index, 4}, false, &address))
        return false;
    printf("last key at B=2, S=100: %lld\n", (long long)address.constant);
    return true;
}

int main(void)
{
    tl_context cx;
    tl_context_init(&cx);
    bool done = describe(&cx);
    if (!done)
        fprintf(stderr, "%s\n", cx.message);
    tl_context_destroy(&cx);
    return !done;
}
