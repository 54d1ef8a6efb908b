/* Child processes, always from an argument vector and never through a shell. */
#ifndef UMSCOPE_OS_PROCESS_H
#define UMSCOPE_OS_PROCESS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum {
    STATUS_SIGNALLED = 128 /* plus the signal's number, as a shell reports it */
};

struct process {
    const char *const *arguments;   /* ends in NULL; the first is looked up on PATH */
    const char *const *environment; /* NAME=VALUE entries to add or replace, ending in NULL; or NULL */
    const char *folder;             /* to run in, or NULL */
    bool capture;                   /* collect its output and give it no input; otherwise it shares ours */
    FILE *answer; /* with `capture`: a file that takes all of its standard output; or NULL */
    /*
     * With `capture`: after `timeout_ns` (0: never) or a deferred interrupt, it and all that it started get
     * SIGTERM, and SIGKILL two seconds later. No other thread may be running a child.
     */
    bool stoppable;
    int64_t timeout_ns;
};

struct process_result {
    int status;   /* as a shell reports it */
    int signal;   /* 0 if it exited */
    bool stopped; /* by us */
    char *output; /* captured stdout and stderr together; past 1 MiB, the middle is left out. Free it */
};

/*
 * Waits for the child, but not for what it leaves running. The result is an errno value if it could not be
 * started: ENOENT if it is not installed.
 */
int process_run(const struct process *process, struct process_result *result);

/* The full path of a program on PATH, or NULL. */
char *program_find(const char *name);
/* This executable, or NULL. */
char *program_self(void);
/* A file or folder that ships with umscope: beside the executable, or in ../lib/umscope from it. Or NULL. */
char *program_companion(const char *name);

#endif
