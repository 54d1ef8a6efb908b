#ifndef UMSCOPE_OS_THREADS_H
#define UMSCOPE_OS_THREADS_H

#include <stddef.h>
#include <stdint.h>

/* The CPUs that this process may use, which under a batch system is fewer than the machine has. */
unsigned cpus_available(void);
/* RAM, or the address-space limit if that is lower. */
int64_t memory_available(void);
/*
 * Under an address-space limit, stops glibc from reserving 64 MiB for each thread. Call it before any starts.
 */
void threads_spare_address_space(void);
/* For many jobs that each keep a little of what they allocate. glibc would merge the gaps late, out of the
 * cache. */
void threads_expect_small_survivors(void);

/*
 * Calls `job` once for each index below `count`, handing them out in ascending order to at most `threads`
 * threads, the caller's among them, and waits for all. If threads cannot be had, the caller does the work.
 */
void parallel_for(size_t count, unsigned threads, void (*job)(void *context, size_t index), void *context);

#endif
