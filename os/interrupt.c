#include "os/interrupt.h"

#include "os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

struct tracked {
    struct tracked *next;
    const char *created;
    char path[];
};

/* Signals belong to the process, so this state does too. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct tracked *tracked_paths;
static sigset_t handled;
static void (*farewell)(void);
static atomic_bool deferring;
static atomic_int received;
static _Atomic pid_t watched_child;

static void remove_tracked(void)
{
    enum {
        ATTEMPTS = 8
    }; /* another thread may still be adding files to a tracked folder */
    for (const struct tracked *item = tracked_paths; item; item = item->next) {
        for (int i = 0; i < ATTEMPTS && path_exists(item->path); i++)
            path_remove(item->path);
        char *parent = item->created ? path_folder(item->path) : NULL;
        if (parent && path_exists(item->created))
            folders_prune(parent, item->created);
        free(parent);
    }
}

/* Acts on a signal that has come. If another thread is doing so, it waits for that. */
static void take_signal(void)
{
    static pthread_mutex_t taking = PTHREAD_MUTEX_INITIALIZER;
    siginfo_t signal_info;
    pthread_mutex_lock(&taking);
    int number = sigtimedwait(&handled, &signal_info, &(struct timespec){0});
    pid_t child = watched_child;
    if (number > 0)
        received = number;
    if (number > 0 && child && signal_info.si_code != SI_KERNEL)
        kill(child, number);
    if (number > 0 && !deferring) {
        pthread_mutex_lock(&lock); /* never released: nothing may be published from here on */
        remove_tracked();
        farewell();
        pthread_sigmask(SIG_UNBLOCK, &handled, NULL);
        raise(number);
    }
    pthread_mutex_unlock(&taking);
}

/* A thread rather than a handler, since removing a folder is not async-signal-safe. */
static void *await_signals(void *arrivals)
{
    while (poll(arrivals, 1, -1) >= 0 || errno == EINTR)
        take_signal();
    return NULL;
}

void interrupt_install(void (*last_step)(void))
{
    farewell = last_step;
    static const int SIGNALS[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU};
    sigemptyset(&handled);
    for (size_t i = 0; i < sizeof SIGNALS / sizeof *SIGNALS; i++) {
        struct sigaction inherited;
        if (sigaction(SIGNALS[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
            sigaddset(&handled, SIGNALS[i]);
    }
    /* These two go to the thread that writes, out of await_signals()'s reach. Blocked, they fail the write.
     */
    sigset_t blocked = handled;
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
    /* It must not take the place of a standard stream that is closed. */
    static struct pollfd arrivals = {.events = POLLIN};
    int lowest = signalfd(-1, &handled, 0);
    arrivals.fd = fcntl(lowest, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(lowest);
    pthread_t thread;
    if (arrivals.fd >= 0 && pthread_create(&thread, NULL, await_signals, &arrivals) == 0)
        pthread_detach(thread);
    else
        pthread_sigmask(SIG_UNBLOCK, &handled, NULL);
}

void interrupt_finish(void)
{
    sigset_t broken_pipe;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_UNBLOCK, &broken_pipe, NULL);
}

void interrupt_track(const char *path, const char *created)
{
    size_t size = strlen(path) + 1;
    struct tracked *item = malloc(sizeof *item + size);
    if (!item)
        return;
    memcpy(item->path, path, size);
    item->created = created;
    item->next = tracked_paths;
    tracked_paths = item;
}

void interrupt_forget(const char *path)
{
    pthread_mutex_lock(&lock);
    struct tracked **link = &tracked_paths;
    while (*link && strcmp((*link)->path, path) != 0)
        link = &(*link)->next;
    struct tracked *item = *link;
    if (item)
        *link = item->next;
    pthread_mutex_unlock(&lock);
    free(item);
}

void interrupt_clean_up(void)
{
    pthread_mutex_lock(&lock);
    remove_tracked();
    pthread_mutex_unlock(&lock);
}

void interrupt_hold(void)
{
    pthread_mutex_lock(&lock);
}

void interrupt_release(void)
{
    pthread_mutex_unlock(&lock);
}

void interrupt_defer(bool deferred)
{
    deferring = deferred;
}

int interrupt_received(void)
{
    return received;
}

void interrupt_watch_child(pid_t child)
{
    watched_child = child;
    if (!child)
        take_signal();
}
