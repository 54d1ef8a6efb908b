## The model beside the paper, where they differ.
$ umscope simulate --preset micro2
== micro2: the kernel only reads (simulated)
The CUDA 6 model expects 8 CPU faults, 16 KiB to the GPU and 32 KiB to the CPU.

  Pages       4 KiB, moved by the page rule
  CPU faults  8 = 0 that move nothing + 8 that move data

  Step  Statement    Array  From     To       Pages  CPU faults  GPU faults  To GPU  To CPU
     1  cpu write x  x      Invalid  Dirty        4           4           0     0 B  16 KiB
     2  gpu read x   x      Dirty    Invalid      4           0           0  16 KiB     0 B
     3  cpu read x   x      Invalid  Valid        4           4           0     0 B  16 KiB

  Total       Model   Li et al. 2015  Agreement
  CPU faults  8       4               differs
  To the GPU  16 KiB  16 KiB          same
  To the CPU  32 KiB  32 KiB          same

The paper reports 4 CPU faults with 32 KiB moved to the CPU. At a 4 KiB page a fault, those bytes
take 8. It does not remark on the difference.
$ umscope simulate --preset all --csv | grep -v ,change,
name,model,synthetic,row,step,line,statement,array,from,to,pages,cpu_faults,gpu_faults,htod_bytes,dtoh_bytes
micro1,cuda6,true,total,,,,,,,,4,0,0,16384
micro1,cuda6,false,published,,,,,,,,4,,0,16384
micro2,cuda6,true,total,,,,,,,,8,0,16384,32768
micro2,cuda6,false,published,,,,,,,,4,,16384,32768
micro3,cuda6,true,total,,,,,,,,8,0,16384,32768
micro3,cuda6,false,published,,,,,,,,4,,16384,32768
micro4,cuda6,true,total,,,,,,,,5,0,20480,20480
micro4,cuda6,false,published,,,,,,,,5,,20480,20480
micro5,cuda6,true,total,,,,,,,,0,0,0,0
micro5,cuda6,false,published,,,,,,,,,,0,0
diffusion3d,cuda6,true,total,,,,,,,,32768,0,67108864,134217728
diffusion3d,cuda6,false,published,,,,,,,,32768,,67108864,134217728
$ umscope simulate --preset micro3 --json | sed -n '/"totals"/,/"changes"/p'
      "totals": {
        "steps": 3,
        "cpu_faults": 8,
        "faults_moving_data": 8,
        "gpu_faults": 0,
        "htod_bytes": 16384,
        "dtoh_bytes": 32768
      },
      "published": {
        "source": "Li et al. 2015",
        "cpu_faults": 4,
        "htod_bytes": 16384,
        "dtoh_bytes": 32768,
        "differs": [
          "cpu_faults"
        ],
        "remark": "The paper reports 4 CPU faults with 32 KiB moved to the CPU. At a 4 KiB page a fault, those bytes take 8. It does not remark on the difference."
      },
      "changes": [

## On demand, from standard input. A statement that changes nothing is listed once.
$ printf 'array x 4MB\ncpu write x\nrepeat 2\n  gpu read x\n  gpu write x\n  cpu read x[:4KB]\nend\n' |
> umscope simulate --model on-demand -
== - (simulated)
The on-demand model expects 14 CPU faults, 4.06 MiB to the GPU and 128 KiB to the CPU.

  Pages       4 KiB, moved by the tree rule
  CPU faults  14 = 12 that move nothing + 2 that move data
  GPU faults  13 for one thread in order; a real kernel's count differs

  Step  Statement         Array  From       To       Pages  CPU faults  GPU faults  To GPU  To CPU
     1  cpu write x       x      Untouched  Dirty    1,024          12           0     0 B     0 B
     2  gpu read x        x      Dirty      Invalid  1,024           0          12   4 MiB     0 B
     3  gpu write x                                      0           0           0     0 B     0 B
     4  cpu read x[:4KB]  x      Invalid    Dirty       16           1           0     0 B  64 KiB
     5  gpu read x        x      Dirty      Invalid     16           0           1  64 KiB     0 B
     7  cpu read x[:4KB]  x      Invalid    Dirty       16           1           0     0 B  64 KiB

## The trace gives the model's numbers, and says that it is made up.
$ umscope simulate --preset diffusion3d -o model.csv | grep expects
The CUDA 6 model expects 32,768 CPU faults, 64 MiB to the GPU and 128 MiB to the CPU.
$ umscope faults model.csv --array-size 64MB
== model.csv
  ! model is synthetic, not measured: the cuda6 model of umscope simulate; all times are invented

Exact: 32,768 CPU faults × 4 KiB is the 128 MiB that moved to the CPU.

  Faults × page size  32768 × 4 KiB = 128 MiB = 2 × 64 MiB array
  Page size           4 KiB (recorded)
  Moved to the CPU    128 MiB = 2 × 64 MiB array
  Moved to the GPU    64 MiB = 1 × 64 MiB array, in bulk at kernel launches
$ umscope explain model.csv --json | sed -n '/"traffic_bytes"/,/}/{p;/}/q}' | tr -d ' \n'; echo
"traffic_bytes":{"first":134217728,"repeat":0,"copy_back":67108864,"eviction":0,"refetch":0},
$ umscope simulate --preset micro4 --model on-demand -o - | umscope summary --json - | grep -E '"(um_.to._bytes|cpu_faults)"'
        "um_htod_bytes": 16384,
        "um_dtoh_bytes": 0,
        "um_dtod_bytes": 0,
        "cpu_faults": 2,

$ echo 'array x 4KB; cpu write x' >script; umscope simulate script -o script
umscope: nothing written: the output would replace ./script, which is an input
[2]
$ umscope simulate -e $'array x 4KB\ngpu read y'
umscope: --script:2: there is no array named 'y'; declare it first, as in `array x 16KB`
[2]
$ umscope simulate -e 'array x 4KB; repeat 99999999999999999999; gpu; end'
umscope: --script:1: over the limit of 1,000,000 steps, counting each part of an array that a statement passes; repeat fewer times and scale the result
[2]
$ umscope simulate -e 'array x 1TB; cpu write x' -o huge.csv
umscope: --script: the trace would pass the limit of 10,000,000 records; use smaller arrays
[2]
$ test ! -e huge.csv
$ umscope simulate --preset micro1 --rule tree
umscope: CUDA 6 has no prefetcher: --rule tree needs --model on-demand
See 'umscope simulate --help'.
[2]
$ umscope simulate
umscope: give one of: a file, --script TEXT, or --preset micro1|micro2|micro3|micro4|micro5|diffusion3d|all
See 'umscope simulate --help'.
[2]
