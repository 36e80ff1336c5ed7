#include "api/restored.h"

#include "api/declared.h"
#include "api/fields.h"
#include "api/groups/metadata.h"
#include "api/traits.h"

typedef bool tree_checker(tl_context *cx, json_t *tree, const manifest_line *line);

static bool check_tree(tl_context *cx, store_memory *memory, const char *json, tree_checker *check,
                       const manifest_line *line)
{
    ARENA_FOR_SCOPE(cx, memory);
    json_error_t error = {0};
    size_t nul = line->kind == MANIFEST_METADATA ? JSON_ALLOW_NUL : 0;
    json_t *tree = arena_parse(json, strlen(json), JSON_REJECT_DUPLICATES | nul, &error);
    return tree ? check(cx, tree, line)
                : tl_fail(cx, TL_STORAGE_FAILED, "\"%.32s\" is not JSON: %s", json, error.text);
}

/* The tree has a budget of its own, so that a store that was saved full still comes back. */
static bool check_json(tl_context *cx, const char *json, tree_checker *check,
                       const manifest_line *line)
{
    if (!json)
        return true;
    store_memory *memory = store_memory_new(cx, SIZE_MAX / 2);
    if (!memory)
        return false;
    bool is_well = check_tree(cx, memory, json, check, line);
    store_memory_free(memory);
    return is_well;
}

static bool check_metadata(tl_context *cx, json_t *tree, const manifest_line *line)
{
    (void)line;
    return metadata_check(cx, tree) || tl_fail_in(cx, "metadata");
}

static bool check_dims(tl_context *cx, json_t *tree, const manifest_line *line)
{
    return traits_check_dims(cx, tree, line->array.array.layout.rank);
}

static bool check_declaration(tl_context *cx, json_t *tree, const manifest_line *line)
{
    return declared_check(cx, tree, line->array.array.layout.rank) ||
           tl_fail_in(cx, "the declared layout");
}

bool restored_check(tl_context *cx, const manifest_line *line)
{
    if (line->kind == MANIFEST_METADATA)
        return group_name_check(cx, line->group.name) &&
               check_json(cx, line->group.metadata, check_metadata, line);
    if (line->kind != MANIFEST_ARRAY)
        return true;
    const store_traits *traits = &line->array.array.traits;
    return name_check(cx, line->array.name) && check_json(cx, traits->dims, check_dims, line) &&
           check_json(cx, traits->declaration, check_declaration, line);
}
