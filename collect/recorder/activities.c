/*
 * Rows for kernels, copies, calls and allocations. Each record is read through the struct that CUDA 12.0 has
 * for it: later versions only append fields.
 */
#include "collect/recorder/recording.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char *const copy_names[] = {
    [CUPTI_ACTIVITY_MEMCPY_KIND_HTOD] = "[CUDA memcpy HtoD]",
    [CUPTI_ACTIVITY_MEMCPY_KIND_DTOH] = "[CUDA memcpy DtoH]",
    [CUPTI_ACTIVITY_MEMCPY_KIND_HTOA] = "[CUDA memcpy HtoA]",
    [CUPTI_ACTIVITY_MEMCPY_KIND_ATOH] = "[CUDA memcpy AtoH]",
    [CUPTI_ACTIVITY_MEMCPY_KIND_ATOA] = "[CUDA memcpy AtoA]",
    [CUPTI_ACTIVITY_MEMCPY_KIND_ATOD] = "[CUDA memcpy AtoD]",
    [CUPTI_ACTIVITY_MEMCPY_KIND_DTOA] = "[CUDA memcpy DtoA]",
    [CUPTI_ACTIVITY_MEMCPY_KIND_DTOD] = "[CUDA memcpy DtoD]",
    [CUPTI_ACTIVITY_MEMCPY_KIND_HTOH] = "[CUDA memcpy HtoH]",
    [CUPTI_ACTIVITY_MEMCPY_KIND_PTOP] = "[CUDA memcpy PtoP]",
};

static const char *const memory_types[] = {
    [CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE] = "Pageable",
    [CUPTI_ACTIVITY_MEMORY_KIND_PINNED] = "Pinned",
    [CUPTI_ACTIVITY_MEMORY_KIND_DEVICE] = "Device",
    [CUPTI_ACTIVITY_MEMORY_KIND_ARRAY] = "Array",
    [CUPTI_ACTIVITY_MEMORY_KIND_MANAGED] = "Managed",
    [CUPTI_ACTIVITY_MEMORY_KIND_DEVICE_STATIC] = "Device Static",
    [CUPTI_ACTIVITY_MEMORY_KIND_MANAGED_STATIC] = "Managed Static",
};

/*
 * What kernels, copies and memsets share. CUPTI's structs give these fields the same names, in other places.
 */
struct work {
    uint64_t start, end;
    uint32_t device, context, stream, correlation;
};

#define WORK_OF(record)                                                                                      \
    ((struct work){(record)->start, (record)->end, (record)->deviceId, (record)->contextId,                  \
                   (record)->streamId, (record)->correlationId})

static void add_work(struct recording *recording, struct recorded_row *row, struct work work)
{
    row->cells[FIELD_DEVICE] = field_text(recording_device(recording, work.device));
    row->cells[FIELD_CONTEXT] = field_of(CELL_QUOTED_NUMBER, work.context);
    row->cells[FIELD_STREAM] = field_of(CELL_QUOTED_NUMBER, work.stream);
    row->cells[FIELD_CORRELATION] = field_number(work.correlation);
    recording_add_span(recording, row, work.start, work.end);
}

static void add_kernel(struct recording *recording, const CUpti_ActivityKernel9 *kernel)
{
    struct recorded_row row = {{
        [FIELD_GRID_X] = field_number((uint32_t)kernel->gridX),
        [FIELD_GRID_Y] = field_number((uint32_t)kernel->gridY),
        [FIELD_GRID_Z] = field_number((uint32_t)kernel->gridZ),
        [FIELD_BLOCK_X] = field_number((uint32_t)kernel->blockX),
        [FIELD_BLOCK_Y] = field_number((uint32_t)kernel->blockY),
        [FIELD_BLOCK_Z] = field_number((uint32_t)kernel->blockZ),
        [FIELD_REGISTERS] = field_number(kernel->registersPerThread),
        [FIELD_STATIC_SHARED] = field_number((uint32_t)kernel->staticSharedMemory),
        [FIELD_DYNAMIC_SHARED] = field_number((uint32_t)kernel->dynamicSharedMemory),
        [FIELD_NAME] =
            field_text(kernel->name ? recording_kernel_name(recording, kernel->name) : "unnamed kernel"),
    }};
    add_work(recording, &row, WORK_OF(kernel));
}

struct transfer {
    const char *name;
    uint64_t bytes;
    unsigned source, destination; /* memory types */
};

static void add_transfer(struct recording *recording, struct transfer transfer, struct work work)
{
    if (!transfer.name) {
        recording->dropped++;
        return;
    }
    struct recorded_row row = {{
        [FIELD_SIZE] = field_number(transfer.bytes),
        [FIELD_SOURCE_MEMORY] = field_text(WORD_FOR(memory_types, transfer.source)),
        [FIELD_DESTINATION_MEMORY] = field_text(WORD_FOR(memory_types, transfer.destination)),
        [FIELD_NAME] = field_text(transfer.name),
    }};
    if (work.end > work.start)
        row.cells[FIELD_THROUGHPUT] =
            field_number((uint64_t)((double)transfer.bytes * 1e9 / (double)(work.end - work.start)));
    add_work(recording, &row, work);
}

static void add_copy(struct recording *recording, const CUpti_ActivityMemcpy5 *copy)
{
    struct transfer transfer = {WORD_FOR(copy_names, copy->copyKind), copy->bytes, copy->srcKind,
                                copy->dstKind};
    add_transfer(recording, transfer, WORK_OF(copy));
}

static void add_peer_copy(struct recording *recording, const CUpti_ActivityMemcpyPtoP4 *copy)
{
    struct transfer transfer = {WORD_FOR(copy_names, copy->copyKind), copy->bytes, copy->srcKind,
                                copy->dstKind};
    add_transfer(recording, transfer, WORK_OF(copy));
}

static void add_memset(struct recording *recording, const CUpti_ActivityMemset4 *set)
{
    struct transfer transfer = {"[CUDA memset]", set->bytes, set->memoryKind,
                                CUPTI_ACTIVITY_MEMORY_KIND_UNKNOWN};
    add_transfer(recording, transfer, WORK_OF(set));
}

/* A version, or the mark of a per-thread default stream. */
static bool is_call_suffix(const char *suffix)
{
    return (suffix[1] == 'v' && suffix[2] && !suffix[2 + strspn(suffix + 2, "0123456789")]) ||
           strcmp(suffix, "_ptds") == 0 || strcmp(suffix, "_ptsz") == 0;
}

/*
 * CUPTI says cudaMemcpy_ptds_v7000 and cuMemAlloc_v2 where programs and nvprof say cudaMemcpy and cuMemAlloc.
 */
static void strip_suffixes(char *name)
{
    for (char *suffix; (suffix = strrchr(name, '_')) != NULL && is_call_suffix(suffix);)
        *suffix = '\0';
}

static void add_call(struct recording *recording, const CUpti_ActivityAPI *call, CUpti_CallbackDomain domain)
{
    char name[128];
    const char *versioned = NULL;
    if (cuptiGetCallbackName(domain, call->cbid, &versioned) == CUPTI_SUCCESS && versioned)
        snprintf(name, sizeof name, "%s", versioned);
    else
        snprintf(name, sizeof name, "unnamed call %" PRIu32, call->cbid);
    strip_suffixes(name);
    struct recorded_row row = {{
        [FIELD_NAME] = field_text(name),
        [FIELD_CORRELATION] = field_number(call->correlationId),
        [FIELD_THREAD] = field_number(call->threadId),
    }};
    recording_add_span(recording, &row, call->start, call->end);
}

static void add_memory(struct recording *recording, const CUpti_ActivityMemory3 *memory)
{
    bool released = memory->memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE;
    struct recorded_row row = {{
        [FIELD_ADDRESS] = field_of(CELL_ADDRESS, memory->address),
        [FIELD_NAME] = field_text(released ? "[Free]" : "[Allocation]"),
        [FIELD_CORRELATION] = field_number(memory->correlationId),
        [FIELD_ALLOCATION_SIZE] = field_number(memory->bytes),
        [FIELD_ALLOCATION_KIND] = field_text(WORD_FOR(memory_types, memory->memoryKind)),
        [FIELD_LABEL] = field_text(memory->name && *memory->name ? memory->name : NULL),
    }};
    if (memory->memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_DEVICE ||
        memory->memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_DEVICE_STATIC ||
        memory->memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_ARRAY)
        row.cells[FIELD_DEVICE] = field_text(recording_device(recording, memory->deviceId));
    recording_add_instant(recording, &row, memory->timestamp);
}

static void add_device(struct recording *recording, const CUpti_ActivityDevice4 *device)
{
    if (!device->isCudaVisible || !device->name)
        return;
    if (device->id < RECORDING_DEVICES)
        snprintf(recording->device_labels[device->id], DEVICE_LABEL_SIZE, "%.100s (%" PRIu32 ")",
                 device->name, device->id);
    writer_key(&recording->writer,
               "device: index=%" PRIu32 " compute=%" PRIu32 ".%" PRIu32 " memory=%" PRIu64 " name=%.100s",
               device->id, device->computeCapabilityMajor, device->computeCapabilityMinor,
               device->globalMemorySize, device->name);
}

void recording_add(struct recording *recording, const CUpti_Activity *record)
{
    const void *fields = record;
    switch (record->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        add_kernel(recording, fields);
        break;
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        add_copy(recording, fields);
        break;
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
        add_peer_copy(recording, fields);
        break;
    case CUPTI_ACTIVITY_KIND_MEMSET:
        add_memset(recording, fields);
        break;
    case CUPTI_ACTIVITY_KIND_RUNTIME:
        add_call(recording, fields, CUPTI_CB_DOMAIN_RUNTIME_API);
        break;
    case CUPTI_ACTIVITY_KIND_DRIVER:
        add_call(recording, fields, CUPTI_CB_DOMAIN_DRIVER_API);
        break;
    case CUPTI_ACTIVITY_KIND_MEMORY2:
        add_memory(recording, fields);
        break;
    case CUPTI_ACTIVITY_KIND_DEVICE:
        add_device(recording, fields);
        break;
    case CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER:
        recording_add_counter(recording, fields);
        break;
    default: /* a kind that the program itself asked CUPTI for */
        break;
    }
}
