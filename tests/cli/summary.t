$ umscope summary fixtures/recording/every-row.csv
== fixtures/recording/every-row.csv
  ! every-row is synthetic, not measured: an invented run with every kind of row
  ! every-row is incomplete (note dropped_records), so its figures may be too low.

2 kernel launches took 410 µs; 1 MiB copied to the GPU and 4 B to the CPU; 2.06 MiB migrated to the
GPU and 68 KiB to the CPU.

  Format        umscope-recording
  Command       ./add --size 4m
  Process       4242
  GPU           Test GPU (0), Test GPU (1)
  Tool version  umscope recorder, CUPTI 130000
  Driver        580.95.05 (CUDA 13.0)
  Host          node1
  Exit status   0
  Records       from 0.000001 s to 0.000910 s

Kernels
     Time  Share  Launches     Mean  Longest  Name
   400 µs    98%         1   400 µs   400 µs  void add<float>(int, float*, float*)
  10.0 µs   2.4%         1  10.0 µs  10.0 µs  scale(float*)

Transfers
  Transfer              Memory             Count      Size     Time  Bandwidth
  Memset                device                 1     4 KiB  1.00 µs  4.10 GB/s
  Copy to GPU           pageable → device      1     1 MiB   100 µs  10.5 GB/s
  Copy to CPU           device → pinned        1       4 B  1.00 µs  4.00 MB/s
  Copy GPU to GPU       device → device        2    24 KiB  4.00 µs  6.14 GB/s
  Migration to GPU      managed                3  2.06 MiB   179 µs  12.1 GB/s
  Migration to CPU      managed                2    68 KiB  7.00 µs  9.95 GB/s
  Migration GPU to GPU  managed                1     8 KiB  2.00 µs  4.10 GB/s

Unified Memory
  CPU faults      2
  GPU faults      7 in 1 group; their durations sum to 90.0 µs
  Thrashing       1 record, size 4 KiB
  Throttling      1 record, time 50.0 µs
  Remote mapping  1 record, size 4 KiB

By GPU
  GPU           Launches  Kernel time    Copied  Migrated  Fault groups
  Test GPU (0)         1       400 µs  1.02 MiB  2.14 MiB             1
  Test GPU (1)         1      10.0 µs       0 B       0 B             0

API calls
     Time  Share  Calls     Mean  Longest  Name
   110 µs    94%      1   110 µs   110 µs  cudaMemcpy
  5.00 µs   4.3%      1  5.00 µs  5.00 µs  cudaLaunchKernel
  2.00 µs   1.7%      1  2.00 µs  2.00 µs  cudaMallocManaged

NVTX ranges
    Time  Instances    Mean  Longest  Name
  900 µs          1  900 µs   900 µs  step "one", timed
umscope: fixtures/recording/every-row.csv: note: line 28: the profiler dropped records (3 in all). Totals are lower bounds; profile a shorter run, or give the profiler larger buffers. [dropped_records]
$ umscope summary --csv samples/diffusion3d
source,synthetic,notes,format,pid,command,kernel_count,kernel_ns,copy_htod_bytes,copy_dtoh_bytes,copy_dtod_bytes,um_htod_bytes,um_dtoh_bytes,um_dtod_bytes,cpu_faults,gpu_fault_groups,gpu_faults
samples/diffusion3d/diffusion3d-explicit.csv,true,,nvprof-csv-trace,,,1000,1500000000,67108864,67108864,0,0,0,0,0,0,0
samples/diffusion3d/diffusion3d-managed.csv.gz,true,,nvprof-csv-trace,,,1000,1500000000,0,0,0,67108864,134217728,0,32768,0,0
