## The identity of Li et al. 2015, from a profile and from bare numbers.
$ umscope faults samples/diffusion3d/diffusion3d-managed.csv.gz --array-size 256x256x256x4
== samples/diffusion3d/diffusion3d-managed.csv.gz
  ! diffusion3d-managed is synthetic, not measured: byte totals, fault count and upload times from
    Li et al. 2015; all other times invented

Exact: 32,768 CPU faults × 4 KiB is the 128 MiB that moved to the CPU.

  Faults × page size  32768 × 4 KiB = 128 MiB = 2 × 64 MiB array
  Page size           4 KiB (inferred)
  Moved to the CPU    128 MiB = 2 × 64 MiB array
  Moved to the GPU    64 MiB = 1 × 64 MiB array, in bulk at kernel launches
$ umscope faults --count 32768 --bytes 128MB --array-size 64MB
Exact: 32,768 CPU faults × 4 KiB is the 128 MiB that moved to the CPU.

  Faults × page size  32768 × 4 KiB = 128 MiB = 2 × 64 MiB array
  Page size           4 KiB (assumed; --page-size sets it)
  Moved to the CPU    128 MiB = 2 × 64 MiB array
$ umscope faults --count 32768 --array-size 64MB
Not checkable: the bytes that moved to the CPU were not given.

  Faults × page size  32768 × 4 KiB = 128 MiB = 2 × 64 MiB array
  Page size           4 KiB (assumed; --page-size sets it)

Add --bytes with the bytes that moved to the CPU.
[3]

## A remainder on either side is a mismatch.
$ umscope faults --count 4 --bytes 32KB
Mismatch: by the page rule, 4 CPU faults account for 16 KiB of the 32 KiB that moved to the CPU,
leaving 16 KiB.

  Faults × page size  4 × 4 KiB = 16 KiB
  Page size           4 KiB (assumed; --page-size sets it)
  Moved to the CPU    32 KiB, or 8 KiB a fault

  Why it moved    To the CPU (inferred)
  Faulting pages                 16 KiB
  Unexplained                    16 KiB

The page rule is CUDA 6's. Later drivers prefetch around each fault: try --rule tree, or give the
profile itself.
[1]
$ umscope faults --count 9 --bytes 32KB | sed -n 1,2p
Mismatch: by the page rule, 9 CPU faults would move 36 KiB to the CPU, which is 4 KiB more than the
32 KiB that moved.
[1]

## The tree rule takes six faults for 2 MiB.
$ umscope faults --count 384 --bytes 128MB --rule tree | sed -n 1,2p
Explained (inferred from totals): 384 CPU faults moved 128 MiB to the CPU, each as the tree rule
predicts.
$ umscope faults --count 383 --bytes 128MB --rule tree | sed -n 1,2p
Mismatch: by the tree rule, 383 CPU faults account for 127.1 MiB of the 128 MiB that moved to the
CPU, leaving 920 KiB.
[1]

## A later driver: first touches and prefetch.
$ umscope simulate --model on-demand -e 'array x 5MB; cpu write x; repeat 5; gpu; end; gpu write x; cpu read x' -o later.csv >/dev/null
$ umscope faults later.csv --array-size 5MB
== later.csv
  ! later is synthetic, not measured: the on-demand model of umscope simulate; all times are
    invented

Explained: 17 of 34 CPU faults moved 5 MiB to the CPU, each as the tree rule predicts. The other 17
moved nothing, as a first touch does.

  Faults × page size  34 × 4 KiB = 136 KiB ≈ 0.0266 × 5 MiB array
  Page size           4 KiB (recorded)
  Moved to the CPU    5 MiB = 1 × 5 MiB array
  Moved to the GPU    5 MiB = 1 × 5 MiB array
  GPU faults          17 in 17 groups, taking 522 µs (471 µs of it copying)
  Batches to the GPU  17 of 17 as the tree rule predicts

  Why it moved           To the CPU  To the GPU
  Faulting pages             68 KiB      68 KiB
  The driver's prefetch    4.93 MiB    4.93 MiB
$ umscope faults later.csv --json | sed -n '/"platform"/,/}/d; /"verdict"/,$p'
      "verdict": "explained",
      "reason": "matched",
      "basis": "records",
      "rule": "tree",
      "rule_in_force": false,
      "page_size": 4096,
      "page_size_source": "recorded",
      "cpu_faults": 34,
      "product_bytes": 139264,
      "dtoh_bytes": 5242880,
      "htod_bytes": 5242880,
      "dtoh_records": 34,
      "bytes_per_fault": 154202.352941,
      "array_size": null,
      "array_multiple": null,
      "dtoh_arrays": null,
      "htod_arrays": null,
      "clock_offset_ns": 3000,
      "gpu_fault_groups": 17,
      "gpu_faults": 17,
      "gpu_fault_pages": 17,
      "gpu_fault_ns": 521899,
      "gpu_fault_copying_ns": 470899,
      "gpu_fault_other_ns": 51000,
      "gpu_fault_time_inferred": false,
      "ledger": {
        "inferred": false,
        "faults_moving_data": 17,
        "faults_moving_nothing": 17,
        "faults_untimed": 0,
        "faults_as_predicted": 17,
        "faults_on_thrashing_pages": 0,
        "faulting_page_bytes": 69632,
        "driver_prefetch_bytes": 5173248,
        "user_prefetch_bytes": 0,
        "eviction_bytes": 0,
        "access_counter_bytes": 0,
        "unexplained_bytes": 0,
        "faults_moving_data_bounds": [
          17,
          17
        ]
      },
      "gpu_ledger": {
        "inferred": false,
        "faulting_page_bytes": 69632,
        "driver_prefetch_bytes": 5173248,
        "user_prefetch_bytes": 0,
        "access_counter_bytes": 0,
        "unexplained_bytes": 0,
        "batches": 17,
        "batches_as_predicted": 17
      },
      "eviction": {
        "evidence": "none",
        "least_bytes": 0,
        "working_set_bytes": null,
        "gpu_room_bytes": null
      },
      "conclusion": "Explained: 17 of 34 CPU faults moved 5 MiB to the CPU, each as the tree rule predicts. The other 17 moved nothing, as a first touch does.",
      "advice": null
    }
  ]
}
$ umscope faults later.csv --rule page --csv
source,synthetic,notes,verdict,reason,basis,rule,rule_in_force,page_size,page_size_source,cpu_faults,product_bytes,dtoh_bytes,htod_bytes,dtoh_records,bytes_per_fault,array_size,array_multiple,dtoh_arrays,htod_arrays,clock_offset_ns,inferred,faults_moving_data,faults_moving_nothing,faults_untimed,faults_as_predicted,faults_on_thrashing_pages,faulting_page_bytes,driver_prefetch_bytes,user_prefetch_bytes,eviction_bytes,access_counter_bytes,unexplained_bytes,gpu_fault_groups,gpu_faults,gpu_fault_pages,gpu_fault_ns,gpu_fault_copying_ns,gpu_fault_other_ns,gpu_fault_time_inferred,faults_moving_data_low,faults_moving_data_high,gpu_inferred,gpu_faulting_page_bytes,gpu_driver_prefetch_bytes,gpu_user_prefetch_bytes,gpu_access_counter_bytes,gpu_unexplained_bytes,gpu_batches,gpu_batches_as_predicted
later.csv,true,,mismatch,rule_contradicted,records,page,true,4096,recorded,34,139264,5242880,5242880,34,154202.352941,,,,,3000,false,17,17,0,0,0,69632,0,0,0,0,5173248,17,17,17,521899,470899,51000,false,17,17,false,69632,5173248,0,0,0,17,17
[1]

## Without one of its faults the trace contradicts itself, unless the profiler owns up to the loss.
$ last=$(grep -n 'CPU page faults' later.csv | tail -1 | cut -d: -f1); rows=$(grep -c '^[0-9]' later.csv)
> sed "${last}d; s/end: .*/end: $((rows - 1)) rows/" later.csv >lacking.csv
> umscope faults lacking.csv | sed -n '/^Mismatch/,/^$/p'
Mismatch: 4 KiB of the 5 MiB that moved to the CPU has no CPU fault, though the profile gives a
fault as the cause.

[1]
$ sed '1a ======== umscope: dropped: 1' lacking.csv >dropped.csv
> umscope faults dropped.csv 2>/dev/null | grep '^Not checkable'
Not checkable: records are missing or have no time, so the sums hold only for what is left.
[3]

## Among several runs, a mismatch outweighs a run that cannot be checked.
$ umscope faults later.csv dropped.csv >/dev/null 2>&1
[3]
$ umscope faults dropped.csv lacking.csv later.csv >/dev/null 2>&1
[1]

## More than two runs get a row each, gravest first.
$ umscope faults later.csv dropped.csv lacking.csv 2>/dev/null
3 runs: 1 mismatch, 1 not-checkable, 1 explained.

  Run                  Verdict        Reading              CPU faults  To the CPU  To the GPU
  lacking (synthetic)  mismatch       faults are missing           33       5 MiB       5 MiB
  dropped (synthetic)  not-checkable  records are missing          33       5 MiB       5 MiB
  later (synthetic)    explained      CPU faults                   34       5 MiB       5 MiB

The profiler may have dropped faults without saying so, or the file may have been edited. Profile
again and compare.

--details explains each run.
[1]
$ umscope faults later.csv dropped.csv lacking.csv --details 2>/dev/null | grep -c '^=='
3
[1]

$ umscope faults --bytes 4KB
umscope: --bytes needs --count, the number of CPU faults
See 'umscope faults --help'.
[2]
$ umscope faults later.csv --count 4
umscope: give either a profile or --count, not both
See 'umscope faults --help'.
[2]
$ umscope faults --count 4 --page-size 5000
umscope: --page-size must be a power of two from 4 KiB to 2 MiB, not 5000
See 'umscope faults --help'.
[2]
$ umscope faults --count 4 --array-size 0
umscope: --array-size must be more than 0
See 'umscope faults --help'.
[2]
$ umscope faults --count 9000000000000000000
umscope: --count times the page size is beyond the limit of 2^63 bytes
See 'umscope faults --help'.
[2]
$ umscope faults
umscope: faults needs a profile to read.
See 'umscope faults --help'.
[2]

## Totals with an exponent cannot contradict the rule by less than their rounding.
$ printf '%s\n' 'Device To Host (bytes)  2.01e+08' 'CPU Page faults  49152' >rounded.txt
$ umscope faults rounded.txt 2>/dev/null | sed -n 2,3p
Not checkable: 49,152 CPU faults and 191.7 MiB to the CPU agree with the page rule, but only as far
as they are printed.
[3]
$ sed s/2.01e/2.05e/ rounded.txt | umscope faults --json - 2>/dev/null | jq -r '.runs[].verdict'
mismatch
[1]
