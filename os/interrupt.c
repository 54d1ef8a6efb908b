#include "os/interrupt.h"

#include "os/files.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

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

/* A thread rather than a handler, since removing a folder is not async-signal-safe. */
static void *await_signals(void *unused)
{
    for (;;) {
        siginfo_t signal_info;
        int number = sigwaitinfo(&handled, &signal_info);
        if (number < 0)
            continue;
        received = number;
        pid_t child = watched_child;
        if (child && signal_info.si_code != SI_KERNEL)
            kill(child, number);
        if (deferring)
            continue;
        pthread_mutex_lock(&lock); /* never released: nothing may be published from here on */
        remove_tracked();
        farewell();
        pthread_sigmask(SIG_UNBLOCK, &handled, NULL);
        raise(number);
        return unused;
    }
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
    pthread_t thread;
    if (pthread_create(&thread, NULL, await_signals, NULL) == 0)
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
}
