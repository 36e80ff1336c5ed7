/* One page of a listing, as the query's prefix, after and limit describe it. */
#ifndef API_PAGE_H
#define API_PAGE_H

#include "api/request.h"

typedef struct page {
    api_request *request;
    const char *prefix, *after;
    int64_t room;
    size_t skipped;
    bool has_more;
    char last_name[STORE_LONGEST_NAME + 1];
} page;

/* Starts the reply, whose list has this key. */
bool page_start(page *self, api_request *request, const char *key);

/* Passes over an item. Returns whether to go on. */
bool page_skip_item(page *self);

/* Opens an item's object and returns where its members go, or NULL if the page is full. */
text *page_open_item(page *self, const char *name);

bool page_finish(const page *self);

#endif
