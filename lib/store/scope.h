/* A lock that ends with its scope. */
#ifndef STORE_SCOPE_H
#define STORE_SCOPE_H

#include <pthread.h>

static inline pthread_mutex_t *scope_lock(pthread_mutex_t *mutex)
{
    pthread_mutex_lock(mutex);
    return mutex;
}

static inline void scope_unlock(pthread_mutex_t **mutex)
{
    pthread_mutex_unlock(*mutex);
}

typedef pthread_mutex_t *held_mutex;

#define LOCK_FOR_SCOPE(mutex) \
    __attribute__((cleanup(scope_unlock), unused)) held_mutex held_ = scope_lock(mutex)

#endif
