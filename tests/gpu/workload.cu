// Programs of known content for test_hardware.py. They use device, pinned and pageable host memory, and never
// managed memory, so they are safe on a GPU that others share.
#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

static void check(cudaError_t result)
{
    if (result != cudaSuccess) {
        std::fprintf(stderr, "workload: %s\n", cudaGetErrorString(result));
        std::exit(70);
    }
}

template <typename T> __global__ void increment(T *values, size_t count)
{
    size_t i = blockIdx.x * static_cast<size_t>(blockDim.x) + threadIdx.x;
    if (i < count)
        values[i] += 1;
}

static char *device_bytes(size_t size)
{
    char *bytes = nullptr;
    check(cudaMalloc(&bytes, size));
    return bytes;
}

// Copies `size` bytes to the GPU, runs one kernel, and copies them back.
static void round_trip(size_t size)
{
    std::vector<char> host(size, 1);
    char *device = device_bytes(size);
    check(cudaMemcpy(device, host.data(), size, cudaMemcpyHostToDevice));
    increment<<<(size + 255) / 256, 256>>>(device, size);
    check(cudaMemcpy(host.data(), device, size, cudaMemcpyDeviceToHost));
    check(cudaFree(device));
    if (host.back() != 2)
        std::exit(71);
}

static void launch_as_graph(char *device, int times)
{
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t instance;
    check(cudaStreamCreate(&stream));
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    increment<<<1, 32, 0, stream>>>(device, 32);
    check(cudaStreamEndCapture(stream, &graph));
    check(cudaGraphInstantiateWithFlags(&instance, graph, 0));
    for (int i = 0; i < times; i++)
        check(cudaGraphLaunch(instance, stream));
    check(cudaStreamSynchronize(stream));
}

static void copies()
{
    const size_t size = 64 << 20;
    nvtxRangePushA("before \"CUDA\" starts");
    round_trip(1000003);
    nvtxRangePop();

    nvtxRangePushA("pinned");
    char *pinned = nullptr;
    check(cudaMallocHost(&pinned, size));
    char *first = device_bytes(size);
    char *second = device_bytes(size);
    check(cudaMemset(first, 0, 12345));
    check(cudaMemcpyAsync(first, pinned, size, cudaMemcpyHostToDevice));
    check(cudaMemcpyAsync(second, first, size / 2, cudaMemcpyDeviceToDevice));
    check(cudaMemcpy(pinned, second, 7, cudaMemcpyDeviceToHost));
    nvtxRangePop();

    launch_as_graph(first, 3);
    std::thread(round_trip, 4096).join();
    std::puts("copied");
}

static void wait_for(pid_t child)
{
    int status = 0;
    if (waitpid(child, &status, 0) != child || status != 0)
        std::exit(72);
}

// Two children that use CUDA, then the parent, then a child that inherits the parent's live CUDA state and
// exits.
static void forks()
{
    for (size_t size : {2000, 3000}) {
        pid_t child = fork();
        if (child == 0) {
            round_trip(size);
            std::exit(0);
        }
        wait_for(child);
    }
    round_trip(600);
    pid_t child = fork();
    if (child == 0) {
        nvtxRangePushA("child without CUDA");
        nvtxRangePop();
        std::exit(0);
    }
    wait_for(child);
    round_trip(400);
}

// Prints the seconds that `count` launches took, start-up left out.
static void launches(int count)
{
    char *device = device_bytes(32);
    increment<<<1, 32>>>(device, 32);
    check(cudaDeviceSynchronize());
    auto start = std::chrono::steady_clock::now();
    for (int i = 1; i < count; i++)
        increment<<<1, 32>>>(device, 32);
    check(cudaDeviceSynchronize());
    std::printf("%f\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

// Likewise for `count` allocations, each freed at once. They come from a block that the driver already has.
static void allocations(int count)
{
    device_bytes(32);
    auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < count; i++)
        check(cudaFree(device_bytes(32)));
    std::printf("%f\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

int main(int argc, char **argv)
{
    std::string mode = argc > 1 ? argv[1] : "";
    if (mode == "copies") {
        copies();
        return argc > 2 ? std::atoi(argv[2]) : 0;
    }
    if (mode == "forks") {
        forks();
    } else if (mode == "range-then-forks") {
        nvtxRangePushA("parent");
        nvtxRangePop();
        forks();
    } else if (mode == "launches" && argc > 2) {
        launches(std::atoi(argv[2]));
    } else if (mode == "allocations" && argc > 2) {
        allocations(std::atoi(argv[2]));
    } else if (mode == "resets") {
        round_trip(1000);
        check(cudaDeviceReset());
        round_trip(200);
        check(cudaDeviceReset());
    } else if (mode == "idle") { // until it is killed, with nothing running on the GPU
        round_trip(5000);
        sleep(1);
        std::printf("%d\n", getpid());
        std::fflush(stdout);
        sleep(60);
    } else {
        std::fputs("usage: workload copies [STATUS] | forks | range-then-forks | launches COUNT | "
                   "allocations COUNT | resets | idle\n",
                   stderr);
        return 2;
    }
    return 0;
}
