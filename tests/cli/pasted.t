## Profiles as they turn up in notes, comments and notebooks: partial, or wrapped in other text.
$ cat >totals <<'END'
> #!/bin/sh
> umscope summary --json "$@" 2>/dev/null | jq -c '.runs[] | [.totals | .kernel_ns, .copy_dtoh_bytes, .um_htod_bytes, .um_dtoh_bytes, .cpu_faults] + [.notes[].id]'
> END
$ chmod +x totals; cat >run.txt <<'END'
> ==7== Profiling application: ./saxpy
> ==7== Profiling result:
>             Type  Time(%)      Time     Calls       Avg       Min       Max  Name
>  GPU activities:   75.00%  3.0000ms         1  3.0000ms  3.0000ms  3.0000ms  saxpy(float*)
>                    25.00%  1.0000ms         1  1.0000ms  1.0000ms  1.0000ms  [CUDA memcpy DtoH]
> ==7== Unified Memory profiling result:
> Device "Tesla T4 (0)"
>    Count  Avg Size  Min Size  Max Size  Total Size  Total Time  Name
>       24  170.67KB  4.0000KB  0.9961MB  4.000000MB  400.0000us  Host To Device
>       12  170.67KB  4.0000KB  0.9961MB  2.000000MB  200.0000us  Device To Host
>        6         -         -         -           -  2.000000ms  Gpu page fault groups
> Total CPU Page faults: 18
> END
$ ./totals run.txt
[3000000,null,4194304,2097152,18]
$ for mark in '// ' '# ' ' * ' '> '; do sed "s|^|$mark|" run.txt | ./totals -; done | uniq -c
      4 [3000000,null,4194304,2097152,18]
$ jq -Rn '{cells: [{outputs: [{text: [inputs + "\n"]}]}]}' run.txt | ./totals -
[3000000,null,4194304,2097152,18]

## A row that was commented out is not read.
$ sed '/Host To Device/s/^/#/' run.txt | ./totals -
[3000000,null,null,2097152,18,"skipped_row"]

## The shares show that a row is gone, so what is not listed is not zero.
$ grep -v memcpy run.txt | ./totals -
[3000000,null,4194304,2097152,18,"summary_incomplete"]
$ cat >times.txt <<'END'
>  Time (%)  Total Time (ns)  Instances  Max (ns)    Category                 Operation
>  --------  ---------------  ---------  ---------  -----------  ------------------------------------
>      80.0        8,000,000          1  8,000,000  CUDA_KERNEL  saxpy(float *)
>      15.0        1,500,000        100     90,000  MEMORY_OPER  [CUDA memcpy Unified Host-to-Device]
>       5.0          500,000          2    250,000  MEMORY_OPER  [CUDA memcpy Unified Device-to-Host]
> END
$ ./totals times.txt
[8000000,0,null,null,null,"faults_not_collected"]
$ grep -v Device-to-Host times.txt | ./totals -
[8000000,null,null,null,null,"summary_incomplete","faults_not_collected"]

## Without sizes, short migrations suggest faults and long ones do not. Untimed faults may fill the whole kernel.
$ umscope explain --json times.txt 2>/dev/null | jq -c '.runs[0].findings[] | [.id, .bytes, .at_most_ns, .confidence]'
["demand_paging",null,null,"low"]

## With no table of kernels, nothing bounds how long they waited beyond the 2 ms of faults.
$ tail -7 run.txt | umscope explain --json - | jq '.runs[0].findings[0].at_most_ns'
null

## A GT 730 may be Fermi or Kepler, and neither can prefetch.
$ grep -v -i fault run.txt | sed 's/Tesla T4/GeForce GT 730/' | umscope explain - 2>/dev/null | grep -c cudaMemPrefetch
0
[1]

## A summary per GPU miscounts CPU faults.
$ sed '2a ==7== Device "Tesla T4 (0)"' run.txt | ./totals -
[3000000,null,4194304,2097152,18,"per_gpu_cpu_faults"]

## An API trace of a managed program has Unified Memory rows, and no kernels.
$ ./totals - <<'END'
> ==7== Profiling result:
>    Start  Duration        Unified Memory  Name
> 1.0000ms  1.0000us                     -  cudaMallocManaged
> 2.0000ms         -           PC 0x401234  [Unified Memory CPU page faults]
> 3.0000ms  7.0000us           64.000000KB  [Unified Memory Memcpy HtoD]
> END
[null,null,65536,0,1]

## Under `-u us`, text keeps three digits of a late start.
$ cat >late.txt <<'END'
> ==7== Profiling result:
>    Start  Duration           Device   Context    Stream  Name
>       us        us
> 1.87e+07  500.0000     Tesla T4 (0)         1         7  saxpy(float*) [1]
> END
$ umscope compare --json late.txt late.txt 2>&1 | grep -o -e 'rounded to 100 ms' -e 'so its gaps and overlaps' | sort -u
rounded to 100 ms
so its gaps and overlaps

## Only the missing legend shows that a text trace was cut between two rows.
$ head -15 fixtures/nvprof/every-kind.trace.txt | ./totals - | grep -o no_legend
no_legend
$ ./totals fixtures/nvprof/every-kind.trace.txt | grep -c no_legend
0
[1]

## A summary block pasted under its trace is a run of its own, so nothing counts twice or enters a window.
$ { cat fixtures/nvprof/every-kind.trace.txt; sed -n '/Unified Memory profiling/,$p' fixtures/nvprof/every-kind.summary.txt; } >both.txt
$ umscope summary --json both.txt 2>/dev/null | jq -c '.runs[] | [.format, .totals.um_htod_bytes]'
["nvprof-text-trace",2097152]
["nvprof-text-summary",2097152]
$ umscope summary --json both.txt --from 0ns 2>/dev/null | jq -c '.runs[] | [.format, .totals.um_htod_bytes]'
["nvprof-text-trace",2097152]

## So is a repeated block, though no process number tells the two apart.
$ { cat fixtures/nvprof/every-kind.summary.txt; sed -n '/Unified Memory profiling/,$p' fixtures/nvprof/every-kind.summary.txt; } >twice.txt
$ umscope summary --json twice.txt 2>/dev/null | jq -c '[.runs[].totals.um_htod_bytes]'
[2097152,2097152]

## Rows that were left out make their totals unknown, and rows without their header still say what they are.
$ sed 's/.*Device To Host/   .../' run.txt | ./totals -
[3000000,null,4194304,null,18,"elided_rows"]
$ sed 's/.*memcpy DtoH.*/[snip]/' run.txt | ./totals -
[null,null,4194304,2097152,18,"elided_rows"]
$ tail -4 run.txt | ./totals -
[null,null,4194304,2097152,18]
$ tail -3 run.txt | ./totals -
[null,null,null,2097152,18,"summary_incomplete"]
$ tail -1 run.txt | ./totals -
[null,null,null,null,18,"summary_incomplete"]
$ sed '$d' run.txt | ./totals -
[3000000,null,4194304,2097152,null,"fault_total_missing"]

## A table that lost its ==PID== lines belongs to the Unified Memory results below it.
$ (tail -n +3 run.txt; tail -n +3 run.txt | sed s/==7==/==8==/) | ./totals -
[3000000,null,4194304,2097152,18]
[3000000,null,4194304,2097152,18]

## A warning belongs to its own run, before or after the one that worked.
$ echo '======== Warning: nvprof is not supported on devices with compute capability 8.0 and higher.' >refused.txt
$ for files in 'refused.txt run.txt' 'run.txt refused.txt' 'refused.txt times.txt'; do cat $files | umscope summary --strict - >/dev/null 2>&1; echo $?; done
0
0
0

## Digits in fours, in twos, and parted by narrow spaces.
$ for n in 800,0000 80,00,000 8 000 000 8.000.000; do printf 'Total Time (ns)  Name\n%s  saxpy(float *)\n' "$n" | ./totals -; done | uniq -c
      4 [8000000,null,null,null,null]

## A refusal names the true cause.
$ (sed 's/^=* //' refused.txt; echo '======== Error: Application returned non-zero code 1') | umscope summary -
umscope: standard input:1: nvprof gave no results: "nvprof is not supported on devices with compute capability 8.0 and higher." Use `umscope record`, or `nsys profile` with both --cuda-um-*-page-faults options.
[2]
$ for text in '==PROF== Connected to process 7' 'Name  Self CPU %  Self CPU  CPU total %' '"Name","Calls","TotalDurationNs"' '{"Type":48,"globalTid":"7"}' 'PAR1\025'; do printf '%b\n' "$text" | umscope summary -; done
umscope: standard input: it is output of Nsight Compute, which records no migrations or timeline; profile with `nsys profile` or `umscope record`
umscope: standard input: it is output of the PyTorch profiler, which records no Unified Memory migrations; profile with `nsys profile` or `umscope record`
umscope: standard input: it is output of AMD's ROCm profiler; umscope reads only CUDA profiles, of nvprof, nsys or `umscope record`
umscope: standard input: it is JSON from `nsys export`, which umscope does not read; export it again with `nsys export --type sqlite`, or give the .nsys-rep
umscope: standard input: it is a Parquet file, which umscope does not read; if `nsys export` wrote it, export it again with `nsys export --type sqlite`, or give the .nsys-rep
[2]
$ iconv -t UTF-16LE run.txt | umscope summary -
umscope: standard input: it is not a profile: expected output of nvprof, nsys or `umscope record`, as a database, as UTF-8, or as UTF-16 with a byte-order mark
[2]

## A block in which only the CPU maps memory still names its GPU.
$ sed '/To Host\|fault groups/d; s/400.0000us  Host To Device/-  Remote mapping to device/' run.txt | umscope summary --json - | jq -c '.runs[0].devices[]'
"Tesla T4 (0)"

## Any other line in the place of a row may stand for it; a remark behind one does no harm; and none counts twice.
$ for edit in 's/.*To Host/etc./' 's/.*To Host/and back again/' '/To Host/a step 3' 's/To Host/& <-- why?/' '/To Host/p'; do sed "$edit" run.txt | ./totals -; done
[3000000,null,4194304,null,18,"elided_rows"]
[3000000,null,4194304,null,18,"other_output","summary_incomplete"]
[3000000,null,4194304,2097152,18,"other_output"]
[3000000,null,4194304,2097152,18]
[3000000,null,4194304,null,18,"skipped_row"]
$ (tail -6 run.txt; tail -6 run.txt) | ./totals -
[null,null,4194304,2097152,18]
[null,null,4194304,2097152,18]
