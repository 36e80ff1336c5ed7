#include "daemon/log.h"

#include "lib/store/clock.h"
#include "lib/store/scope.h"
#include "lib/store/thread.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { BATCH_SIZE = 256 << 10, STAMP_SIZE = 32 };

struct logger {
    pthread_t writer;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    bool is_closing;
    uint64_t dropped;
    int filling; /* the batch that takes new lines while the other is being written */
    size_t length;
    char batches[2][BATCH_SIZE];
};

/* Returns 0 once the log is closing and has nothing left. */
static size_t take_batch(logger *self, const char **batch)
{
    LOCK_FOR_SCOPE(&self->mutex);
    while (self->length == 0 && !self->is_closing)
        pthread_cond_wait(&self->changed, &self->mutex);
    size_t length = self->length;
    *batch = self->batches[self->filling];
    self->filling = !self->filling;
    self->length = 0;
    return length;
}

static void write_batch(const char *batch, size_t length)
{
    for (ssize_t written; length && (written = write(STDERR_FILENO, batch, length)) > 0;) {
        batch += written;
        length -= (size_t)written;
    }
}

static void *write_batches(void *self)
{
    for (;;) {
        const char *batch;
        size_t length = take_batch(self, &batch);
        if (length == 0)
            return NULL;
        write_batch(batch, length);
    }
}

logger *log_open(tl_context *cx)
{
    logger *self = store_calloc(cx, 1, sizeof *self);
    if (!self)
        return NULL;
    pthread_mutex_init(&self->mutex, NULL);
    pthread_cond_init(&self->changed, NULL);
    if (store_thread_start(cx, &self->writer, "log", write_batches, self))
        return self;
    free(self);
    return NULL;
}

void log_close(logger *self)
{
    if (!self)
        return;
    pthread_mutex_lock(&self->mutex);
    self->is_closing = true;
    pthread_cond_signal(&self->changed);
    pthread_mutex_unlock(&self->mutex);
    struct timespec deadline = store_deadline(STORE_SECOND);
    if (pthread_timedjoin_np(self->writer, NULL, &deadline) == 0)
        free(self);
    else /* it is stuck in a write, and ends with the process */
        pthread_detach(self->writer);
}

void log_begin(text *line, const char *level, const char *event)
{
    struct timespec now = store_deadline(0);
    struct tm parts;
    char stamp[STAMP_SIZE];
    size_t length = strftime(stamp, sizeof stamp, "%FT%T", gmtime_r(&now.tv_sec, &parts));
    snprintf(stamp + length, sizeof stamp - length, ".%03dZ", (int)(now.tv_nsec / 1000000));
    *line = (text){0};
    write_open(line, NULL, '{');
    write_word(line, "time", stamp);
    write_word(line, "level", level);
    write_word(line, "event", event);
}

static void enqueue(logger *self, const text *line)
{
    LOCK_FOR_SCOPE(&self->mutex);
    if (line->failure || line->length > BATCH_SIZE - self->length) {
        self->dropped++;
        return;
    }
    memcpy(self->batches[self->filling] + self->length, line->bytes, line->length);
    self->length += line->length;
    pthread_cond_signal(&self->changed);
}

void log_end(logger *self, text *line)
{
    text_put(line, "}\n");
    enqueue(self, line);
    text_free(line);
}

uint64_t log_count_dropped(logger *self)
{
    LOCK_FOR_SCOPE(&self->mutex);
    return self->dropped;
}
