#include "collect/benchmarks/support/memory.h"

#include "collect/benchmarks/support/failure.h"
#include "collect/benchmarks/support/managed.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>

namespace
{

constexpr size_t SMALLEST_PAGE = 4096;

Variant chosen_variant;
size_t free_gpu_bytes;
size_t declared_bytes;
std::vector<Buffer *> declared;
CopiedBytes copied;

bool is_managed(Variant variant)
{
    return variant == Variant::Managed || variant == Variant::Prefetch || variant == Variant::Advise;
}

// One large memcpy may run backwards or interleave pages, and the order of access decides the page faults.
void copy_in_address_order(void *destination, const void *source, size_t bytes)
{
    for (size_t done = 0; done < bytes; done += SMALLEST_PAGE)
        memcpy(static_cast<char *>(destination) + done, static_cast<const char *>(source) + done,
               std::min(SMALLEST_PAGE, bytes - done));
}

void *allocate_pageable(size_t bytes)
{
    void *memory = malloc(bytes);
    if (!memory)
        throw std::bad_alloc();
    return memory;
}

} // namespace

void memory_start(Variant variant)
{
    chosen_variant = variant;
    if (is_managed(variant))
        managed_require_support(variant);
    size_t total_gpu_bytes = 0;
    CHECK_CUDA(cudaMemGetInfo(&free_gpu_bytes, &total_gpu_bytes));
    Buffer first_allocation(SMALLEST_PAGE, Use::Input);
    first_allocation.allocate();
}

void memory_allocate_all()
{
    for (Buffer *buffer : declared)
        buffer->allocate();
}

bool memory_moves_by_call()
{
    return chosen_variant == Variant::Explicit || chosen_variant == Variant::Pinned ||
           chosen_variant == Variant::Prefetch;
}

CopiedBytes memory_copied_bytes()
{
    return copied;
}

Buffer::Buffer(size_t bytes, Use use)
    : bytes_(bytes), use_(use), variant_(use == Use::Fixed ? Variant::Explicit : chosen_variant)
{
    // Every variant has the same limit: managed memory would accept more, and can then stall the whole GPU.
    if (bytes > free_gpu_bytes - declared_bytes)
        throw Failure(Status::Unusable, "this size needs at least " + std::to_string(declared_bytes + bytes) +
                                            " bytes of GPU memory, and " + std::to_string(free_gpu_bytes) +
                                            " are free; give a smaller --size");
    declared.push_back(this);
    declared_bytes += bytes;
}

Buffer::~Buffer()
{
    declared.erase(std::find(declared.begin(), declared.end(), this));
    declared_bytes -= bytes_;
    if (device_ && variant_ != Variant::ZeroCopy)
        cudaFree(device_);
    if (variant_ == Variant::Explicit)
        free(host_);
    else if (host_ && !is_managed(variant_))
        cudaFreeHost(host_);
}

bool Buffer::has_two_copies() const
{
    return variant_ == Variant::Explicit || variant_ == Variant::Pinned;
}

void Buffer::allocate()
{
    if (is_managed(variant_)) {
        host_ = device_ = managed_allocate(bytes_);
        if (variant_ == Variant::Advise)
            managed_advise(device_, bytes_, use_);
    } else if (variant_ == Variant::ZeroCopy) {
        CHECK_CUDA(cudaHostAlloc(&host_, bytes_, cudaHostAllocMapped));
        CHECK_CUDA(cudaHostGetDevicePointer(&device_, host_, 0));
    } else {
        CHECK_CUDA(cudaMalloc(&device_, bytes_));
        if (use_ == Use::Scratch)
            return;
        if (variant_ == Variant::Pinned)
            CHECK_CUDA(cudaHostAlloc(&host_, bytes_, cudaHostAllocDefault));
        else
            host_ = allocate_pageable(bytes_);
    }
}

void Buffer::set_read_mostly(bool on)
{
    if (variant_ == Variant::Advise && use_ == Use::Input && read_mostly_ != on)
        managed_set_read_mostly(device_, bytes_, on);
    read_mostly_ = on;
}

void *Buffer::gpu_view()
{
    if (has_two_copies() && cpu_wrote_) {
        CHECK_CUDA(cudaMemcpy(device_, host_, bytes_, cudaMemcpyHostToDevice));
        copied.to_gpu += bytes_;
    } else if (variant_ == Variant::Prefetch && !with_gpu_) {
        managed_prefetch(device_, bytes_, Side::Gpu);
    }
    set_read_mostly(true);
    cpu_wrote_ = false;
    with_gpu_ = true;
    return device_;
}

void Buffer::fetch()
{
    if (variant_ == Variant::Prefetch && with_gpu_)
        managed_prefetch(host_, bytes_, Side::Cpu);
    // Needed even for a buffer that no kernel was given: before Pascal, and on Windows, the CPU may touch no
    // managed memory while any kernel runs.
    CHECK_CUDA(cudaDeviceSynchronize());
    if (has_two_copies() && with_gpu_ && use_ != Use::Input) {
        CHECK_CUDA(cudaMemcpy(host_, device_, bytes_, cudaMemcpyDeviceToHost));
        copied.to_cpu += bytes_;
    }
    with_gpu_ = false;
}

void Buffer::copy_within_gpu(Buffer &source)
{
    CHECK_CUDA(cudaMemcpy(gpu_view(), source.gpu_view(), bytes_, cudaMemcpyDeviceToDevice));
    copied.within_gpu += bytes_;
}

void Buffer::check_cpu_access(size_t bytes) const
{
    if (!host_ || use_ == Use::Scratch || bytes != bytes_)
        throw std::logic_error("the CPU's access does not match the array's declaration");
}

void Buffer::write_bytes(const void *source, size_t bytes)
{
    check_cpu_access(bytes);
    if (has_two_copies())
        with_gpu_ = false; // every byte is replaced, so there is nothing to copy back
    fetch();
    set_read_mostly(false);
    copy_in_address_order(host_, source, bytes);
    cpu_wrote_ = true;
}

void Buffer::read_bytes(void *destination, size_t bytes)
{
    check_cpu_access(bytes);
    fetch();
    copy_in_address_order(destination, host_, bytes);
}
