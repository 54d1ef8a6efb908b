/*
 * NVTX ranges, from when they open until the recording takes them. Thread-safe, and usable before CUDA
 * starts.
 */
#ifndef UMSCOPE_COLLECT_RECORDER_RANGES_H
#define UMSCOPE_COLLECT_RECORDER_RANGES_H

#include <stdint.h>

struct nvtx_range {
    struct nvtx_range *next;
    const void *domain;
    uint64_t id;         /* of a pushed range, its depth */
    uint64_t start, end; /* from clock_now() */
    uint32_t thread;
    char label[];
};

/* Each thread has a stack for each domain. Both return the depth from 0, or -1, as NVTX does. */
int range_push(const void *domain, const char *label);
int range_pop(const void *domain);

/* Such a range may end on another thread. An id that is not open is ignored. */
uint64_t range_start(const char *label);
void range_end(uint64_t id);

/*
 * The ranges that have ended since the last call, in that order; free() each. Adds those that were lost to
 * `dropped`.
 */
struct nvtx_range *ranges_take(uint64_t *dropped);
uint64_t ranges_still_open(void);

/* One copy of each string, which lives as long as the process; NULL if memory runs out. */
const char *ranges_intern(const char *text);

#endif
