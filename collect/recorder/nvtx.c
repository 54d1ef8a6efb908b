/*
 * Answers the program's NVTX calls. CUPTI could, but it would have to start at the first of them, and a CUPTI
 * that was started before a fork records nothing in the child.
 */
#include "collect/recorder/calls.h"
#include "collect/recorder/macros.h"
#include "collect/recorder/ranges.h"

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#if __has_include(<nvtx3/nvToolsExtMem.h>)
#include <nvtx3/nvToolsExtMem.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#endif

enum {
    WIDE_LABEL_BYTES = 1024,
    UTF8_LONGEST = 4
};

EXPORTED int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_export_table);
EXPORTED int InitializeInjectionNvtxExtension(void *module);

/* To UTF-8, whatever the program's locale. */
static const char *narrow(const wchar_t *wide, char text[static WIDE_LABEL_BYTES])
{
    static const unsigned char lead[] = {0x00, 0xC0, 0xE0, 0xF0};
    unsigned char *at = (unsigned char *)text;
    for (; wide && *wide && (char *)at + UTF8_LONGEST < text + WIDE_LABEL_BYTES; wide++) {
        uint32_t code = (uint32_t)*wide;
        int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        *at++ = (unsigned char)(lead[following] | code >> 6 * following);
        while (following--)
            *at++ = (unsigned char)(0x80 | (code >> 6 * following & 0x3F));
    }
    *at = '\0';
    return text;
}

static const char *text_of(uint32_t type, nvtxMessageValue_t message, char text[static WIDE_LABEL_BYTES])
{
    switch (type) {
    case NVTX_MESSAGE_TYPE_ASCII:
        return message.ascii;
    case NVTX_MESSAGE_TYPE_UNICODE:
        return narrow(message.unicode, text);
    case NVTX_MESSAGE_TYPE_REGISTERED:
        return (const char *)message.registered;
    default:
        return NULL;
    }
}

static const char *label_of(const nvtxEventAttributes_t *attributes, char text[static WIDE_LABEL_BYTES])
{
    return attributes ? text_of((uint32_t)attributes->messageType, attributes->message, text) : NULL;
}

/* The handle of a domain or of a registered string is its interned text. */
static const void *intern_wide(const wchar_t *wide)
{
    char text[WIDE_LABEL_BYTES];
    return ranges_intern(narrow(wide, text));
}

static const void *register_string(nvtxDomainHandle_t domain, const char *text)
{
    (void)domain;
    return ranges_intern(text);
}

static const void *register_wide_string(nvtxDomainHandle_t domain, const wchar_t *wide)
{
    (void)domain;
    return intern_wide(wide);
}

static int push_in_domain(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *attributes)
{
    char text[WIDE_LABEL_BYTES];
    return range_push(domain, label_of(attributes, text));
}

static int push_attributes(const nvtxEventAttributes_t *attributes)
{
    return push_in_domain(NULL, attributes);
}

static int push_text(const char *label)
{
    return range_push(NULL, label);
}

static int push_wide(const wchar_t *label)
{
    char text[WIDE_LABEL_BYTES];
    return range_push(NULL, narrow(label, text));
}

static int pop(void)
{
    return range_pop(NULL);
}

static nvtxRangeId_t start_attributes(const nvtxEventAttributes_t *attributes)
{
    char text[WIDE_LABEL_BYTES];
    return range_start(label_of(attributes, text));
}

static nvtxRangeId_t start_in_domain(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *attributes)
{
    (void)domain;
    return start_attributes(attributes);
}

static nvtxRangeId_t start_wide(const wchar_t *label)
{
    char text[WIDE_LABEL_BYTES];
    return range_start(narrow(label, text));
}

static void end_in_domain(nvtxDomainHandle_t domain, nvtxRangeId_t id)
{
    (void)domain;
    range_end(id);
}

#define ANSWER(module, call, function)                                                                       \
    {                                                                                                        \
        NVTX_CB_MODULE_##module, NVTX_CBID_##module##_##call, (NvtxFunctionPointer)(function)                \
    }

static const struct {
    NvtxCallbackModule module;
    unsigned call;
    NvtxFunctionPointer function;
} answers[] = {
    ANSWER(CORE, RangePushA, push_text),
    ANSWER(CORE, RangePushW, push_wide),
    ANSWER(CORE, RangePushEx, push_attributes),
    ANSWER(CORE, RangePop, pop),
    ANSWER(CORE, RangeStartA, range_start),
    ANSWER(CORE, RangeStartW, start_wide),
    ANSWER(CORE, RangeStartEx, start_attributes),
    ANSWER(CORE, RangeEnd, range_end),
    ANSWER(CORE2, DomainCreateA, ranges_intern),
    ANSWER(CORE2, DomainCreateW, intern_wide),
    ANSWER(CORE2, DomainRegisterStringA, register_string),
    ANSWER(CORE2, DomainRegisterStringW, register_wide_string),
    ANSWER(CORE2, DomainRangePushEx, push_in_domain),
    ANSWER(CORE2, DomainRangePop, range_pop),
    ANSWER(CORE2, DomainRangeStartEx, start_in_domain),
    ANSWER(CORE2, DomainRangeEnd, end_in_domain),
};

/* NVTX loads the library named in NVTX_INJECTION64_PATH and calls this, once for each module that uses it. */
int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_export_table)
{
    const NvtxExportTableCallbacks *callbacks = get_export_table(NVTX_ETID_CALLBACKS);
    if (!callbacks)
        return 0;
    for (size_t i = 0; i < COUNT_OF(answers); i++) {
        NvtxFunctionTable table = NULL;
        unsigned size = 0;
        if (callbacks->GetModuleFunctionTable(answers[i].module, &table, &size) && answers[i].call < size &&
            table[answers[i].call])
            *table[answers[i].call] = answers[i].function;
    }
    return 1;
}

#ifdef NVTX_EXT_MODULEID_MEM
/* A region's handle is its address, so a name finds it by either. */
static pthread_mutex_t regions_lock = PTHREAD_MUTEX_INITIALIZER;
static void *regions; /* a tsearch tree of nvtxMemVirtualRangeDesc_t */

static int compare_regions(const void *left, const void *right)
{
    uintptr_t a = (uintptr_t)((const nvtxMemVirtualRangeDesc_t *)left)->ptr;
    uintptr_t b = (uintptr_t)((const nvtxMemVirtualRangeDesc_t *)right)->ptr;
    return (a > b) - (a < b);
}

/* The size of the region at an address, or 0. */
static size_t region_size(const void *address, bool forget)
{
    pthread_mutex_lock(&regions_lock);
    nvtxMemVirtualRangeDesc_t **node =
        tfind(&(nvtxMemVirtualRangeDesc_t){.ptr = address}, &regions, compare_regions);
    nvtxMemVirtualRangeDesc_t *region = node ? *node : NULL;
    size_t size = region ? region->size : 0;
    if (region && forget) {
        tdelete(region, &regions, compare_regions);
        free(region);
    }
    pthread_mutex_unlock(&regions_lock);
    return size;
}

static const void *element(const void *elements, size_t size, size_t index)
{
    return (const char *)elements + index * size;
}

static nvtxMemHeapHandle_t register_heap(nvtxDomainHandle_t domain, const nvtxMemHeapDesc_t *heap)
{
    char text[WIDE_LABEL_BYTES];
    const nvtxMemVirtualRangeDesc_t *range = heap->typeSpecificDesc;
    (void)domain;
    if (heap->type != NVTX_MEM_TYPE_VIRTUAL_ADDRESS || !range)
        return NVTX_MEM_HEAP_HANDLE_PROCESS_WIDE;
    calls_name_memory(range->ptr, range->size, text_of(heap->messageType, heap->message, text));
    return (nvtxMemHeapHandle_t)range->ptr;
}

static void register_regions(nvtxDomainHandle_t domain, const nvtxMemRegionsRegisterBatch_t *batch)
{
    (void)domain;
    for (size_t i = 0; batch->regionType == NVTX_MEM_TYPE_VIRTUAL_ADDRESS && i < batch->regionCount; i++) {
        const nvtxMemVirtualRangeDesc_t *given =
            element(batch->regionDescElements, batch->regionDescElementSize, i);
        nvtxMemVirtualRangeDesc_t *region = malloc(sizeof *region);
        region_size(given->ptr, true);
        if (region)
            *region = *given;
        pthread_mutex_lock(&regions_lock);
        nvtxMemVirtualRangeDesc_t **node = region ? tsearch(region, &regions, compare_regions) : NULL;
        if (!node || *node != region)
            free(region);
        pthread_mutex_unlock(&regions_lock);
        if (batch->regionHandleElementsOut)
            batch->regionHandleElementsOut[i] = (nvtxMemRegionHandle_t)given->ptr;
    }
}

static void unregister_regions(nvtxDomainHandle_t domain, const nvtxMemRegionsUnregisterBatch_t *batch)
{
    (void)domain;
    for (size_t i = 0; i < batch->refCount; i++)
        region_size(
            ((const nvtxMemRegionRef_t *)element(batch->refElements, batch->refElementSize, i))->pointer,
            true);
}

static void name_regions(nvtxDomainHandle_t domain, const nvtxMemRegionsNameBatch_t *batch)
{
    char text[WIDE_LABEL_BYTES];
    (void)domain;
    for (size_t i = 0; i < batch->regionCount; i++) {
        const nvtxMemRegionNameDesc_t *named = element(batch->regionElements, batch->regionElementSize, i);
        calls_name_memory(named->region.pointer, region_size(named->region.pointer, false),
                          text_of(named->nameType, named->name, text));
    }
}

static bool answer_memory_calls(const nvtxExtModuleInfo_t *module)
{
    if (module->moduleId != NVTX_EXT_MODULEID_MEM || module->compatId != NVTX_EXT_COMPATID_MEM ||
        !module->segmentsCount || module->segments->slotCount <= NVTX3EXT_CBID_nvtxMemRegionsName)
        return false;
    intptr_t *slots = module->segments->functionSlots;
    slots[NVTX3EXT_CBID_nvtxMemHeapRegister] = (intptr_t)register_heap;
    slots[NVTX3EXT_CBID_nvtxMemRegionsRegister] = (intptr_t)register_regions;
    slots[NVTX3EXT_CBID_nvtxMemRegionsUnregister] = (intptr_t)unregister_regions;
    slots[NVTX3EXT_CBID_nvtxMemRegionsName] = (intptr_t)name_regions;
    return true;
}
#endif

/* Exported even where it declines all, or the lookup would go on to CUPTI's function of the same name. */
int InitializeInjectionNvtxExtension(void *module)
{
#ifdef NVTX_EXT_MODULEID_MEM
    return answer_memory_calls(module);
#else
    (void)module;
    return 0;
#endif
}
