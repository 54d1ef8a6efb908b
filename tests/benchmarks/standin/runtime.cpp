// The stand-in's memory, queue and log. Page protection is what lets it see the CPU's accesses.
#include "tests/benchmarks/standin/grid.h"

#include <nvtx3/nvToolsExt.h>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <string>

using standin::violation;

namespace
{

enum class Kind {
    Device,
    Pinned,
    Mapped,
    Managed
};

// An allocation ends where an inaccessible page begins, so an overrun of one word is caught.
struct Allocation {
    Kind kind;
    std::string name; // "#1" is the first allocation since a range was last opened
    std::string touch_line;
    char *pages, *start;
    size_t page_bytes, bytes;
};

std::vector<Allocation> allocations;
std::vector<std::function<void()>> queue;
std::vector<const void *> loaded_kernels;
int allocations_made;
int log_file = -1;

void log_line(const std::string &line)
{
    if (log_file >= 0 && (write(log_file, line.data(), line.size()) < 0 || write(log_file, "\n", 1) < 0))
        violation("cannot write the log");
}

Allocation *find(const void *address)
{
    for (Allocation &allocation : allocations)
        if (address >= allocation.start && address < allocation.start + allocation.bytes)
            return &allocation;
    return nullptr;
}

void set_access(const Allocation &allocation, bool open)
{
    mprotect(allocation.pages, allocation.page_bytes, open ? PROT_READ | PROT_WRITE : PROT_NONE);
}

void set_all_access(bool open)
{
    for (const Allocation &allocation : allocations)
        if (allocation.kind != Kind::Pinned)
            set_access(allocation, open);
}

void on_fault(int, siginfo_t *fault, void *)
{
    const Allocation *allocation = find(fault->si_addr);
    if (!allocation)
        violation("an access outside every allocation");
    if (allocation->kind == Kind::Device)
        violation("the CPU touched device memory");
    if (!queue.empty())
        violation("the CPU touched shared memory before waiting for the GPU");
    log_line(allocation->touch_line);
    set_access(*allocation, true);
}

__attribute__((constructor)) void start_runtime()
{
    if (const char *path = getenv("STANDIN_LOG"))
        log_file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644);
    struct sigaction action = {};
    action.sa_sigaction = on_fault;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGSEGV, &action, nullptr);
}

cudaError_t allocate(void **memory, size_t bytes, Kind kind, const char *call)
{
    const size_t page = static_cast<size_t>(sysconf(_SC_PAGESIZE)),
                 page_bytes = (bytes + page - 1) / page * page;
    void *mapping = mmap(nullptr, page_bytes + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        violation("out of memory");
    char *pages = static_cast<char *>(mapping);
    const std::string name = "#" + std::to_string(++allocations_made);
    const Allocation allocation = {kind,       name, "cpu " + name, pages, pages + page_bytes - bytes,
                                   page_bytes, bytes};
    set_access(allocation, true);
    memset(pages, 0xFF, page_bytes); // NaN as floats: nothing may rely on fresh memory being zero
    set_access(allocation, kind == Kind::Pinned);
    allocations.push_back(allocation);
    log_line(std::string(call) + " " + name + " " + std::to_string(bytes));
    *memory = allocation.start;
    return cudaSuccess;
}

const Allocation &whole(const void *memory, std::initializer_list<Kind> kinds)
{
    const Allocation *allocation = find(memory);
    if (!allocation || allocation->start != memory ||
        std::count(kinds.begin(), kinds.end(), allocation->kind) == 0)
        violation("a call was given the wrong kind of memory");
    return *allocation;
}

const Allocation &whole(const void *memory, size_t bytes, Kind kind)
{
    const Allocation &allocation = whole(memory, {kind});
    if (bytes != allocation.bytes)
        violation("a call does not cover its allocation exactly");
    return allocation;
}

void enqueue(const std::function<void()> &work)
{
    queue.push_back(work);
    set_all_access(false);
}

void drain()
{
    if (queue.empty())
        return;
    set_all_access(true);
    for (const auto &work : queue)
        work();
    queue.clear();
    set_all_access(false);
}

cudaError_t release(const Allocation &allocation)
{
    drain();
    log_line("free " + allocation.name);
    munmap(allocation.pages, allocation.page_bytes + static_cast<size_t>(sysconf(_SC_PAGESIZE)));
    allocations.erase(allocations.begin() + (&allocation - allocations.data()));
    return cudaSuccess;
}

#if CUDART_VERSION >= 13000
using Place = cudaMemLocation;

std::string side(Place place)
{
    if (place.type == cudaMemLocationTypeHost)
        return "cpu";
    return place.type == cudaMemLocationTypeDevice && place.id == 0 ? "gpu" : "nowhere";
}
#else
using Place = int;

std::string side(Place place)
{
    if (place == cudaCpuDeviceId)
        return "cpu";
    return place == 0 ? "gpu" : "nowhere";
}
#endif

} // namespace

const char *cudaGetErrorString(cudaError_t)
{
    return "no error";
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int)
{
    const char *gpu = getenv("STANDIN_GPU");
    *value = !gpu || (strcmp(gpu, "kepler") == 0 && attribute == cudaDevAttrManagedMemory);
    return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize()
{
    if (!queue.empty())
        log_line("wait");
    drain();
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes)
{
    const char *given = getenv("STANDIN_FREE_BYTES");
    *free_bytes = *total_bytes = given ? strtoull(given, nullptr, 10) : size_t{1} << 30;
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **memory, size_t bytes)
{
    return allocate(memory, bytes, Kind::Device, "device");
}

cudaError_t cudaMallocManaged(void **memory, size_t bytes, unsigned)
{
    return allocate(memory, bytes, Kind::Managed, "managed");
}

cudaError_t cudaHostAlloc(void **memory, size_t bytes, unsigned flags)
{
    if (flags == cudaHostAllocMapped)
        return allocate(memory, bytes, Kind::Mapped, "mapped");
    return allocate(memory, bytes, Kind::Pinned, "pinned");
}

cudaError_t cudaHostGetDevicePointer(void **device, void *host, unsigned)
{
    *device = whole(host, {Kind::Mapped}).start;
    return cudaSuccess;
}

cudaError_t cudaFree(void *memory)
{
    return release(whole(memory, {Kind::Device, Kind::Managed}));
}

cudaError_t cudaFreeHost(void *memory)
{
    return release(whole(memory, {Kind::Pinned, Kind::Mapped}));
}

cudaError_t cudaMemcpy(void *destination, const void *source, size_t bytes, cudaMemcpyKind kind)
{
    static const char *const DIRECTIONS[] = {"htod", "dtoh", "dtod"};
    const Allocation &device =
        whole(kind == cudaMemcpyDeviceToHost ? source : destination, bytes, Kind::Device);
    log_line(std::string("copy ") + DIRECTIONS[kind] + " " + device.name + " " + std::to_string(bytes));
    enqueue([=] { memcpy(destination, source, bytes); });
    drain();
    return cudaSuccess;
}

#if CUDART_VERSION >= 13000
cudaError_t cudaMemPrefetchAsync(const void *memory, size_t bytes, Place to, unsigned, cudaStream_t)
#else
cudaError_t cudaMemPrefetchAsync(const void *memory, size_t bytes, Place to, cudaStream_t)
#endif
{
    log_line("prefetch " + whole(memory, bytes, Kind::Managed).name + " " + side(to));
    enqueue([] {});
    return cudaSuccess;
}

cudaError_t cudaMemAdvise(const void *memory, size_t bytes, cudaMemoryAdvise advice, Place place)
{
    const std::string name = whole(memory, bytes, Kind::Managed).name;
    if (advice == cudaMemAdviseSetReadMostly)
        log_line("advise " + name + " read-mostly");
    else if (advice == cudaMemAdviseUnsetReadMostly)
        log_line("advise " + name + " writable");
    else
        log_line("advise " + name + (advice == cudaMemAdviseSetAccessedBy ? " accessed-by " : " prefer ") +
                 side(place));
    return cudaSuccess;
}

void standin::load_kernel(const void *kernel)
{
    loaded_kernels.push_back(kernel);
}

void standin::launch(const void *kernel, dim3 grid, dim3 block, const std::vector<const void *> &pointers,
                     const std::function<void()> &thread)
{
    if (kernel && std::count(loaded_kernels.begin(), loaded_kernels.end(), kernel) == 0)
        violation("a kernel was launched without being preloaded");
    std::string line = "launch";
    for (const void *pointer : pointers) {
        const Allocation *allocation = find(pointer);
        if (!allocation || allocation->kind == Kind::Pinned)
            violation("a kernel was given host memory");
        line += " " + allocation->name;
    }
    log_line(line);
    enqueue([=] { run_grid(grid, block, thread); });
}

void nvtxMarkA(const char *name)
{
    log_line(std::string("mark ") + name);
}

void nvtxRangePushA(const char *name)
{
    allocations_made = 0;
    log_line(std::string("open ") + name);
}

void nvtxRangePop()
{
    if (!queue.empty())
        violation("a range was closed before the GPU had finished");
    log_line("close");
}
