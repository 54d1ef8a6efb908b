/*
 * A CUDA program with no GPU. Each argument is a step, `VERB NUMBER... [:TEXT]`; the verbs are in the last
 * table.
 */
#include "tests/recorder/cupti_standin.h"
#include "tests/recorder/user_code.h"

#include <fcntl.h>
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_NUMBERS = 16
};

/* A CUPTI timestamp too large for a double to hold exactly. The times in steps count from it. */
static const uint64_t EPOCH = 1700000000000000001;

struct step {
    uint64_t n[MOST_NUMBERS];
    const char *text;
};

/* 0 stays 0, which is CUPTI's "never timed". */
static uint64_t at(uint64_t time)
{
    return time ? EPOCH + time : 0;
}

/* START END DEVICE CORRELATION, which the steps for GPU work begin with. */
#define WORK(step)                                                                                           \
    .start = at((step)->n[0]), .end = at((step)->n[1]), .deviceId = (uint32_t)(step)->n[2],                  \
    .correlationId = (uint32_t)(step)->n[3], .contextId = 1, .streamId = 7
#define EMIT(member, ...) standin_emit(&(union record){.member = {__VA_ARGS__}})

static void kernel(const struct step *step)
{
    EMIT(kernel, .kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, WORK(step), .name = step->text, .gridX = 4096,
         .gridY = 2, .gridZ = 3, .blockX = 256, .blockY = 4, .blockZ = 5, .registersPerThread = 24,
         .staticSharedMemory = 64, .dynamicSharedMemory = 128);
}

/* ... BYTES KIND SOURCE DESTINATION */
#define COPY(step)                                                                                           \
    WORK(step), .bytes = (step)->n[4], .copyKind = (uint8_t)(step)->n[5], .srcKind = (uint8_t)(step)->n[6],  \
                .dstKind = (uint8_t)(step)->n[7]

static void copy(const struct step *step)
{
    if (step->n[5] == CUPTI_ACTIVITY_MEMCPY_KIND_PTOP)
        EMIT(peer, .kind = CUPTI_ACTIVITY_KIND_MEMCPY2, COPY(step));
    else
        EMIT(copy, .kind = CUPTI_ACTIVITY_KIND_MEMCPY, COPY(step));
}

/* ... BYTES MEMORY */
static void set(const struct step *step)
{
    EMIT(set, .kind = CUPTI_ACTIVITY_KIND_MEMSET, WORK(step), .bytes = step->n[4],
         .memoryKind = (uint16_t)step->n[5]);
}

/* START END CORRELATION [:driver] */
static void call(const struct step *step)
{
    EMIT(call, .kind = step->text ? CUPTI_ACTIVITY_KIND_DRIVER : CUPTI_ACTIVITY_KIND_RUNTIME,
         .start = at(step->n[0]), .end = at(step->n[1]),
         .cbid = step->text ? CUPTI_DRIVER_TRACE_CBID_cuMemAlloc_v2
                            : CUPTI_RUNTIME_TRACE_CBID_cudaMemcpy_ptds_v7000,
         .correlationId = (uint32_t)step->n[2], .threadId = 4242);
}

/* TIME OPERATION MEMORY ADDRESS BYTES CORRELATION [:NAME] */
static void memory(const struct step *step)
{
    EMIT(memory, .kind = CUPTI_ACTIVITY_KIND_MEMORY2, .timestamp = at(step->n[0]),
         .memoryOperationType = step->n[1], .memoryKind = step->n[2], .address = step->n[3],
         .bytes = step->n[4], .correlationId = (uint32_t)step->n[5], .name = step->text);
}

/* START END KIND VALUE ADDRESS SOURCE DESTINATION FLAGS */
static void counter(const struct step *step)
{
    EMIT(counter, .kind = CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER, .start = at(step->n[0]),
         .end = at(step->n[1]), .counterKind = step->n[2], .value = step->n[3], .address = step->n[4],
         .srcId = (uint32_t)step->n[5], .dstId = (uint32_t)step->n[6], .flags = (uint32_t)step->n[7],
         .streamId = 0xdeadbeef);
}

/* A CPU fault whose program counter lies in this function. */
static void fault_here(const struct step *step)
{
    counter(&(struct step){{step->n[0], 0, CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_CPU_PAGE_FAULT_COUNT,
                            (uintptr_t)fault_here},
                           NULL});
}

/* INDEX VISIBLE :NAME */
static void device(const struct step *step)
{
    EMIT(device, .kind = CUPTI_ACTIVITY_KIND_DEVICE, .id = (uint32_t)step->n[0],
         .isCudaVisible = (uint8_t)step->n[1], .name = step->text, .computeCapabilityMajor = 7,
         .computeCapabilityMinor = 5, .globalMemorySize = UINT64_C(16) << 30);
}

static void push(const struct step *step)
{
    standin.now = at(step->n[0]);
    nvtxRangePushA(step->text);
}

static void pop(const struct step *step)
{
    standin.now = at(step->n[0]);
    nvtxRangePop();
}

static void *end_range(void *id)
{
    nvtxRangeEnd(*(nvtxRangeId_t *)id);
    return NULL;
}

/*
 * The other ways to make a range, each lasting as many nanoseconds as its place in the order that they end.
 */
static void assorted_ranges(const struct step *step)
{
    nvtxDomainHandle_t domain = nvtxDomainCreateA("library");
    nvtxEventAttributes_t attributes = {.version = NVTX_VERSION,
                                        .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                        .messageType = NVTX_MESSAGE_TYPE_REGISTERED};
    attributes.message.registered = nvtxDomainRegisterStringA(domain, "registered");
    standin.now = at(step->n[0]);
    nvtxDomainRangePushEx(domain, &attributes);
    nvtxRangePushW(L"wide \u00e9\u20ac\U0001F600");
    nvtxRangeId_t id = nvtxRangeStartA("across threads");
    standin.now++;
    nvtxDomainRangePop(nvtxDomainCreateW(L"library"));
    standin.now++;
    nvtxRangePop();
    standin.now++;
    pthread_t thread;
    if (pthread_create(&thread, NULL, end_range, &id) == 0)
        pthread_join(thread, NULL);
    nvtxRangeEnd(id);
    nvtxRangePop();
}

static void start_cuda(const struct step *step)
{
    (void)step;
    standin.now = EPOCH;
    standin_start_cuda();
}

static void limit_counters(const struct step *step)
{
    standin.most_counters = (uint32_t)step->n[0];
}

static void refuse(const struct step *step)
{
    standin.subscription = (CUptiResult)step->n[0];
}

static void drop(const struct step *step)
{
    standin.dropped += step->n[0];
}

static void fail_fatally(const struct step *step)
{
#if CUDA_VERSION >= 12040
    standin_notify(CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR,
                   &(CUpti_StateData){.notification = {CUPTI_ERROR_OUT_OF_MEMORY, step->text}});
#else
    (void)step;
#endif
}

/* SECONDS: prints the process id once the recorder has flushed of its own accord, then waits to be killed. */
static void idle(const struct step *step)
{
    for (unsigned enough = standin.flushes + 2; standin.flushes < enough;)
        usleep(1000);
    printf("%d\n", getpid());
    fflush(stdout);
    sleep((unsigned)step->n[0]);
}

/* :PATH is opened under every descriptor that was in use, as by a daemon that starts afresh. */
static void reopen_all(const struct step *step)
{
    int file = open(step->text, O_WRONLY | O_CREAT, 0600);
    for (int descriptor = STDERR_FILENO + 1; descriptor < file; descriptor++)
        dup2(file, descriptor);
}

/* COUNT :PART of user_code.c */
static void user(const struct step *step)
{
    for (uint64_t i = 0; i < step->n[0]; i++)
        run_user_code(step->text);
}

static void fail_calls(const struct step *step)
{
    standin.call_result = (CUresult)step->n[0];
}

/* Ends the process as soon as the context has gone, so that only what was fetched by then is in the file. */
static void reset_and_vanish(const struct step *step)
{
    (void)step;
    standin_call(CUPTI_DRIVER_TRACE_CBID_cuDevicePrimaryCtxReset_v2, NULL, NULL);
    _exit(0);
}

static void leave(const struct step *step)
{
    exit((int)step->n[0]);
}

static char **next_step;

/* COUNT: the child takes that many of the next steps, and the parent waits for it and skips them. */
static void fork_child(const struct step *step)
{
    if (fork() == 0) {
        next_step[step->n[0]] = NULL;
        return;
    }
    wait(NULL);
    next_step += step->n[0];
}

static const struct {
    const char *verb;
    void (*take)(const struct step *step);
} VERBS[] = {
    {"kernel", kernel},
    {"copy", copy},
    {"memset", set},
    {"call", call},
    {"memory", memory},
    {"counter", counter},
    {"fault-here", fault_here},
    {"device", device},
    {"push", push},
    {"pop", pop},
    {"assorted-ranges", assorted_ranges},
    {"start", start_cuda},
    {"limit-counters", limit_counters},
    {"refuse", refuse},
    {"drop", drop},
    {"fatal", fail_fatally},
    {"idle", idle},
    {"user", user},
    {"fail-calls", fail_calls},
    {"reset-and-vanish", reset_and_vanish},
    {"exit", leave},
    {"reopen-all", reopen_all},
    {"fork", fork_child},
};

static void take_step(char *words)
{
    size_t verb_length = strcspn(words, " ");
    char *rest = words + verb_length;
    struct step step = {.text = strchr(words, ':') ? strchr(words, ':') + 1 : NULL};
    for (size_t i = 0; i < MOST_NUMBERS; i++)
        step.n[i] = strtoull(rest, &rest, 0);
    for (size_t i = 0; i < sizeof VERBS / sizeof *VERBS; i++) {
        if (strlen(VERBS[i].verb) == verb_length && strncmp(words, VERBS[i].verb, verb_length) == 0) {
            VERBS[i].take(&step);
            return;
        }
    }
    fprintf(stderr, "no such step: %s\n", words);
    abort();
}

int main(int argc, char **argv)
{
    for (next_step = argv + (argc > 0); *next_step;)
        take_step(*next_step++);
    return 0;
}
