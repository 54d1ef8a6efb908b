#include "collect/benchmarks/support/managed.h"

#include "collect/benchmarks/support/failure.h"

namespace
{

constexpr int GPU = 0; // the first of CUDA_VISIBLE_DEVICES

// CUDA 13 names a place with a struct where CUDA 12 takes a device number.
#if CUDART_VERSION >= 13000
cudaMemLocation location(Side side)
{
    cudaMemLocation place = {};
    place.type = side == Side::Gpu ? cudaMemLocationTypeDevice : cudaMemLocationTypeHost;
    place.id = GPU;
    return place;
}
#else
int location(Side side)
{
    return side == Side::Gpu ? GPU : cudaCpuDeviceId;
}
#endif

bool gpu_has(cudaDeviceAttr attribute)
{
    int value = 0;
    CHECK_CUDA(cudaDeviceGetAttribute(&value, attribute, GPU));
    return value != 0;
}

} // namespace

bool managed_is_built()
{
    return true;
}

void managed_require_support(Variant variant)
{
    if (!gpu_has(cudaDevAttrManagedMemory))
        throw Failure(Status::Unsupported, "this GPU has no managed memory");
    if (variant != Variant::Managed && !gpu_has(cudaDevAttrConcurrentManagedAccess))
        throw Failure(Status::Unsupported,
                      "prefetching and advice need concurrent managed access, which this system lacks");
}

void *managed_allocate(size_t bytes)
{
    void *memory = nullptr;
    CHECK_CUDA(cudaMallocManaged(&memory, bytes, cudaMemAttachGlobal));
    return memory;
}

void managed_advise(void *memory, size_t bytes, Use use)
{
    if (use == Use::Exchanged) {
        // The pages stay on the host and the GPU reaches across, so they stop moving to and fro.
        CHECK_CUDA(cudaMemAdvise(memory, bytes, cudaMemAdviseSetPreferredLocation, location(Side::Cpu)));
        CHECK_CUDA(cudaMemAdvise(memory, bytes, cudaMemAdviseSetAccessedBy, location(Side::Gpu)));
    } else if (use == Use::Scratch) {
        // Not for results: from driver 590 the CPU would fault on each page that it takes from there.
        CHECK_CUDA(cudaMemAdvise(memory, bytes, cudaMemAdviseSetPreferredLocation, location(Side::Gpu)));
    }
}

void managed_set_read_mostly(void *memory, size_t bytes, bool on)
{
    CHECK_CUDA(cudaMemAdvise(memory, bytes, on ? cudaMemAdviseSetReadMostly : cudaMemAdviseUnsetReadMostly,
                             location(Side::Gpu)));
}

void managed_prefetch(void *memory, size_t bytes, Side to)
{
#if CUDART_VERSION >= 13000
    CHECK_CUDA(cudaMemPrefetchAsync(memory, bytes, location(to), 0, nullptr));
#else
    CHECK_CUDA(cudaMemPrefetchAsync(memory, bytes, location(to), nullptr));
#endif
}
