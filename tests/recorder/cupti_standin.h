/*
 * Plays CUPTI and the CUDA driver for the recorder. With no driver, even the real cuptiGetVersion can crash.
 */
#ifndef UMSCOPE_TESTS_RECORDER_CUPTI_STANDIN_H
#define UMSCOPE_TESTS_RECORDER_CUPTI_STANDIN_H

#include <cupti.h>
#include <stdatomic.h>

/* The structs that this CUPTI delivers, which are newer than those the recorder reads them through. */
union record {
    CUpti_Activity any;
    CUpti_ActivityAPI call;
    CUpti_ActivityMemcpyPtoP4 peer;
    CUpti_ActivityMemset4 set;
#if CUDA_VERSION >= 13020
    CUpti_ActivityKernel11 kernel;
    CUpti_ActivityDevice6 device;
#elif CUDA_VERSION >= 13000
    CUpti_ActivityKernel10 kernel;
    CUpti_ActivityDevice5 device;
#else
    CUpti_ActivityKernel9 kernel;
    CUpti_ActivityDevice4 device;
#endif
#if CUDA_VERSION >= 12090
    CUpti_ActivityMemcpy6 copy;
    CUpti_ActivityMemory4 memory;
    CUpti_ActivityUnifiedMemoryCounter3 counter;
#else
    CUpti_ActivityMemcpy5 copy;
    CUpti_ActivityMemory3 memory;
    CUpti_ActivityUnifiedMemoryCounter2 counter;
#endif
};

struct standin {
    _Atomic uint64_t now;
    _Atomic size_t dropped;
    atomic_uint flushes;
    uint32_t most_counters; /* asking for more is refused */
    CUptiResult subscription;
    CUresult call_result;
};

extern struct standin standin;

/* Loads the library in CUDA_INJECTION64_PATH, as cuInit does. */
void standin_start_cuda(void);

/* Queues a record, if the recorder enabled its kind. */
void standin_emit(const union record *record);

void standin_notify(CUpti_CallbackDomain domain, CUpti_CallbackId event, const void *data);

/* A call to the driver that lasts 10 ns. cuMemAllocManaged() is here too, and hands out mere numbers. */
void standin_call(CUpti_CallbackId id, const void *parameters, const char *symbol);

#endif
