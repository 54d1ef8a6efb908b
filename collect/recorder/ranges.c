#include "collect/recorder/ranges.h"

#include "collect/recorder/clock.h"

#include <pthread.h>
#include <search.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Nothing takes them from a process that never starts CUDA. */
enum {
    MOST_WAITING = 1 << 20
};

static _Thread_local struct nvtx_range *stack;
static _Thread_local uint32_t this_thread;
static _Atomic uint64_t open_count;
static _Atomic uint64_t lost_count;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the rest */
static struct nvtx_range *ended;
static struct nvtx_range **ended_tail = &ended;
static size_t ended_count;
static void *started; /* a tsearch tree by id */
static uint64_t last_id;
static void *strings; /* a tsearch tree */

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void release_lock(void)
{
    pthread_mutex_unlock(&lock);
}

/*
 * Ranges that ended in the parent are the parent's to write, and those it left open are not the child's to
 * miss.
 */
static void restart_in_child(void)
{
    uint64_t ignored = 0;
    release_lock();
    for (struct nvtx_range *range = ranges_take(&ignored), *next; range; range = next) {
        next = range->next;
        free(range);
    }
    for (struct nvtx_range *next; stack; stack = next) {
        next = stack->next;
        free(stack);
    }
    tdestroy(started, free);
    started = NULL;
    open_count = 0;
    this_thread = 0;
}

__attribute__((constructor)) static void prepare_for_forks(void)
{
    pthread_atfork(take_lock, release_lock, restart_in_child);
}

static struct nvtx_range *open_range(const void *domain, const char *label)
{
    size_t size = label ? strlen(label) + 1 : 1;
    struct nvtx_range *range = calloc(1, sizeof *range + size);
    if (!range) {
        lost_count++;
        return NULL;
    }
    if (!this_thread)
        this_thread = (uint32_t)syscall(SYS_gettid);
    memcpy(range->label, label ? label : "", size);
    range->domain = domain;
    range->thread = this_thread;
    open_count++;
    range->start = clock_now();
    return range;
}

static void finish_range(struct nvtx_range *range, uint64_t end)
{
    range->end = end;
    range->next = NULL;
    open_count--;
    take_lock();
    if (ended_count < MOST_WAITING) {
        *ended_tail = range;
        ended_tail = &range->next;
        ended_count++;
    } else {
        lost_count++;
        free(range);
    }
    release_lock();
}

int range_push(const void *domain, const char *label)
{
    struct nvtx_range *range = open_range(domain, label);
    if (!range)
        return -1;
    const struct nvtx_range *outer = stack;
    while (outer && outer->domain != domain)
        outer = outer->next;
    range->id = outer ? outer->id + 1 : 0;
    range->next = stack;
    stack = range;
    return (int)range->id;
}

int range_pop(const void *domain)
{
    uint64_t end = clock_now();
    struct nvtx_range **link = &stack;
    while (*link && (*link)->domain != domain)
        link = &(*link)->next;
    struct nvtx_range *range = *link;
    if (!range)
        return -1;
    int depth = (int)range->id;
    *link = range->next;
    finish_range(range, end);
    return depth;
}

static int compare_ids(const void *left, const void *right)
{
    const struct nvtx_range *a = left;
    const struct nvtx_range *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

uint64_t range_start(const char *label)
{
    struct nvtx_range *range = open_range(NULL, label);
    if (!range)
        return 0;
    take_lock();
    uint64_t id = range->id = ++last_id;
    if (!tsearch(range, &started, compare_ids))
        free(range);
    release_lock();
    return id;
}

void range_end(uint64_t id)
{
    uint64_t end = clock_now();
    take_lock();
    struct nvtx_range **node =
        (struct nvtx_range **)tfind(&(struct nvtx_range){.id = id}, &started, compare_ids);
    struct nvtx_range *range = node ? *node : NULL;
    if (range)
        tdelete(range, &started, compare_ids);
    release_lock();
    if (range)
        finish_range(range, end);
}

struct nvtx_range *ranges_take(uint64_t *dropped)
{
    take_lock();
    struct nvtx_range *taken = ended;
    ended = NULL;
    ended_tail = &ended;
    ended_count = 0;
    release_lock();
    *dropped += atomic_exchange(&lost_count, 0);
    return taken;
}

uint64_t ranges_still_open(void)
{
    return open_count;
}

static int compare_strings(const void *left, const void *right)
{
    return strcmp(left, right);
}

const char *ranges_intern(const char *text)
{
    char *copy = strdup(text ? text : "");
    take_lock();
    char **node = copy ? (char **)tsearch(copy, &strings, compare_strings) : NULL;
    const char *kept = node ? *node : NULL;
    release_lock();
    if (kept != copy)
        free(copy);
    return kept;
}
