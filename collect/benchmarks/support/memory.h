// The memory layer: all that differs between the variants of a benchmark.
//
// A benchmark declares its arrays, says how each is used, and then only asks for the CPU's or the GPU's view.
// The variant decides how an array is allocated and what, if anything, is called to move it.
#ifndef UMSCOPE_BENCHMARKS_MEMORY_H
#define UMSCOPE_BENCHMARKS_MEMORY_H

#include <cstddef>
#include <vector>

enum class Variant {
    Explicit, // malloc, cudaMalloc and cudaMemcpy
    Pinned,   // the same, from page-locked host memory
    ZeroCopy, // page-locked host memory, mapped into the GPU
    Managed,  // cudaMallocManaged and nothing else
    Prefetch, // managed, prefetched to the side that is about to use it
    Advise,   // managed, with advice that follows from the array's Use
};

enum class Use {
    Input,     // the CPU writes it; the GPU only reads
    Result,    // the GPU writes it, perhaps over the CPU's first values; the CPU reads it at the end
    Exchanged, // both sides write it, in turn, many times
    Scratch,   // the CPU never touches it
    Fixed,     // not under study: ordinary device memory with explicit copies, in every variant
};

// Bytes passed to cudaMemcpy so far. A profile of the process must show the same.
struct CopiedBytes {
    size_t to_gpu, to_cpu, within_gpu;
};

// Creates the CUDA context and pays the one-off cost of the variant's first allocation.
// Throws Status::Unsupported if the GPU cannot run the variant.
void memory_start(Variant variant);

// Allocates every buffer that is declared, in order.
void memory_allocate_all();

// Whether the variant moves data by a call that can be timed, rather than on access.
bool memory_moves_by_call();

CopiedBytes memory_copied_bytes();

class Buffer
{
  public:
    // Declares the buffer without allocating it. Throws if all those declared exceed free GPU memory.
    Buffer(size_t bytes, Use use);
    ~Buffer();
    Buffer(const Buffer &) = delete;
    Buffer &operator=(const Buffer &) = delete;

    // Waits for the GPU and brings its writes to the CPU's view. read() does so too.
    void fetch();

    // cudaMemcpy between the GPU's views of two Fixed buffers of one size.
    void copy_within_gpu(Buffer &source);

  protected:
    void *gpu_view();
    void write_bytes(const void *source, size_t bytes);
    void read_bytes(void *destination, size_t bytes);

  private:
    friend void memory_start(Variant variant);
    friend void memory_allocate_all();

    void allocate();
    bool has_two_copies() const;
    void set_read_mostly(bool on);
    void check_cpu_access(size_t bytes) const;

    size_t bytes_;
    Use use_;
    Variant variant_;
    void *host_ = nullptr;
    void *device_ = nullptr;
    bool cpu_wrote_ = false; // since the GPU last had it
    bool with_gpu_ = false;
    bool read_mostly_ = false;
};

template <typename T> class Array : public Buffer
{
  public:
    Array(size_t count, Use use) : Buffer(count * sizeof(T), use)
    {
    }

    // The CPU writes every element, in address order.
    void write(const std::vector<T> &values)
    {
        write_bytes(values.data(), values.size() * sizeof(T));
    }

    // The CPU reads every element, in address order, into a vector of the same length.
    void read(std::vector<T> &values)
    {
        read_bytes(values.data(), values.size() * sizeof(T));
    }

    // The pointer to give a kernel. Ask again after each write() or read().
    T *gpu()
    {
        return static_cast<T *>(gpu_view());
    }
};

#endif
