// Arrays allocated in the ways that people write, for test_hardware.py, which reads the comment that ends
// each allocating line: its size, and the name to find. None is managed, and kernels see only device memory.
#include <cuda_runtime.h>
#include <thrust/device_vector.h>
#if __has_include(<nvtx3/nvToolsExtMem.h>)
#include <nvtx3/nvToolsExtMem.h>
#endif

#include <cstdio>
#include <cstdlib>

#define CHECK(call)                                                                                          \
    do {                                                                                                     \
        if ((call) != cudaSuccess) {                                                                         \
            std::fprintf(stderr, "line %d failed\n", __LINE__);                                              \
            std::exit(70);                                                                                   \
        }                                                                                                    \
    } while (0)

__global__ void fill(float *values)
{
    values[threadIdx.x] = 1;
}

template <typename T> __global__ void scale(T *values, T factor)
{
    values[threadIdx.x] *= factor;
}

template <typename T> static T *device_array(size_t count)
{
    T *memory;
    CHECK(cudaMalloc(&memory, count * sizeof(T)));
    return memory;
}

__attribute__((noinline)) static void pinned_array(float **memory, size_t bytes)
{
    CHECK(cudaMallocHost(memory, bytes));
}

class Mesh
{
  public:
    explicit Mesh(size_t bytes)
    {
        CHECK(cudaMalloc(&nodes_, bytes)); // 7168 nodes_
    }

  private:
    float *nodes_;
};

static void solve(float *values)
{
    for (int step = 0; step < 3; step++)
        scale<float><<<1, 32>>>(values, 2);
    CHECK(cudaDeviceSynchronize());
}

static void name_part(const void *address, size_t bytes, const char *name)
{
#ifdef NVTX_EXT_MODULEID_MEM
    nvtxMemVirtualRangeDesc_t range = {bytes, address};
    nvtxMemRegionsRegisterBatch_t regions = {};
    regions.extCompatID = NVTX_EXT_COMPATID_MEM;
    regions.structSize = sizeof regions;
    regions.regionType = NVTX_MEM_TYPE_VIRTUAL_ADDRESS;
    regions.regionCount = 1;
    regions.regionDescElementSize = sizeof range;
    regions.regionDescElements = &range;
    nvtxMemRegionsRegister(nullptr, &regions);
    nvtxMemRegionNameDesc_t named = {};
    named.regionRefType = NVTX_MEM_REGION_REF_TYPE_POINTER;
    named.nameType = NVTX_MESSAGE_TYPE_ASCII;
    named.region.pointer = address;
    named.name.ascii = name;
    nvtxMemRegionsNameBatch_t names = {};
    names.extCompatID = NVTX_EXT_COMPATID_MEM;
    names.structSize = sizeof names;
    names.regionCount = 1;
    names.regionElementSize = sizeof named;
    names.regionElements = &named;
    nvtxMemRegionsName(nullptr, &names);
#endif
}

int main()
{
    float *input, *staging, *results, *mapped, *stream_ordered;
    struct {
        float *u;
    } grid;
    CHECK(cudaMalloc(&input, 1024));           // 1024 input
    CHECK(cudaMalloc((void **)&grid.u, 2048)); // 2048 grid.u
    float *left = device_array<float>(768);    // 3072 left
    double *right = device_array<double>(512); // 4096 right
    pinned_array(&staging, 5120);              // 5120 staging
    pinned_array(&results, 6144);              // 6144 results
    Mesh mesh(7168);
    CHECK(cudaHostAlloc(&mapped, 8192, cudaHostAllocMapped)); // 8192 mapped
    CHECK(cudaMallocAsync(&stream_ordered, 9216, nullptr));   // 9216 stream_ordered
    thrust::device_vector<float> samples(2560);               // 10240 samples
    name_part(right + 32, 256, "halo");
    fill<<<1, 32>>>(input);
    solve(input);
    solve(left);
}
