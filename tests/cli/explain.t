## Findings first, then the traffic. A named range shows under its name.
$ umscope explain fixtures/explain/bouncing.csv --name 0x7f0040000000+64KiB=residual
== fixtures/explain/bouncing.csv
  ! bouncing is synthetic, not measured: a small array bounces between three launches

Add 4 lines, then measure: the profile cannot tell the gain, and allows anything from 500 µs to 1.74
ms instead of 843 µs.

    // before the first launch of relax
    cudaMemPrefetchAsync(residual, 65536, 0, 0);  // 64 KiB
    cudaMemPrefetchAsync(B, 2097152, 0, 0);  // 2 MiB
    // before each launch of relax, if the CPU has used it
    cudaMemcpy((char *)residual + offset, host_buffer, size, cudaMemcpyHostToDevice);  // in place of the CPU's own access
    // after each launch of relax, if the CPU uses it next
    cudaMemcpy(host_buffer, (char *)residual + offset, size, cudaMemcpyDeviceToHost);  // in place of the CPU's own access

The bounds leave out noise between runs. Arrays are inferred from addresses: use your own pointers
and sizes, with a call for each allocation. For CUDA 13's form of the calls, use explain --cuda 13.

2 findings; the first could save at most 195 µs (23% of active time).

1. Demand paging to the GPU
  Saves at most  195 µs (23% of active time)
  Where          B (151 µs), residual (43.8 µs)
  When           from 0.000002 s to 0.000302 s
  Confidence     high
  Evidence       2.06 MiB came to the GPU on demand, in 3 migrations averaging 704 KiB. With the
                 faults and waits, that took 280 µs, or 7.72 GB/s; the largest migrations ran at
                 10.5 GB/s. The GPU raised 5 fault groups there.
  Try            Call cudaMemPrefetchAsync on the kernel's stream before the first launch that uses
                 this memory.

2. Ping-pong between CPU and GPU
  Saves at most  148 µs (18% of active time)
  Where          residual, 64 KiB at 0x7f0040000000
  When           from 0.000457 s to 0.000844 s
  Confidence     high
  Evidence       128 KiB went to the GPU and 128 KiB to the CPU in pages that had already crossed
                 that way; the busiest crossed 6 times. The driver reported no thrashing here.
  Try            Keep the CPU away from this memory between launches, by moving its step to a kernel
                 or doing it less often. Few pages move each time, so let the CPU read and write
                 those values with cudaMemcpy, which leaves the pages on the GPU.

Traffic
2.38 MiB migrated, of which 256 KiB (11%) may be avoidable.

  Class             To GPU   To CPU     Total  Paging time
  first crossing  2.06 MiB   64 KiB  2.12 MiB       313 µs
  repeat           128 KiB  128 KiB   256 KiB       146 µs

  Round trips   192 KiB
  Busiest page  6 crossings, at 0x7f0040000000
  Paging time   459 µs of 843 µs active

By array
  Array            Address    Size   To GPU   To CPU  Avoidable  Most moves  CPU faults  GPU fault groups  Paging time
  B         0x7f0000000000   2 MiB    2 MiB      0 B        0 B           1           0                 2       240 µs
  residual  0x7f0040000000  64 KiB  192 KiB  192 KiB    256 KiB           6           3                 3       219 µs

Some arrays are inferred from the addresses touched; --name 0xADDRESS+SIZE=label names one.

By kernel
  Kernel         Launches    To GPU   To CPU  GPU fault groups  Paging time
  relax(float*)         3  2.19 MiB  192 KiB                 5       459 µs

Paging to the GPU is paid on most steps: 2 of 2 later launches paged.

  Kernel         First launch  Brought in  Later, mean  Brought in  Later paging  Pattern
  relax(float*)        400 µs    2.06 MiB       150 µs      64 KiB  2 of 2        every step

By faulting CPU instruction
  Instruction  Faults  Moved data   To CPU  Copy time  Arrays
     0x400b90       3           3  192 KiB    24.0 µs  residual

To learn more
  - Telling evictions and prefetches from faults needs each migration's cause: use nvprof -o
    FILE.nvvp.

## The paper's copy-back, on a GPU that cannot prefetch.
$ umscope explain samples/diffusion3d/diffusion3d-managed.csv.gz | sed '/^Traffic/,$d'
== samples/diffusion3d/diffusion3d-managed.csv.gz
  ! diffusion3d-managed is synthetic, not measured: byte totals, fault count and upload times from
    Li et al. 2015; all other times invented

There is little to gain: 1 line would save at most 72.8 ms of 1.65 s.

    // where the CPU fills it
    cudaMemcpy(A, host_buffer, 67108864, cudaMemcpyDefault);  // 64 MiB

  Moved  128 MiB instead of 192 MiB

The bounds leave out noise between runs. Arrays are inferred from addresses: use your own pointers
and sizes, with a call for each allocation.

1 finding, which could save at most 72.8 ms (4.4% of active time).

1. Copied to the CPU before any GPU work
  Saves at most  72.8 ms (4.4% of active time)
  Where          A, 64 MiB at 0x7f0000000000
  When           from 0.000 s to 0.073 s
  Confidence     high
  Evidence       64 MiB moved to the CPU in 16,384 migrations before the GPU had done any work. On
                 this platform managed memory starts on the GPU, so the CPU's first touch fetches
                 pages that hold nothing yet.
  Try            Initialise it on the GPU, with a kernel or cudaMemset. If the data comes from the
                 CPU, fill a host buffer and copy it in with cudaMemcpy.

$ umscope explain --json fixtures/explain/bouncing.csv | sed -n '/"traffic_bytes"/,/"paging_ns"/p' | sed -n 1,13p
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
demand_paging,Demand paging to the GPU,false,0x7f0000000000,1073807360,,2162688,201001,,high
ping_pong,Ping-pong between CPU and GPU,true,0x7f0040000000,65536,,262144,148000,,high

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
  ! Arrays are inferred from this window alone, so their letters and bounds may not be the whole
    run's. To keep those, pass them with --name.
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
