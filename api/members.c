#include "api/members.h"

member *members_add(tl_context *cx, text *list, const char *name, const store_array *array)
{
    member added = {.name = name};
    text_room(list, sizeof added);
    if (!text_require_whole(cx, list) ||
        (array && !(added.record = store_record_draft(cx, array, 0))))
        return NULL;
    text_append(list, &added, sizeof added);
    return members_at(list, members_count(list) - 1);
}

void members_sort(text *list, int (*compare)(const void *a, const void *b))
{
    if (list->length)
        qsort(list->bytes, members_count(list), sizeof(member), compare);
}

void members_free(text *list)
{
    for (size_t i = 0; i < members_count(list); i++)
        store_record_free(members_at(list, i)->record);
    text_free(list);
}

tl_dtype members_converted_type(tl_dtype dtype, const tl_dtype *wanted)
{
    return wanted && tl_dtype_kind(dtype) == TL_KIND_FLOAT ? *wanted : dtype;
}
