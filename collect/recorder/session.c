#include "collect/recorder/session.h"

#include "collect/recorder/clock.h"
#include "collect/recorder/environment.h"
#include "collect/recorder/recording.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    FLUSH_PERIOD_NS = NS_PER_SECOND / 10,
    BUFFER_BYTES = 1 << 20,
    MOST_SPARE = 32
};

/*
 * The buffers that CUPTI fills. It asks for them on the program's threads, so they are reused, and cleared
 * when they come back: fresh memory would cost the program a page fault every few launches.
 */
static pthread_mutex_t spare_lock = PTHREAD_MUTEX_INITIALIZER;
static uint8_t *spare[MOST_SPARE];
static size_t spare_count;

/* All zero; NULL if memory runs out. */
static uint8_t *buffer_get(void)
{
    pthread_mutex_lock(&spare_lock);
    uint8_t *buffer = spare_count ? spare[--spare_count] : NULL;
    pthread_mutex_unlock(&spare_lock);
    return buffer ? buffer : calloc(1, BUFFER_BYTES);
}

static void buffer_put_back(uint8_t *buffer)
{
    if (!buffer)
        return;
    memset(buffer, 0, BUFFER_BYTES);
    pthread_mutex_lock(&spare_lock);
    if (spare_count < MOST_SPARE) {
        spare[spare_count++] = buffer;
        buffer = NULL;
    }
    pthread_mutex_unlock(&spare_lock);
    free(buffer);
}

/* CUPTI's callbacks carry no context, so this has to be global. */
static struct {
    _Atomic pid_t owner; /* a forked child inherits all of this, and must leave its parent's file alone */
    sem_t stop_flusher;
    bool has_flusher;
    pthread_t flusher;
    pthread_mutex_t lock; /* guards the rest */
    bool is_open;
    bool is_broken;
    struct recording recording;
} session = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Takes the lock if this process has an open file. */
static bool enter(void)
{
    if (session.owner != getpid())
        return false;
    pthread_mutex_lock(&session.lock);
    if (session.is_open)
        return true;
    pthread_mutex_unlock(&session.lock);
    return false;
}

static void leave(void)
{
    recording_flush(&session.recording);
    pthread_mutex_unlock(&session.lock);
}

/* With no buffer, CUPTI counts the records as dropped. */
static void CUPTIAPI lend_buffer(uint8_t **buffer, size_t *size, size_t *record_limit)
{
    *buffer = buffer_get();
    *size = *buffer ? BUFFER_BYTES : 0;
    *record_limit = 0;
}

static const char *result_name(CUptiResult result)
{
    const char *name = NULL;
    return cuptiGetResultString(result, &name) == CUPTI_SUCCESS && name ? name : "an unknown CUPTI error";
}

static size_t take_dropped_count(CUcontext context, uint32_t stream)
{
    size_t dropped = 0;
    return cuptiActivityGetNumDroppedRecords(context, stream, &dropped) == CUPTI_SUCCESS ? dropped : 0;
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t used)
{
    size_t dropped = take_dropped_count(context, stream);
    CUptiResult result = CUPTI_ERROR_MAX_LIMIT_REACHED;
    (void)size;
    if (enter()) {
        CUpti_Activity *record = NULL;
        while (used && (result = cuptiActivityGetNextRecord(buffer, used, &record)) == CUPTI_SUCCESS)
            recording_add(&session.recording, record);
        session.recording.dropped += dropped;
        leave();
    }
    /* INVALID_KIND stands for a record that was still being written when the program exited. */
    if (result != CUPTI_ERROR_MAX_LIMIT_REACHED)
        session_warn(result, "the rest of a buffer could not be read", result != CUPTI_ERROR_INVALID_KIND);
    buffer_put_back(buffer);
}

/* CUPTI's own periodic flush hands over full buffers only, so a crash would lose all of a small run. */
static void *flush_periodically(void *unused)
{
    for (;;) {
        struct timespec deadline;
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_nsec += FLUSH_PERIOD_NS;
        deadline.tv_sec += deadline.tv_nsec / NS_PER_SECOND;
        deadline.tv_nsec %= NS_PER_SECOND;
        if (sem_timedwait(&session.stop_flusher, &deadline) == 0)
            return unused;
        cuptiActivityFlushAll(0);
        if (enter())
            leave(); /* which writes the ranges, even when CUPTI had nothing */
    }
}

static void start_flusher(void)
{
    /* The thread inherits a full mask, so that the program's signals go to the program's threads. */
    sigset_t all;
    sigset_t previous;
    sem_init(&session.stop_flusher, 0, 0);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    session.has_flusher = pthread_create(&session.flusher, NULL, flush_periodically, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
}

static void close_at_exit(void)
{
    if (session.owner != getpid() || !session.is_open)
        return;
    if (session.has_flusher) {
        sem_post(&session.stop_flusher);
        pthread_join(session.flusher, NULL);
        CUptiResult result = cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
        if (result != CUPTI_SUCCESS)
            session_warn(result, "the last records could not be fetched", true);
    }
    size_t dropped = take_dropped_count(NULL, 0);
    if (!enter())
        return;
    struct recording_writer *writer = &session.recording.writer;
    session.recording.dropped += dropped;
    recording_end(&session.recording, !session.is_broken);
    session.is_open = false;
    if (writer->failure)
        fprintf(stderr, "umscope recorder: the recording is incomplete: %s\n", strerror(writer->failure));
    pthread_mutex_unlock(&session.lock);
}

bool session_open(void)
{
    pid_t nobody = 0;
    if (!atomic_compare_exchange_strong(&session.owner, &nobody, getpid()))
        return false;
    const char *folder = getenv(RECORDER_FOLDER_VARIABLE);
    if (!folder)
        folder = ".";
    session.is_open = writer_open(&session.recording.writer, folder);
    if (!session.is_open) {
        fprintf(stderr, "umscope recorder: cannot write in %s: %s\n", folder, strerror(errno));
        return false;
    }
    recording_begin(&session.recording);
    recording_flush(&session.recording);
    atexit(close_at_exit);
    return true;
}

CUptiResult session_listen(void)
{
    uint8_t zeroed = 1;
    size_t size = sizeof zeroed;
    cuptiActivitySetAttribute(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, &size, &zeroed);
    CUptiResult result = cuptiActivityRegisterCallbacks(lend_buffer, take_buffer);
    if (result != CUPTI_SUCCESS)
        return result;
    start_flusher();
    return session.has_flusher ? CUPTI_SUCCESS : CUPTI_ERROR_OUT_OF_MEMORY;
}

void session_declare(const char *words, CUptiResult result)
{
    if (!enter())
        return;
    if (result == CUPTI_SUCCESS)
        writer_key(&session.recording.writer, "recorded: %s", words);
    else
        writer_key(&session.recording.writer, "not recorded: %s: %s", words, result_name(result));
    leave();
}

void session_warn(CUptiResult result, const char *message, bool fatal)
{
    if (!enter())
        return;
    writer_key(&session.recording.writer, "warning: %s: %s", message ? message : "CUPTI reported",
               result_name(result));
    session.is_broken |= fatal;
    leave();
}
