#ifndef STORE_THREAD_H
#define STORE_THREAD_H

#include <tensorlayout.h>

#include <pthread.h>
#include <string.h>

/* The name shows in top and in debuggers. */
static inline bool store_thread_start(tl_context *cx, pthread_t *thread, const char *name,
                                      void *(*run)(void *), void *argument)
{
    int error = pthread_create(thread, NULL, run, argument);
    if (error)
        return tl_fail(cx, TL_OUT_OF_MEMORY, "cannot start a thread: %s", strerror(error));
    pthread_setname_np(*thread, name);
    return true;
}

#endif
