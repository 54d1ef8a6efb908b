// A stand-in for as much of the CUDA runtime as the benchmarks use, which runs their kernels on the CPU.
//
// It is as strict as the oldest GPUs with managed memory. Launches and prefetches run only when the program
// waits for them, and until then the CPU's touching managed or mapped memory aborts the program. So does its
// touching device memory at any time, or a kernel's being given host memory or running off an array's end.
//
// Environment:
//   STANDIN_LOG         file that receives a line for each call, and for each first touch by the CPU
//   STANDIN_FREE_BYTES  free GPU memory to report
//   STANDIN_GPU         "kepler" lacks concurrent managed access; "unmanaged" lacks managed memory
//   STANDIN_BROKEN      if set, the first block of every kernel is skipped
#ifndef UMSCOPE_STANDIN_CUDA_RUNTIME_H
#define UMSCOPE_STANDIN_CUDA_RUNTIME_H

#include <cstddef>
#include <functional>
#include <tuple>
#include <utility>
#include <vector>

#ifndef CUDART_VERSION
#define CUDART_VERSION 13000
#endif

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): CUDA's own names
#define __global__
#define __host__
#define __device__
#define __shared__ static // blocks run one at a time
void __syncthreads();
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

struct dim3 {
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) noexcept : x(x), y(y), z(z)
    {
    }
    unsigned x, y, z;
};

extern dim3 threadIdx, blockIdx, blockDim;

enum cudaError_t {
    cudaSuccess
};
enum cudaMemcpyKind {
    cudaMemcpyHostToDevice,
    cudaMemcpyDeviceToHost,
    cudaMemcpyDeviceToDevice
};
enum cudaDeviceAttr {
    cudaDevAttrManagedMemory,
    cudaDevAttrConcurrentManagedAccess
};
enum cudaMemoryAdvise {
    cudaMemAdviseSetReadMostly,
    cudaMemAdviseUnsetReadMostly,
    cudaMemAdviseSetPreferredLocation,
    cudaMemAdviseSetAccessedBy
};
constexpr unsigned cudaHostAllocDefault = 0, cudaHostAllocMapped = 2, cudaMemAttachGlobal = 1;
using cudaStream_t = struct Stream *;
struct cudaFuncAttributes {
};

const char *cudaGetErrorString(cudaError_t error);
cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device);
cudaError_t cudaDeviceSynchronize();
cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes);
cudaError_t cudaMalloc(void **memory, size_t bytes);
cudaError_t cudaMallocManaged(void **memory, size_t bytes, unsigned flags);
cudaError_t cudaHostAlloc(void **memory, size_t bytes, unsigned flags);
cudaError_t cudaHostGetDevicePointer(void **device, void *host, unsigned flags);
cudaError_t cudaFree(void *memory);
cudaError_t cudaFreeHost(void *memory);
cudaError_t cudaMemcpy(void *destination, const void *source, size_t bytes, cudaMemcpyKind kind);

#if CUDART_VERSION >= 13000
enum cudaMemLocationType {
    cudaMemLocationTypeInvalid,
    cudaMemLocationTypeDevice,
    cudaMemLocationTypeHost
};
struct cudaMemLocation {
    cudaMemLocationType type;
    int id;
};
cudaError_t cudaMemPrefetchAsync(const void *memory, size_t bytes, cudaMemLocation to, unsigned flags,
                                 cudaStream_t stream);
cudaError_t cudaMemAdvise(const void *memory, size_t bytes, cudaMemoryAdvise advice, cudaMemLocation place);
#else
constexpr int cudaCpuDeviceId = -1;
cudaError_t cudaMemPrefetchAsync(const void *memory, size_t bytes, int to, cudaStream_t stream);
cudaError_t cudaMemAdvise(const void *memory, size_t bytes, cudaMemoryAdvise advice, int place);
#endif

namespace standin
{

void load_kernel(const void *kernel);

// Queues `thread` to run once for each thread of the grid. `kernel` is null for a library's own.
void launch(const void *kernel, dim3 grid, dim3 block, const std::vector<const void *> &pointers,
            const std::function<void()> &thread);

template <typename T> void note_pointer(std::vector<const void *> &pointers, T argument)
{
    if constexpr (std::is_pointer_v<T>)
        pointers.push_back(argument);
}

template <typename... Parameters, size_t... Index>
void unpack_and_launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, void **addresses,
                       std::index_sequence<Index...>)
{
    const std::tuple<Parameters...> arguments(*static_cast<Parameters *>(addresses[Index])...);
    std::vector<const void *> pointers;
    (note_pointer(pointers, std::get<Index>(arguments)), ...);
    launch(reinterpret_cast<const void *>(kernel), grid, block, pointers,
           [=] { std::apply(kernel, arguments); });
}

} // namespace standin

template <typename Kernel> cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *, Kernel *kernel)
{
    standin::load_kernel(reinterpret_cast<const void *>(kernel));
    return cudaSuccess;
}

template <typename... Parameters>
cudaError_t cudaLaunchKernel(void (*kernel)(Parameters...), dim3 grid, dim3 block, void **addresses, size_t,
                             cudaStream_t)
{
    standin::unpack_and_launch(kernel, grid, block, addresses, std::index_sequence_for<Parameters...>());
    return cudaSuccess;
}

#endif
