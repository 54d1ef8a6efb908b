/* Ctrl-C, and what a shell or batch system sends: remove what is half written, then die of the signal. */
#ifndef UMSCOPE_OS_INTERRUPT_H
#define UMSCOPE_OS_INTERRUPT_H

#include <stdbool.h>
#include <sys/types.h>

/*
 * Call once, before any other thread starts. Signals that the parent ignores (nohup) stay ignored.
 * `last_step` runs on another thread just before a signal ends the process.
 */
void interrupt_install(void (*last_step)(void));
/* Call last, with nothing half written: if this thread wrote to a closed pipe, it now dies of SIGPIPE. */
void interrupt_finish(void);

/* A tracked file or folder is removed on a signal, or by interrupt_clean_up(). So are its parents up to
 * `created`, if they are empty; that may be NULL, and is borrowed. Call it between interrupt_hold() and
 * interrupt_release(). */
void interrupt_track(const char *path, const char *created);
void interrupt_forget(const char *path);
void interrupt_clean_up(void);

/* Between these two, a signal waits: for steps that must be done together. They do not nest. */
void interrupt_hold(void);
void interrupt_release(void);

/*
 * While deferred, a signal is only remembered, so that the caller can keep what a child has written. A signal
 * that the terminal did not already send to the child is passed on to it.
 */
void interrupt_defer(bool deferred);
/* The signal remembered while deferred, or 0. */
int interrupt_received(void);
/*
 * For os/process.c: the child to pass signals to, or 0 once it has ended. A signal that ended it and reached
 * us too takes effect before this returns, so that the child's end is not taken for a failure of its own.
 */
void interrupt_watch_child(pid_t child);

#endif
