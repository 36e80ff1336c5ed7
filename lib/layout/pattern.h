/* The parser for einops patterns. */
#ifndef LIB_LAYOUT_PATTERN_H
#define LIB_LAYOUT_PATTERN_H

#include <tensorlayout/layout.h>

/* As many axes as a layout can have, and an ellipsis. */
enum { PATTERN_MAX_ITEMS = TL_MAX_RANK + 1 };

typedef struct pattern_name {
    const char *text; /* in the pattern, so not terminated */
    int length;       /* 0 for the ellipsis */
} pattern_name;

/* One axis, made of `count` names from `first` on; or a bare ellipsis, which stands for several. */
typedef struct pattern_group {
    int first, count;
    bool spreads;
} pattern_group;

typedef struct pattern_side {
    int name_count, group_count;
    pattern_name names[PATTERN_MAX_ITEMS];
    pattern_group groups[PATTERN_MAX_ITEMS];
} pattern_side;

/* Both sides have the same names, each once. */
typedef struct parsed_pattern {
    pattern_side left, right;
} parsed_pattern;

bool pattern_parse(tl_context *cx, const char *text, parsed_pattern *parsed);

/* The name's place in the side, or -1. */
int pattern_find(const pattern_side *side, pattern_name name);

#endif
