#include "lib/layout/pattern.h"

#include "lib/layout/view.h"

#include <string.h>

static const char unicode_ellipsis[] = "\xe2\x80\xa6";

int pattern_find(const pattern_side *side, pattern_name name)
{
    for (int i = 0; i < side->name_count; i++)
        if (side->names[i].length == name.length &&
            memcmp(side->names[i].text, name.text, (size_t)name.length) == 0)
            return i;
    return -1;
}

/* Names may be written in any script. */
static bool is_name_part(char c)
{
    return is_name_start(c) || is_digit(c) || (unsigned char)c >= 0x80;
}

static bool fail_at(scanner *in, const char *place, const char *expected)
{
    in->at = place;
    return scan_fail(in, expected);
}

static bool add_name(scanner *in, pattern_side *side, pattern_name name, const pattern_side *left)
{
    if (pattern_find(side, name) >= 0)
        return fail_at(in, name.text, "an axis that this side has not named yet");
    if (left && pattern_find(left, name) < 0)
        return fail_at(in, name.text, "an axis that the left side names");
    if (side->name_count == PATTERN_MAX_ITEMS)
        return check_rank(in->cx, PATTERN_MAX_ITEMS);
    side->names[side->name_count++] = name;
    return true;
}

static bool is_one(const char *text, int length)
{
    return length > 0 && (int)strspn(text, "0") == length - 1 && text[length - 1] == '1';
}

/* `left` is NULL while the left side itself is being read. */
static bool parse_word(scanner *in, pattern_side *side, const pattern_side *left)
{
    scan_peek(in);
    pattern_name name = {in->at, 0};
    if (!scan_accept(in, "...") && !scan_accept(in, unicode_ellipsis)) {
        while (is_name_part(*in->at))
            in->at++;
        name.length = (int)(in->at - name.text);
        if (name.length == 0)
            return scan_fail(in, left ? "an axis name, 1, ... or a bracket"
                                      : "an axis name, 1, ..., a bracket or ->");
        if (!is_one(name.text, name.length) &&
            (is_digit(name.text[0]) || name.text[0] == '_' || in->at[-1] == '_'))
            return fail_at(in, name.text,
                           "1, or a name that starts with a letter and does not end in _");
    }
    if (is_name_part(*in->at) || *in->at == '.')
        return scan_fail(in, "a space between two axes");
    return is_one(name.text, name.length) || add_name(in, side, name, left);
}

static bool parse_brackets(scanner *in, pattern_side *side, const pattern_side *left)
{
    while (!scan_accept(in, ")")) {
        char next = scan_peek(in);
        if (!is_name_part(next) && next != '.')
            return scan_fail(in,
                             next == '(' ? "no bracket inside another" : "an axis name or \")\"");
        const char *word = in->at;
        int before = side->name_count;
        if (!parse_word(in, side, left))
            return false;
        if (!left && side->name_count > before && side->names[before].length == 0)
            return fail_at(in, word, "an axis name; on the left, ... cannot be in brackets");
    }
    return true;
}

static bool parse_group(scanner *in, pattern_side *side, const pattern_side *left)
{
    if (side->group_count == PATTERN_MAX_ITEMS)
        return check_rank(in->cx, PATTERN_MAX_ITEMS);
    int first = side->name_count;
    bool bracketed = scan_accept(in, "(");
    if (!(bracketed ? parse_brackets : parse_word)(in, side, left))
        return false;
    int count = side->name_count - first;
    side->groups[side->group_count++] =
        (pattern_group){first, count, !bracketed && count == 1 && side->names[first].length == 0};
    return true;
}

bool pattern_parse(tl_context *cx, const char *text, parsed_pattern *parsed)
{
    scanner in = {cx, "pattern", text, text};
    pattern_side *left = &parsed->left, *right = &parsed->right;
    left->name_count = left->group_count = right->name_count = right->group_count = 0;
    while (!scan_accept(&in, "->"))
        if (!parse_group(&in, left, NULL))
            return false;
    while (scan_peek(&in))
        if (!parse_group(&in, right, left))
            return false;
    for (int i = 0; i < left->name_count; i++)
        if (pattern_find(right, left->names[i]) < 0)
            return fail_at(&in, left->names[i].text, "only axes that the right side names too");
    return true;
}
