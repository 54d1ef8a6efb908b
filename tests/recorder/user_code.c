/* Code as users write it, whose lines and variables test_sites.py expects to find in a recording. */
#include "tests/recorder/user_code.h"

#include "tests/recorder/cupti_standin.h"

#include <string.h>
#if __has_include(<nvtx3/nvToolsExtMem.h>)
#include <nvtx3/nvToolsExtMem.h>
#endif

#define CALL(name, ...) standin_call(CUPTI_DRIVER_TRACE_CBID_##name, &(name##_params){__VA_ARGS__}, NULL)

static struct {
    CUdeviceptr u;
} grid;

static void allocate_into(CUdeviceptr *memory, size_t bytes)
{
    cuMemAllocManaged(memory, bytes, CU_MEM_ATTACH_GLOBAL);
}

static void arrays(void)
{
    CUdeviceptr weights;
    CUdeviceptr left;
    CUdeviceptr right;
    cuMemAllocManaged(&weights, 1000, CU_MEM_ATTACH_GLOBAL);
    cuMemAllocManaged(&grid.u, 2000, CU_MEM_ATTACH_GLOBAL);
    allocate_into(&left, 3000);
    allocate_into(&right, 4000);
    (void)cuMemAllocManaged(&left, 5000, 1), (void)cuMemAllocManaged(&right, 6000, 1);
}

static void launches(void)
{
    char again[] = "_Z4stepPf"; /* the same name at another address */
    standin_call(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, NULL, "_Z4stepPf");      /* first step */
    standin_call(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz, NULL, "_Z3sumv"); /* first sum */
    standin_call(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, NULL, again);
}

static void hints(void)
{
    const CUmemLocation gpu = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = 1};
    const CUmemLocation host = {.type = CU_MEM_LOCATION_TYPE_HOST_NUMA, .id = 3};
    CALL(cuMemPrefetchAsync, 0x1000, 10, CU_DEVICE_CPU, NULL);
    CALL(cuMemPrefetchAsync_ptsz, 0x2000, 20, 1, NULL);
    CALL(cuMemPrefetchAsync_v2, 0x3000, 30, host, 0, NULL);
    CALL(cuMemPrefetchAsync_v2_ptsz, 0x4000, 40, gpu, 0, NULL);
    CALL(cuMemAdvise_v2, 0x5000, 50, CU_MEM_ADVISE_SET_READ_MOSTLY, gpu);
    CALL(cuMemAdvise_v2, 0x6000, 60, CU_MEM_ADVISE_SET_ACCESSED_BY, gpu);
#if CUDA_VERSION >= 13000
    CALL(cuMemDiscardAndPrefetchBatchAsync, (CUdeviceptr[]){0x7000, 0x8000, 0x9000}, (size_t[]){70, 80, 90},
         3, (CUmemLocation[]){host, gpu}, (size_t[]){0, 2}, 2, 0, NULL);
#else
    CALL(cuMemAdvise, 0x7000, 70, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, CU_DEVICE_CPU);
#endif
}

#ifdef NVTX_EXT_MODULEID_MEM
static void name_memory(CUdeviceptr address, size_t bytes, const char *name)
{
    nvtxMemVirtualRangeDesc_t range = {.size = bytes, .ptr = (const void *)address}; // NOLINT
    nvtxMemRegionHandle_t handle;
    nvtxMemRegionsRegister(NULL, &(nvtxMemRegionsRegisterBatch_t){.regionType = NVTX_MEM_TYPE_VIRTUAL_ADDRESS,
                                                                  .regionCount = 1,
                                                                  .regionDescElementSize = sizeof range,
                                                                  .regionDescElements = &range,
                                                                  .regionHandleElementsOut = &handle});
    nvtxMemRegionNameDesc_t named = {.regionRefType = NVTX_MEM_REGION_REF_TYPE_HANDLE,
                                     .nameType = NVTX_MESSAGE_TYPE_ASCII,
                                     .region.handle = handle,
                                     .name.ascii = name};
    nvtxMemRegionsName(NULL, &(nvtxMemRegionsNameBatch_t){.regionCount = 1,
                                                          .regionElementSize = sizeof named,
                                                          .regionElements = &named});
}
#endif

static void pool(void)
{
    CUdeviceptr arena;
    cuMemAllocManaged(&arena, 8192, CU_MEM_ATTACH_GLOBAL);
#ifdef NVTX_EXT_MODULEID_MEM
    name_memory(arena + 4096, 512, "halo \"east\"");
#endif
}

/* The calls of a benchmark that `umscope doctor` runs. */
static void benchmark(const char *variant)
{
    const size_t bytes = 8 << 20;
    CUdeviceptr x;
    cuMemAllocManaged(&x, bytes, CU_MEM_ATTACH_GLOBAL);
    for (CUdevice to = 0; strcmp(variant, "prefetch") == 0 && to >= CU_DEVICE_CPU; to--)
        CALL(cuMemPrefetchAsync, x, bytes, to, NULL);
    if (strcmp(variant, "advise") == 0)
        CALL(cuMemAdvise_v2, x, bytes, CU_MEM_ADVISE_SET_READ_MOSTLY, {0});
}

void run_user_code(const char *part)
{
    if (strcmp(part, "arrays") == 0)
        arrays();
    else if (strcmp(part, "launches") == 0)
        launches();
    else if (strcmp(part, "hints") == 0)
        hints();
    else if (strcmp(part, "pool") == 0)
        pool();
    else
        benchmark(part);
}
