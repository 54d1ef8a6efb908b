#include "os/threads.h"

#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <unistd.h>

/* Small stacks keep many threads within an address-space limit. */
enum {
    MOST_THREADS = 256,
    STACK_BYTES = 1 << 20
};

struct work {
    size_t count;
    atomic_size_t next;
    void (*job)(void *context, size_t index);
    void *context;
};

unsigned cpus_available(void)
{
    cpu_set_t cpus;
    long count =
        sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (unsigned)count : 1;
}

int64_t memory_available(void)
{
    int64_t bytes = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur < (rlim_t)bytes)
        return (int64_t)limit.rlim_cur;
    return bytes;
}

void threads_spare_address_space(void)
{
#ifdef M_ARENA_MAX
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        mallopt(M_ARENA_MAX, 1);
#endif
}

void threads_expect_small_survivors(void)
{
#ifdef M_MXFAST
    mallopt(M_MXFAST, 0);
#endif
}

static void *take_jobs(void *argument)
{
    struct work *work = argument;
    for (size_t index; (index = atomic_fetch_add(&work->next, 1)) < work->count;)
        work->job(work->context, index);
    return NULL;
}

void parallel_for(size_t count, unsigned threads, void (*job)(void *context, size_t index), void *context)
{
    struct work work = {.count = count, .job = job, .context = context};
    pthread_t others[MOST_THREADS];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    size_t started = 0;
    while (started + 1 < threads && started + 1 < count && started < MOST_THREADS &&
           pthread_create(&others[started], &attributes, take_jobs, &work) == 0)
        started++;
    pthread_attr_destroy(&attributes);
    take_jobs(&work);
    for (size_t i = 0; i < started; i++)
        pthread_join(others[i], NULL);
}
