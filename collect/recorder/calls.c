#include "collect/recorder/calls.h"

#include "collect/recorder/clock.h"
#include "collect/recorder/macros.h"
#include "collect/recorder/ranges.h"

#include <execinfo.h>
#include <pthread.h>
#include <search.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define CALL(name) CUPTI_DRIVER_TRACE_CBID_##name

enum {
    SEEN_SLOTS = 4096
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the next three */
static struct noted_call *waiting;
static struct noted_call **waiting_tail = &waiting;
static void *launched; /* a tsearch tree of interned names */

static _Atomic size_t noted_count;
static _Atomic(const char *) seen_symbols[SEEN_SLOTS];

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void release_lock(void)
{
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void prepare_for_forks(void)
{
    pthread_atfork(take_lock, release_lock, release_lock);
}

/* One more than readers keep is written, so that they know that the rest are missing. */
static void note(struct noted_call call, bool with_stack)
{
    void *returns[CODE_CHAIN_DEPTH];
    if (noted_count++ > CODE_ACTION_LIMIT)
        return;
    call.end = clock_now();
    call.start = call.start && call.start < call.end ? call.start : call.end;
    call.thread = (uint32_t)syscall(SYS_gettid);
    call.depth = with_stack ? (size_t)backtrace(returns, COUNT_OF(returns)) : 0;
    struct noted_call *noted = malloc(sizeof call + call.depth * sizeof *returns);
    if (!noted)
        return;
    *noted = call;
    memcpy((void *)noted->returns, (const void *)returns, call.depth * sizeof *returns);
    take_lock();
    *waiting_tail = noted;
    waiting_tail = &noted->next;
    release_lock();
}

struct noted_call *calls_take(void)
{
    take_lock();
    struct noted_call *taken = waiting;
    waiting = NULL;
    waiting_tail = &waiting;
    release_lock();
    return taken;
}

void calls_name_memory(const void *address, size_t bytes, const char *name)
{
    if (name && *name && noted_count <= CODE_ACTION_LIMIT)
        note(
            (struct noted_call){
                .kind = "name", .address = (uintptr_t)address, .bytes = bytes, .name = ranges_intern(name)},
            false);
}

static void note_memory(const CUpti_CallbackData *call, struct noted_call memory)
{
    memory.start = *call->correlationData;
    note(memory, true);
}

/* The parameters of these calls all begin with where to put the address, and then the size. */
static void allocated(const CUpti_CallbackData *call)
{
    const cuMemAlloc_v2_params *given = call->functionParams;
    note_memory(call,
                (struct noted_call){.kind = "allocate", .address = *given->dptr, .bytes = given->bytesize});
}

static void allocated_rows(const CUpti_CallbackData *call)
{
    const cuMemAllocPitch_v2_params *given = call->functionParams;
    note_memory(call, (struct noted_call){.kind = "allocate",
                                          .address = *given->dptr,
                                          .bytes = *given->pPitch * given->Height});
}

static void registered(const CUpti_CallbackData *call)
{
    const cuMemHostRegister_v2_params *given = call->functionParams;
    note_memory(call, (struct noted_call){
                          .kind = "allocate", .address = (uintptr_t)given->p, .bytes = given->bytesize});
}

static void hinted(const CUpti_CallbackData *call, CUdeviceptr address, size_t bytes, int location,
                   int advice)
{
    bool has_location = advice != CU_MEM_ADVISE_SET_READ_MOSTLY &&
                        advice != CU_MEM_ADVISE_UNSET_READ_MOSTLY &&
                        advice != CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION;
    note_memory(call, (struct noted_call){.kind = advice ? "advise" : "prefetch",
                                          .address = address,
                                          .bytes = bytes,
                                          .location = has_location ? location : LOCATION_NONE,
                                          .advice = advice});
}

static void prefetched(const CUpti_CallbackData *call)
{
    const cuMemPrefetchAsync_params *given = call->functionParams;
    hinted(call, given->devPtr, given->count, given->dstDevice, 0);
}

/* cuMemAdvise's, which CUDA 13 no longer declares under that name. */
struct advice_for_device {
    CUdeviceptr address;
    size_t bytes;
    CUmem_advise advice;
    CUdevice device;
};

static void advised(const CUpti_CallbackData *call)
{
    const struct advice_for_device *given = call->functionParams;
    hinted(call, given->address, given->bytes, given->device, given->advice);
}

#if CUDA_VERSION >= 12020
static int location_of(CUmemLocation location)
{
    return location.type == CU_MEM_LOCATION_TYPE_DEVICE ? location.id : LOCATION_CPU;
}

static void prefetched_to_location(const CUpti_CallbackData *call)
{
    const cuMemPrefetchAsync_v2_params *given = call->functionParams;
    hinted(call, given->devPtr, given->count, location_of(given->location), 0);
}

static void advised_of_location(const CUpti_CallbackData *call)
{
    const cuMemAdvise_v2_params *given = call->functionParams;
    hinted(call, given->devPtr, given->count, location_of(given->location), given->advice);
}
#endif

#if CUDA_VERSION >= 13000
/* Each location holds from its index up to the next one's. */
static void prefetched_batch(const CUpti_CallbackData *call)
{
    const cuMemPrefetchBatchAsync_params *given = call->functionParams;
    for (size_t i = 0, place = 0; i < given->count; i++) {
        while (place + 1 < given->numPrefetchLocs && given->prefetchLocIdxs[place + 1] <= i)
            place++;
        hinted(call, given->dptrs[i], given->sizes[i], location_of(given->prefetchLocs[place]), 0);
    }
}

static void discarded_batch(const CUpti_CallbackData *call)
{
    const cuMemDiscardBatchAsync_params *given = call->functionParams;
    for (size_t i = 0; i < given->count; i++)
        note_memory(call, (struct noted_call){
                              .kind = "discard", .address = given->dptrs[i], .bytes = given->sizes[i]});
}

static void discarded_and_prefetched_batch(const CUpti_CallbackData *call)
{
    discarded_batch(call);
    prefetched_batch(call);
}
#endif

static int compare_pointers(const void *left, const void *right)
{
    return ((uintptr_t)left > (uintptr_t)right) - ((uintptr_t)left < (uintptr_t)right);
}

/* A later launch costs one look at a table, for CUPTI gives the same pointer to a kernel's name each time. */
static void launched_kernel(const CUpti_CallbackData *call)
{
    const char *symbol = call->symbolName;
    _Atomic(const char *) *seen = &seen_symbols[(uintptr_t)symbol / sizeof(void *) % (SEEN_SLOTS - 1)];
    if (!symbol || atomic_load_explicit(seen, memory_order_relaxed) == symbol)
        return;
    atomic_store_explicit(seen, symbol, memory_order_relaxed);
    const char *name = ranges_intern(symbol);
    take_lock();
    bool is_first =
        name && !tfind(name, &launched, compare_pointers) && tsearch(name, &launched, compare_pointers);
    release_lock();
    if (is_first)
        note((struct noted_call){.kind = "launch", .name = name}, true);
}

/* Pasted here and not in CALL, or cuda.h's macros would first turn the name into its newest version's. */
#define BOTH_STREAMS(name, answer)                                                                           \
    [CUPTI_DRIVER_TRACE_CBID_##name] = (answer), [CUPTI_DRIVER_TRACE_CBID_##name##_ptsz] = (answer)

/* The runtime's calls all come down to these. */
static void (*const ANSWERS[])(const CUpti_CallbackData *) = {
    [CALL(cuMemAlloc_v2)] = allocated,
    [CALL(cuMemAllocManaged)] = allocated,
    [CALL(cuMemAllocHost_v2)] = allocated,
    [CALL(cuMemHostAlloc)] = allocated,
    BOTH_STREAMS(cuMemAllocAsync, allocated),
    BOTH_STREAMS(cuMemAllocFromPoolAsync, allocated),
    [CALL(cuMemAllocPitch_v2)] = allocated_rows,
    [CALL(cuMemHostRegister_v2)] = registered,
    BOTH_STREAMS(cuLaunchKernel, launched_kernel),
    BOTH_STREAMS(cuLaunchKernelEx, launched_kernel),
    BOTH_STREAMS(cuLaunchCooperativeKernel, launched_kernel),
    BOTH_STREAMS(cuMemPrefetchAsync, prefetched),
    [CALL(cuMemAdvise)] = advised,
#if CUDA_VERSION >= 12020
    BOTH_STREAMS(cuMemPrefetchAsync_v2, prefetched_to_location),
    [CALL(cuMemAdvise_v2)] = advised_of_location,
#endif
#if CUDA_VERSION >= 13000
    BOTH_STREAMS(cuMemPrefetchBatchAsync, prefetched_batch),
    BOTH_STREAMS(cuMemDiscardBatchAsync, discarded_batch),
    BOTH_STREAMS(cuMemDiscardAndPrefetchBatchAsync, discarded_and_prefetched_batch),
#endif
};

CUptiResult calls_subscribe(CUpti_SubscriberHandle subscriber)
{
    /* The first backtrace loads the unwinder, which should not happen inside a call that is being timed. */
    backtrace((void *[1]){NULL}, 1);
    CUptiResult refusal = CUPTI_SUCCESS;
    for (CUpti_CallbackId id = 0; id < COUNT_OF(ANSWERS); id++) {
        CUptiResult result =
            ANSWERS[id] ? cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id) : CUPTI_SUCCESS;
        refusal = result == CUPTI_SUCCESS ? refusal : result;
    }
    return refusal;
}

void calls_answer(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    if (id >= COUNT_OF(ANSWERS) || !ANSWERS[id])
        return;
    if (call->callbackSite == CUPTI_API_ENTER && ANSWERS[id] != launched_kernel)
        *call->correlationData = clock_now();
    else if (call->callbackSite == CUPTI_API_EXIT &&
             *(const CUresult *)call->functionReturnValue == CUDA_SUCCESS)
        ANSWERS[id](call);
}
