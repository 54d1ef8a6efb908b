#include "tests/recorder/cupti_standin.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct standin standin = {.most_counters = 8};

static bool driver_is_up;
static bool kind_is_enabled[CUPTI_ACTIVITY_KIND_COUNT];
static bool counter_is_enabled[CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_COUNT + 1];
static bool driver_call_is_enabled[CUPTI_DRIVER_TRACE_CBID_SIZE];
static CUpti_CallbackFunc subscriber_callback;
static CUpti_BuffersCallbackRequestFunc request_buffer;
static CUpti_BuffersCallbackCompleteFunc complete_buffer;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint8_t *pending;
static size_t pending_size;
static size_t pending_used;

void standin_notify(CUpti_CallbackDomain domain, CUpti_CallbackId event, const void *data)
{
    if (subscriber_callback)
        subscriber_callback(NULL, domain, event, data);
}

void standin_start_cuda(void)
{
    void *library = dlopen(getenv("CUDA_INJECTION64_PATH"), RTLD_NOW);
    void *symbol = library ? dlsym(library, "InitializeInjection") : NULL;
    int (*initialize)(void);
    memcpy((void *)&initialize, (const void *)&symbol, sizeof symbol);
    if (!symbol || !initialize()) {
        fprintf(stderr, "injection failed: %s\n", dlerror());
        abort();
    }
    driver_is_up = true;
    standin_notify(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CU_INIT_FINISHED, NULL);
}

static void hand_over(void)
{
    if (pending)
        complete_buffer(NULL, 0, pending, pending_size, pending_used);
    pending = NULL;
    pending_used = 0;
}

void standin_emit(const union record *record)
{
    if (!kind_is_enabled[record->any.kind])
        return;
    if (record->any.kind == CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER &&
        !counter_is_enabled[record->counter.counterKind])
        return;
    size_t record_limit;
    pthread_mutex_lock(&lock);
    if (pending_used + sizeof *record > pending_size)
        hand_over();
    if (!pending)
        request_buffer(&pending, &pending_size, &record_limit);
    memcpy(pending + pending_used, record, sizeof *record);
    pending_used += sizeof *record;
    pthread_mutex_unlock(&lock);
}

CUptiResult cuptiActivityFlushAll(uint32_t flag)
{
    (void)flag;
    pthread_mutex_lock(&lock);
    hand_over();
    pthread_mutex_unlock(&lock);
    standin.flushes++;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t validBufferSizeBytes, CUpti_Activity **record)
{
    uint8_t *next = *record ? (uint8_t *)*record + sizeof(union record) : buffer;
    *record = (CUpti_Activity *)next;
    return next < buffer + validBufferSizeBytes ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t streamId, size_t *dropped)
{
    (void)context;
    (void)streamId;
    *dropped = atomic_exchange(&standin.dropped, 0);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc funcBufferRequested,
                                           CUpti_BuffersCallbackCompleteFunc funcBufferCompleted)
{
    request_buffer = funcBufferRequested;
    complete_buffer = funcBufferCompleted;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
    if (kind == CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER && !driver_is_up)
        return CUPTI_ERROR_NOT_READY;
    kind_is_enabled[kind] = true;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityConfigureUnifiedMemoryCounter(CUpti_ActivityUnifiedMemoryCounterConfig *config,
                                                       uint32_t count)
{
    if (count > standin.most_counters)
        return CUPTI_ERROR_UM_PROFILING_NOT_SUPPORTED_ON_DEVICE;
    for (uint32_t i = 0; i < count; i++)
        counter_is_enabled[config[i].kind] = config[i].enable;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback, void *userdata)
{
    (void)userdata;
    *subscriber = NULL;
    if (standin.subscription == CUPTI_SUCCESS)
        subscriber_callback = callback;
    return standin.subscription;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber,
                                CUpti_CallbackDomain domain, CUpti_CallbackId cbid)
{
    (void)subscriber;
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API)
        driver_call_is_enabled[cbid] = enable;
    return CUPTI_SUCCESS;
}

void standin_call(CUpti_CallbackId id, const void *parameters, const char *symbol)
{
    uint64_t correlation = 0;
    CUpti_CallbackData call = {.functionParams = parameters,
                               .functionReturnValue = &standin.call_result,
                               .symbolName = symbol,
                               .correlationData = &correlation};
    for (call.callbackSite = CUPTI_API_ENTER; call.callbackSite <= CUPTI_API_EXIT; call.callbackSite++) {
        if (driver_call_is_enabled[id])
            standin_notify(CUPTI_CB_DOMAIN_DRIVER_API, id, &call);
        standin.now += 10;
    }
}

CUresult cuMemAllocManaged(CUdeviceptr *dptr, size_t bytesize, unsigned int flags)
{
    static CUdeviceptr next = 0x7f0000000000;
    *dptr = next;
    next += 64 << 20;
    standin_emit(
        &(union record){.memory = {.kind = CUPTI_ACTIVITY_KIND_MEMORY2,
                                   .timestamp = standin.now + 5,
                                   .memoryOperationType = CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION,
                                   .memoryKind = CUPTI_ACTIVITY_MEMORY_KIND_MANAGED,
                                   .address = *dptr,
                                   .bytes = bytesize}});
    standin_call(CUPTI_DRIVER_TRACE_CBID_cuMemAllocManaged,
                 &(cuMemAllocManaged_params){dptr, bytesize, flags}, NULL);
    return standin.call_result;
}

CUptiResult cuptiGetTimestamp(uint64_t *timestamp)
{
    *timestamp = standin.now;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetVersion(uint32_t *version)
{
    *version = CUPTI_API_VERSION;
    return CUPTI_SUCCESS;
}

#define NAMED(result) [result] = #result

CUptiResult cuptiGetResultString(CUptiResult result, const char **str)
{
    static const char *const names[] = {NAMED(CUPTI_ERROR_OUT_OF_MEMORY), NAMED(CUPTI_ERROR_NOT_READY),
                                        NAMED(CUPTI_ERROR_INSUFFICIENT_PRIVILEGES),
                                        NAMED(CUPTI_ERROR_UM_PROFILING_NOT_SUPPORTED_ON_DEVICE)};
    *str = result < sizeof names / sizeof *names ? names[result] : NULL;
    return *str ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t cbid, const char **name)
{
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API && cbid == CUPTI_DRIVER_TRACE_CBID_cuMemAlloc_v2)
        *name = "cuMemAlloc_v2";
    else if (domain == CUPTI_CB_DOMAIN_RUNTIME_API && cbid == CUPTI_RUNTIME_TRACE_CBID_cudaMemcpy_ptds_v7000)
        *name = "cudaMemcpy_ptds_v7000";
    else
        return CUPTI_ERROR_INVALID_PARAMETER;
    return CUPTI_SUCCESS;
}

/* Settings that change nothing here. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */
#define ACCEPT(declaration)                                                                                  \
    CUptiResult declaration                                                                                  \
    {                                                                                                        \
        return CUPTI_SUCCESS;                                                                                \
    }
ACCEPT(cuptiEnableDomain(uint32_t enable, CUpti_SubscriberHandle subscriber, CUpti_CallbackDomain domain))
ACCEPT(cuptiActivitySetAttribute(CUpti_ActivityAttribute attr, size_t *valueSize, void *value))
ACCEPT(cuptiSetThreadIdType(CUpti_ActivityThreadIdType type))
#if CUDA_VERSION >= 12080
ACCEPT(cuptiActivityEnableDriverApi(CUpti_CallbackId cbid, uint8_t enable))
ACCEPT(cuptiActivityEnableRuntimeApi(CUpti_CallbackId cbid, uint8_t enable))
#endif
/* NOLINTEND(misc-unused-parameters) */
