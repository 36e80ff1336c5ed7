#include "lib/copy/gpu/driver.h"

#include <dlfcn.h>
#include <string.h>

bool gpu_load(tl_context *cx, const char *library, const struct gpu_symbol *symbols, void *table)
{
    /* Drivers start threads of their own, so one that is loaded has to stay. */
    void *handle = dlopen(library, RTLD_NOW | RTLD_NODELETE);
    if (!handle)
        return tl_fail(cx, TL_NOT_FOUND, "%s", dlerror());
    for (; symbols->name; symbols++) {
        void *address = dlsym(handle, symbols->name);
        if (!address)
            break;
        memcpy((char *)table + symbols->offset, &address, sizeof address);
    }
    dlclose(handle);
    return !symbols->name ||
           tl_fail(cx, TL_UNSUPPORTED, "%s is too old: it lacks %s", library, symbols->name);
}

bool gpu_load_if_present(tl_context *cx, const char *library, const struct gpu_symbol *symbols,
                         void *table)
{
    bool loaded = gpu_load(cx, library, symbols, table);
    if (cx->status == TL_NOT_FOUND)
        tl_recover(cx);
    return loaded;
}
