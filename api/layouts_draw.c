/* POST /v1/layouts/draw: which index lies at which address. */
#include "api/drawing.h"
#include "api/fields.h"
#include "api/layouts.h"
#include "api/reply.h"
#include "api/routes.h"

#include <inttypes.h>

enum { MOST_ADDRESSES = 4096, BRIEF_CELLS = 128 };

static bool require_finite(tl_context *cx, const tl_layout *layout)
{
    tl_texts symbols = tl_layout_symbols(cx, layout);
    if (symbols.count > 0)
        return tl_fail(cx, TL_UNBOUND_SYMBOL,
                       "%.256s has no value, and a drawing needs one; add it to \"bindings\"",
                       symbols.items[0]);
    if (tl_layout_unbounded_axis(layout) >= 0)
        return tl_fail(cx, TL_TOO_LARGE, "a drawing cannot show all of \"inf\"; slice that axis");
    return tl_ok(cx) && layout_require_concrete(cx, layout);
}

static bool measure(tl_context *cx, const tl_layout *layout, address_map *map)
{
    tl_size lowest = tl_int(0), highest = tl_int(-1);
    bool has_elements = tl_layout_bounds(cx, layout, &lowest, &highest);
    *map = (address_map){.layout = layout,
                         .count = store_layout_count(layout),
                         .lowest = lowest.constant,
                         .extent = has_elements ? highest.constant - lowest.constant + 1 : 0};
    return (map->count <= MOST_ADDRESSES && map->extent <= MOST_ADDRESSES) ||
           tl_fail(cx, TL_TOO_LARGE,
                   "the layout has %" PRId64 " elements across %" PRId64 " addresses, and a "
                   "drawing shows at most %d of each; slice it",
                   map->count, map->extent, MOST_ADDRESSES);
}

bool handle_draw(api_request *request)
{
    tl_context *cx = request->cx;
    tl_layout layout;
    address_map map;
    if (!layouts_read_view(cx, request->document.root, VIEW_FIELDS, &layout) ||
        !require_finite(cx, &layout) || !measure(cx, &layout, &map) ||
        (map.count + map.extent > BRIEF_CELLS && !store_txn_require_patience(&request->txn)))
        return false;
    map.tenants = (void *)store_txn_scratch(&request->txn, (size_t)map.extent * sizeof(tenants));
    if (!map.tenants)
        return false;
    reply_start(request, 200, "image/svg+xml");
    drawing_write(&request->out, &map);
    return true;
}
