## Slips, and profiles that hold less than a command wants: each message must say what to do next, once.
$ cp fixtures/compare/relax-explicit.csv relax-copy.csv; cp fixtures/compare/relax-managed.csv relax-uvm.csv

## An option of another command is named as such, and every command with tables prints Markdown.
$ umscope faults --top 3 relax-uvm.csv
umscope: faults does not take --top, which is an option of summary, compare, explain.
See 'umscope faults --help'.
[2]
$ umscope summary relax-uvm.csv -o summary.txt
umscope: summary prints to standard output; save that with > FILE.
See 'umscope summary --help'.
[2]
$ umscope report relax-uvm.csv -o report.html
umscope: -o takes a folder, such as out/, for index.html and its figures.
See 'umscope report --help'.
[2]
$ for command in summary faults explain; do umscope $command --markdown relax-uvm.csv | sed -n 1p; done
### relax-uvm.csv
### relax-uvm.csv
### relax-uvm.csv
$ for top in 0 1; do umscope compare --top $top relax-copy.csv relax-uvm.csv | grep -c '  Launches  '; done
0
1
$ umscope export relax-uvm.csv -o trace.json
umscope: wrote trace.json; open it at ui.perfetto.dev

## Standard input is called that.
$ umscope summary - <relax-uvm.csv | sed -n 1p
== standard input
$ umscope summary - </dev/null
umscope: standard input: it is empty; nvprof prints to standard error, so save its output with `--log-file FILE` or `2> FILE`
[2]

## Variants with names of their own: the advice gives an option that works.
$ mkdir runs; cp relax-copy.csv relax-uvm.csv runs/
$ umscope compare runs
umscope: no pairs found: a pair needs an explicit, pageable or pinned run and another variant of one name. Say which variant is the baseline, as in --baseline copy, or name the pairs with --pairs.
See 'umscope compare --help'.
[2]
$ umscope report runs -o out
No two of these runs make a pair, so there is no slowdown to give.

Say which variant is the baseline, as in --baseline copy, or name the pairs with --pairs.

2 runs.

  variant   Active  Kernels  Copied up  Copied back  Migrated up  Migrated back  CPU faults  GPU fault groups  Remarks
  copy     1.13 ms   800 µs      2 MiB        1 MiB          0 B            0 B           0                 0  synthetic
  uvm      1.37 ms  1.16 ms        0 B          0 B        2 MiB          1 MiB           1                 2  synthetic

Not compared
  - relax-copy, relax-uvm: a pair needs an explicit, pageable or pinned run and another variant of
    one name.
umscope: wrote out/index.html
$ umscope compare --baseline copy runs | sed -n 1p
== relax

## A trace of API calls alone.
$ printf '%s\n' '==1== Profiling result:' '"Start","Duration","Name"' 'ms,us,' '1.0,5.0,"cudaMalloc"' >calls.csv
$ umscope summary calls.csv
== calls.csv
The profile holds 1 API call, and nothing that the GPU did. For kernels, transfers and faults,
profile again with `nvprof --print-gpu-trace` or `umscope record`.

  Format   nvprof-csv-trace
  Process  1
  GPU      not recorded
  Records  from 0.001000 s to 0.001005 s

API calls
     Time  Share  Calls     Mean  Longest  Name
  5.00 µs   100%      1  5.00 µs  5.00 µs  cudaMalloc
$ umscope explain calls.csv
== calls.csv
No findings: this profile does not record migrations.

Traffic
The bytes that migrated are not recorded.

To learn more
  - Migrations and faults need a GPU trace with Unified Memory profiling on: use `nvprof -o
    FILE.nvvp` or `umscope record`.
$ umscope check calls.csv ./calls.csv | sed -n '1,/Baseline/p'
Inconclusive: these profiles cannot show whether there is a regression.

  ! um_htod_bytes, um_dtoh_bytes, cpu_faults are not recorded in either side. Profile with Unified
    Memory tracing on, or leave them out with --max um_htod_bytes=off --max um_dtoh_bytes=off --max
    cpu_faults=off.
  ! The two are copies of the same run.

  Baseline   calls.csv
[3]
$ umscope report calls.csv -o calls >/dev/null; grep -o '<kbd>umscope record</kbd>' calls/index.html | uniq
umscope: wrote calls/index.html
<kbd>umscope record</kbd>

## Long C++ names lose their namespaces before they are cut, so that they stay distinct. Programs get them whole.
$ echo 'void library::backend::detail::launch<library::backend::detail::agents::' >prefix
$ printf '%s\n' '==1== Profiling result:' '"Type","Time(%)","Time","Calls","Avg","Min","Max","Name"' ',%,us,,us,us,us,' \
>   "\"GPU activities\",75,3,1,3,3,3,\"$(cat prefix)Sort>(int)\"" "\"GPU activities\",25,1,1,1,1,1,\"$(cat prefix)Scan>(int)\"" >long.csv
$ umscope summary long.csv | grep 'launch<'
  3.00 µs    75%         1  3.00 µs  3.00 µs  launch<Sort>(int)
  1.00 µs    25%         1  1.00 µs  1.00 µs  launch<Scan>(int)
$ umscope summary --json long.csv | grep -cf prefix
2

## Without faults there is no ledger to print, and a note is spelt out once.
$ cp fixtures/nsys_stats/job_cuda_gpu_mem_size_sum.csv a.csv; cp a.csv b.csv
$ umscope faults a.csv
== a.csv
  ! a is synthetic, not measured: invented figures in the layout of nsys stats

Not checkable: CPU faults were not recorded.

  Moved to the CPU  128 KiB
  Moved to the GPU  0 B

Collect with `nsys profile --cuda-um-cpu-page-faults=true --cuda-um-gpu-page-faults=true` and give
umscope the report or its SQLite export.
umscope: a.csv: note: line 4: a size is known only to within 1000 bytes. For exact sizes, give the SQLite export, or add `-f csv:mem=B` to nsys stats. [coarse_sizes]
umscope: a.csv: note: these reports list migrations but no page faults. Profile with `nsys profile --cuda-um-cpu-page-faults=true --cuda-um-gpu-page-faults=true`, and give the SQLite export. [faults_not_collected]
[3]
$ umscope summary a.csv b.csv >/dev/null
umscope: a.csv and 1 more run: note: line 4: a size is known only to within 1000 bytes. For exact sizes, give the SQLite export, or add `-f csv:mem=B` to nsys stats. [coarse_sizes]
umscope: a.csv and 1 more run: note: these reports list migrations but no page faults. Profile with `nsys profile --cuda-um-cpu-page-faults=true --cuda-um-gpu-page-faults=true`, and give the SQLite export. [faults_not_collected]
umscope: --details lists each file and run
$ umscope plot breakdown a.csv -o bytes.gp 2>/dev/null; grep -o -m1 'Bytes moved to the GPU and back' bytes.gp
Bytes moved to the GPU and back

## Neither a figure nor an export can be made of totals, and a folder's timeline is of a program that has a trace.
$ umscope plot timeline long.csv -o long.gp 2>/dev/null; echo $?; umscope export long.csv -o long.json 2>/dev/null; echo $?
2
2
$ mkdir mixed; cp long.csv mixed/a-explicit.csv; cp long.csv mixed/a-managed.csv; cp fixtures/compare/relax-{explicit,managed}.csv mixed/
$ umscope plot timeline mixed -o mixed.gp
umscope: drawing relax; choose another program with --only NAME
umscope: wrote mixed.gp and mixed.dat; to draw the figure, run: gnuplot mixed.gp

## Many runs left over for one reason make one line.
$ for run in 1 2 3 4 5 6 7; do sed "s/==1==/==$run==/" long.csv; done >many.csv
$ umscope report many.csv -o many 2>/dev/null | sed -n '1,/compare with/p'
No two of these runs make a pair, so there is no slowdown to give.

Give a baseline and a candidate (FILE#1 FILE#2 for two runs of one file), or a folder of files named
like gemm-explicit.csv and gemm-managed.csv, or use --pairs.

7 runs.

  Run      Active   Estimated within  Kernels
  many#1  9.00 µs  4.00 µs to 104 µs  4.00 µs
  many#2  9.00 µs  4.00 µs to 104 µs  4.00 µs
  many#3  9.00 µs  4.00 µs to 104 µs  4.00 µs
  many#4  9.00 µs  4.00 µs to 104 µs  4.00 µs
  many#5  9.00 µs  4.00 µs to 104 µs  4.00 µs
  many#6  9.00 µs  4.00 µs to 104 µs  4.00 µs
  many#7  9.00 µs  4.00 µs to 104 µs  4.00 µs

Not compared
  - many#1, many#2, many#3, many#4, many#5 and 2 more: there is no run to compare with.

## A run without managed memory has its top finding in the conclusion too.
$ printf '%s\n' '==1== Profiling result:' '"Start","Duration","Size","SrcMemType","DstMemType","Device","Name"' 'ms,ms,MB,,,,' \
>   '1,20,64,"Pageable","Device","Tesla T4 (0)","[CUDA memcpy HtoD]"' '21,1,,,,"Tesla T4 (0)","k(int)"' >pageable.csv
$ umscope report pageable.csv -o pageable 2>/dev/null | grep 'Top finding'
  Top finding  Copies through pageable memory (saves at most 15.7 ms; high confidence)
