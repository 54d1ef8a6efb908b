/*
 * The program's allocations, first launches, hints and names for memory, from when it makes them until the
 * recording takes them. Thread-safe. Nothing here calls CUDA, which CUPTI forbids inside a callback.
 */
#ifndef UMSCOPE_COLLECT_RECORDER_CALLS_H
#define UMSCOPE_COLLECT_RECORDER_CALLS_H

#include "trace/code.h"

#include <cupti.h>

struct noted_call {
    struct noted_call *next;
    const char *kind;    /* as the recording spells it */
    uint64_t start, end; /* from clock_now() */
    uint64_t address, bytes;
    int location, advice;
    uint32_t thread;
    const char *name; /* lives as long as the process; or NULL */
    size_t depth;
    void *returns[]; /* the stack's return addresses, innermost first */
};

/* Asks for the callbacks that calls_answer() takes. */
CUptiResult calls_subscribe(CUpti_SubscriberHandle subscriber);
void calls_answer(CUpti_CallbackId id, const CUpti_CallbackData *call);
/* `bytes` is 0 for a whole allocation. */
void calls_name_memory(const void *address, size_t bytes, const char *name);

/* Those since the last time, in order; free() each. */
struct noted_call *calls_take(void);

#endif
