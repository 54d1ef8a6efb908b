## Findings first, then the traffic. A named range shows under its name.
$ umscope explain fixtures/explain/bouncing.csv --name 0x7f0040000000+64KiB=residual
== fixtures/explain/bouncing.csv
  ! bouncing is synthetic, not measured: a small array bounces between three launches

3 findings; the first could save at most 146 µs (17% of active time).

1. Ping-pong between CPU and GPU
  Saves at most  146 µs (17% of active time)
  Where          0x7f0040000000 + 64 KiB, in residual
  Confidence     high
  Evidence       128 KiB went to the GPU and 128 KiB to the CPU in pages that had already crossed
                 that way; the busiest crossed 6 times. The driver reported no thrashing here.
  Try            Keep the CPU away from this memory between launches, by moving its step to a kernel
                 or doing it less often. Few pages move each time, so give those values an
                 allocation of their own, leave it on the host and let the GPU reach it over the
                 link (cudaMemAdviseSetPreferredLocation and SetAccessedBy).

    // CUDA 12 and earlier
    cudaMemAdvise(ptr, size, cudaMemAdviseSetPreferredLocation, cudaCpuDeviceId);
    cudaMemAdvise(ptr, size, cudaMemAdviseSetAccessedBy, 0);
    // CUDA 13
    cudaMemAdvise(ptr, size, cudaMemAdviseSetPreferredLocation, {cudaMemLocationTypeHost, 0});
    cudaMemAdvise(ptr, size, cudaMemAdviseSetAccessedBy, {cudaMemLocationTypeDevice, 0});

2. Demand paging to the GPU
  Saves at most  107 µs (13% of active time)
  Where          0x7f0000000000 + 2 MiB
  Confidence     high
  Evidence       2 MiB came to the GPU on demand, in 2 migrations averaging 1 MiB. With the faults
                 and waits, that took 240 µs, or 8.74 GB/s; this GPU's link carries at most 15.8
                 GB/s. Kernels raised 2 fault groups in this range.
  Try            Call cudaMemPrefetchAsync on the kernel's stream before the first launch that uses
                 this memory.

    // CUDA 12 and earlier
    cudaMemPrefetchAsync(ptr, size, 0, stream);
    // CUDA 13
    cudaMemPrefetchAsync(ptr, size, {cudaMemLocationTypeDevice, 0}, 0, stream);

3. Demand paging to the GPU
  Saves at most  35.8 µs (4.3% of active time)
  Where          0x7f0040000000 + 64 KiB, in residual
  Confidence     high
  Evidence       64 KiB came to the GPU on demand, in 1 migration averaging 64 KiB. With the faults
                 and waits, that took 40.0 µs, or 1.64 GB/s; this GPU's link carries at most 15.8
                 GB/s. Kernels raised 3 fault groups in this range.
  Try            Call cudaMemPrefetchAsync on the kernel's stream before the first launch that uses
                 this memory.

    // CUDA 12 and earlier
    cudaMemPrefetchAsync(ptr, size, 0, stream);
    // CUDA 13
    cudaMemPrefetchAsync(ptr, size, {cudaMemLocationTypeDevice, 0}, 0, stream);

Traffic
2.38 MiB migrated, of which 256 KiB (11%) may be avoidable.

  Class                 To GPU        To CPU         Total   Paging time
  first crossing      2.06 MiB        64 KiB      2.12 MiB        313 µs
  repeat               128 KiB       128 KiB       256 KiB        146 µs
  copy-back                0 B           0 B           0 B             0
  eviction        not recorded  not recorded  not recorded  not recorded
  refetch         not recorded  not recorded  not recorded  not recorded

  Round trips   192 KiB
  Busiest page  6 crossings, at 0x7f0040000000
  Paging time   459 µs of 843 µs active

By address range
         Address    Size  Name       To GPU   To CPU  Beyond first  Crossings  CPU faults  GPU groups  Paging time
  0x7f0000000000   2 MiB              2 MiB      0 B           0 B          1           0           2       240 µs
  0x7f0040000000  64 KiB  residual  192 KiB  192 KiB       256 KiB          6           3           3       219 µs

Unnamed ranges are inferred from the addresses touched, and one may hold several arrays. --name
0xADDRESS+SIZE=label names one.

By kernel
  Kernel         Launches    To GPU   To CPU  GPU groups  Paging time
  relax(float*)         3  2.19 MiB  192 KiB           5       459 µs

Between launches, what comes to a GPU counts for the next kernel, and what leaves it for the last.

First launch against steady state
Paging to the GPU is paid on most steps.

  First launches  1 of 1 paged, bringing in 2.06 MiB in 280 µs
  Later launches  2 of 2 paged, bringing in 128 KiB in 80.0 µs

  Kernel         First launch  Brought in  Later, mean  Brought in  Later paging  Pattern
  relax(float*)        400 µs    2.06 MiB       150 µs      64 KiB  2 of 2        every step

By faulting CPU instruction
  Instruction  Faults  Moved data   To CPU  Copy time  Lowest address
     0x400b90       3           3  192 KiB    24.0 µs  0x7f0040000000

To learn more
  - Telling evictions and prefetches from faults needs each migration's cause: use nvprof -o
    FILE.nvvp.

## The paper's copy-back, on a GPU that cannot prefetch.
$ umscope explain samples/diffusion3d/diffusion3d-managed.csv.gz | sed '/^Traffic/,$d'
== samples/diffusion3d/diffusion3d-managed.csv.gz
  ! diffusion3d-managed is synthetic, not measured: byte totals, fault count and upload times from
    Li et al. 2015; all other times invented

1 finding, which could save at most 72.8 ms (4.4% of active time).

1. Copied to the CPU before any GPU work
  Saves at most  72.8 ms (4.4% of active time)
  Where          0x7f0000000000 + 64 MiB
  Confidence     high
  Evidence       64 MiB moved to the CPU in 16,384 migrations before the GPU had done any work. On
                 this platform managed memory starts on the GPU, so the CPU's first touch fetches
                 pages that hold nothing yet.
  Try            Initialise it on the GPU, with a kernel or cudaMemset. If the data comes from the
                 CPU, fill a host buffer and copy it in with cudaMemcpy.

    cudaMemcpy(ptr, host_buffer, size, cudaMemcpyDefault);

$ umscope explain --json fixtures/explain/bouncing.csv | sed -n '/"traffic_bytes"/,/"paging_ns"/p' | head -13
      "traffic_bytes": {
        "first": 2228224,
        "repeat": 262144,
        "copy_back": 0,
        "eviction": null,
        "refetch": null
      },
      "round_trip_bytes": 196608,
      "most_crossings": 6,
      "basis": "trace",
      "active_ns": 843000,
      "paging_ns": 459000,

$ umscope explain --csv fixtures/explain/bouncing.csv | cut -d, -f4-13
id,title,waste,address,size,label,bytes,at_most_ns,overlaps,confidence
ping_pong,Ping-pong between CPU and GPU,true,0x7f0040000000,65536,,262144,146000,,high
demand_paging,Demand paging to the GPU,false,0x7f0000000000,2097152,,2097152,106848,,high
demand_paging,Demand paging to the GPU,false,0x7f0040000000,65536,,65536,35839,,high

$ umscope explain --csv --table classes fixtures/explain/bouncing.csv | cut -d, -f4-
class,htod_bytes,dtoh_bytes,dtod_bytes,bytes,paging_ns
first,2162688,65536,0,2228224,313000
repeat,131072,131072,0,262144,146000
copy_back,0,0,0,0,0
eviction,,,,,
refetch,,,,,

$ umscope explain --csv --table kernels fixtures/explain/bouncing.csv | cut -d, -f4-11
name,launches,htod_bytes,dtoh_bytes,dtod_bytes,gpu_fault_groups,paging_ns,pattern
relax(float*),3,2293760,196608,0,5,459000,every_step

## A window hides earlier crossings, and the output says so.
$ umscope explain --from 300us fixtures/explain/bouncing.csv | grep -A1 -E '!|migrated'
umscope: fixtures/explain/bouncing.csv: note: a kernel that was already running when the window began is left out. Start the window before it to count its time. [kernel_running]
  ! bouncing is synthetic, not measured: a small array bounces between three launches

--
320 KiB migrated, of which 192 KiB (60%) may be avoidable.

  ! Crossings outside the window are not seen, so some first crossings may be repeats.

$ umscope explain --name grid fixtures/explain/bouncing.csv
umscope: --name 'grid' is not 0xADDRESS+SIZE=label, such as 0x7f0000000000+64MiB=grid
See 'umscope explain --help'.
[2]

$ umscope explain --name 0x1000+8KB=a --name 0x2000+1=b fixtures/explain/bouncing.csv
umscope: --name '0x2000+1=b' overlaps the array named 'a'
See 'umscope explain --help'.
[2]

$ umscope explain --table ranges fixtures/explain/bouncing.csv
umscope: --table goes with --csv
See 'umscope explain --help'.
[2]
