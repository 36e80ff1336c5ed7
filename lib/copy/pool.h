/* Threads that help whoever has tasks. Callers work too, so none waits for another's job. */
#ifndef LIB_COPY_POOL_H
#define LIB_COPY_POOL_H

#include <tensorlayout/context.h>

struct pool;

typedef void pool_task(const void *argument, int64_t index, int64_t count);

struct pool *pool_new(tl_context *cx, int helpers);
void pool_free(struct pool *pool);

/* Returns when the task has run for every index below `count`. It never allocates. */
void pool_run(struct pool *pool, pool_task *task, const void *argument, int64_t count);

#endif
