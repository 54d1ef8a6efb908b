/*
 * The CUDA driver loads the library named in CUDA_INJECTION64_PATH as it starts, and calls
 * InitializeInjection.
 */
#include "collect/recorder/calls.h"
#include "collect/recorder/macros.h"
#include "collect/recorder/session.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define COUNTER(name) CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_##name
#define ALL_COUNTER_WORDS "migrations cpu-faults gpu-faults thrashing addresses causes"

EXPORTED extern const int umscope_recorder_cuda_major;
EXPORTED int InitializeInjection(void);

const int umscope_recorder_cuda_major = CUDA_VERSION / 1000;

static const struct {
    const char *word;
    CUpti_ActivityKind kinds[3];
} activities[] = {
    {"kernels", {CUPTI_ACTIVITY_KIND_DEVICE, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL}},
    {"copies", {CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET}},
    {"api", {CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_ACTIVITY_KIND_DRIVER}},
    {"allocations", {CUPTI_ACTIVITY_KIND_MEMORY2}},
};

static const CUpti_ActivityUnifiedMemoryCounterKind counters[] = {
    COUNTER(BYTES_TRANSFER_HTOD), COUNTER(BYTES_TRANSFER_DTOH), COUNTER(CPU_PAGE_FAULT_COUNT),
    COUNTER(BYTES_TRANSFER_DTOD), COUNTER(GPU_PAGE_FAULT),      COUNTER(THRASHING),
    COUNTER(THROTTLING),          COUNTER(REMOTE_MAP),
};

/*
 * How many of those to ask for, best first: GPUs before Pascal do not fault, and WSL counts no faults at all.
 */
static const struct {
    uint32_t count;
    const char *recorded;
    const char *missing;
} counter_sets[] = {
    {COUNT_OF(counters), ALL_COUNTER_WORDS, NULL},
    {3, "migrations cpu-faults addresses causes", "gpu-faults thrashing"},
    {2, "migrations addresses causes", "cpu-faults gpu-faults thrashing"},
};

static CUptiResult enable_counters(uint32_t count)
{
    CUpti_ActivityUnifiedMemoryCounterConfig configs[COUNT_OF(counters)];
    for (uint32_t i = 0; i < count; i++)
        configs[i] = (CUpti_ActivityUnifiedMemoryCounterConfig){
            .scope = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_ALL_DEVICES,
            .kind = counters[i],
            .enable = 1,
        };
    CUptiResult result = cuptiActivityConfigureUnifiedMemoryCounter(configs, count);
    return result == CUPTI_SUCCESS ? cuptiActivityEnable(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER) : result;
}

static void enable_unified_memory(void)
{
    CUptiResult refusal = CUPTI_SUCCESS;
    for (size_t i = 0; i < COUNT_OF(counter_sets); i++) {
        CUptiResult result = enable_counters(counter_sets[i].count);
        if (result == CUPTI_SUCCESS) {
            session_declare(counter_sets[i].recorded, result);
            if (counter_sets[i].missing)
                session_declare(counter_sets[i].missing, refusal);
            return;
        }
        refusal = result;
    }
    session_declare(ALL_COUNTER_WORDS, refusal);
}

/* Records that are still on the GPU go with its context, so they are fetched before these calls. */
static const struct {
    CUpti_CallbackDomain domain;
    CUpti_CallbackId call;
} context_ends[] = {
    {CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_cudaDeviceReset_v3020},
    {CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuDevicePrimaryCtxReset_v2},
    {CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuCtxDestroy_v2},
};

static void CUPTIAPI on_event(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId event,
                              const void *data)
{
    static atomic_bool driver_is_up;
    (void)unused;
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API)
        calls_answer(event, data);
    for (size_t i = 0; i < COUNT_OF(context_ends); i++)
        if (domain == context_ends[i].domain && event == context_ends[i].call &&
            ((const CUpti_CallbackData *)data)->callbackSite == CUPTI_API_ENTER)
            cuptiActivityFlushAll(0);
    if (domain == CUPTI_CB_DOMAIN_RESOURCE && event == CUPTI_CBID_RESOURCE_CU_INIT_FINISHED &&
        !atomic_exchange(&driver_is_up, true))
        enable_unified_memory();
#if CUDA_VERSION >= 12040
    if (domain == CUPTI_CB_DOMAIN_STATE) {
        const CUpti_StateData *state = data;
        session_warn(state->notification.result, state->notification.message,
                     event == CUPTI_CBID_STATE_FATAL_ERROR);
    }
#endif
}

/*
 * Until the driver is up, CUPTI answers NOT_READY to the Unified Memory counters: they wait for this
 * callback.
 */
static CUptiResult subscribe(void)
{
    CUpti_SubscriberHandle subscriber;
    CUptiResult result = cuptiSubscribe(&subscriber, on_event, NULL);
    if (result != CUPTI_SUCCESS)
        return result;
#if CUDA_VERSION >= 12040
    cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_STATE);
#endif
    for (size_t i = 0; i < COUNT_OF(context_ends); i++)
        cuptiEnableCallback(1, subscriber, context_ends[i].domain, context_ends[i].call);
    session_declare("hints", calls_subscribe(subscriber));
    return cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CU_INIT_FINISHED);
}

static void enable_activities(void)
{
    for (size_t i = 0; i < COUNT_OF(activities); i++) {
        const CUpti_ActivityKind *kinds = activities[i].kinds;
        CUptiResult result = CUPTI_SUCCESS;
        for (size_t k = 0; k < COUNT_OF(activities[i].kinds) && kinds[k] && result == CUPTI_SUCCESS; k++)
            result = cuptiActivityEnable(kinds[k]);
        session_declare(activities[i].word, result);
    }
}

/*
 * Queries that libraries make around every launch. Recording one costs far more than making it, and says
 * nothing.
 */
static void leave_out_queries(void)
{
#if CUDA_VERSION >= 12080
#pragma weak cuptiActivityEnableDriverApi /* the program may have loaded an older CUPTI 12 first */
#pragma weak cuptiActivityEnableRuntimeApi
    static const CUpti_CallbackId driver_calls[] = {
        CUPTI_DRIVER_TRACE_CBID_cuKernelGetName,
        CUPTI_DRIVER_TRACE_CBID_cuCtxGetCurrent,
        CUPTI_DRIVER_TRACE_CBID_cuDeviceGetAttribute,
        CUPTI_DRIVER_TRACE_CBID_cuGetProcAddress_v2,
        CUPTI_DRIVER_TRACE_CBID_cuDevicePrimaryCtxGetState,
    };
    static const CUpti_CallbackId runtime_calls[] = {
        CUPTI_RUNTIME_TRACE_CBID_cudaGetDevice_v3020,
        CUPTI_RUNTIME_TRACE_CBID_cudaGetLastError_v3020,
        CUPTI_RUNTIME_TRACE_CBID_cudaPeekAtLastError_v3020,
    };
    for (size_t i = 0; i < COUNT_OF(driver_calls) && cuptiActivityEnableDriverApi; i++)
        cuptiActivityEnableDriverApi(driver_calls[i], 0);
    for (size_t i = 0; i < COUNT_OF(runtime_calls) && cuptiActivityEnableRuntimeApi; i++)
        cuptiActivityEnableRuntimeApi(runtime_calls[i], 0);
#endif
}

static bool nvtx_comes_here(void)
{
    const char *nvtx = getenv("NVTX_INJECTION64_PATH");
    const char *cuda = getenv("CUDA_INJECTION64_PATH");
    return nvtx && cuda && strcmp(nvtx, cuda) == 0;
}

/* Always reports success: the program should run even if it cannot be recorded. */
int InitializeInjection(void)
{
    if (!session_open())
        return 1;
    CUptiResult result = subscribe();
    if (result == CUPTI_SUCCESS)
        result = session_listen();
    if (result != CUPTI_SUCCESS) {
        session_declare("kernels copies api allocations " ALL_COUNTER_WORDS, result);
        return 1;
    }
    cuptiSetThreadIdType(CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM);
    enable_activities();
    leave_out_queries();
    if (nvtx_comes_here())
        session_declare("ranges", CUPTI_SUCCESS);
    return 1;
}
