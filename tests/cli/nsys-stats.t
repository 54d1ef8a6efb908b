$ cat >totals <<'END'
> #!/bin/sh
> umscope summary --json "$@" 2>/dev/null | jq -c '.runs[] | .totals + {notes: [.notes[].id]} | with_entries(select(.value != null and .value != 0))'
> END
$ chmod +x totals; cp fixtures/nsys_stats/* .

## Locale separators, a unit that only the title gives, and a table of system calls that looks like CUDA's.
$ ./totals german.txt
{"kernel_count":1200,"kernel_ns":1200000,"um_htod_bytes":2097152,"notes":["faults_not_collected"]}
$ umscope summary --json german.txt 2>/dev/null | jq -c '.runs[0] | [.api_calls.top[].name], .transfers[0].ns'
["cudaMallocManaged"]
240000

## Sizes printed as 0.000 and 0.061 MB are 12 bytes, by the throughput, and 15 pages.
$ ./totals trace.txt
{"kernel_count":1,"kernel_ns":500000,"copy_htod_bytes":12,"um_htod_bytes":61440,"notes":["faults_not_collected"]}

## nsys clips cells that are wider than those of the first 100 rows.
$ sed 's/  1,200,000 / 1,200,000… /; s/memcpy Host-to-Device]/memcpy Host-to…/' trace.txt | umscope summary - 2>&1 | grep -o 'its name.*in all'
its name is '[CUDA memcpy Host-to…', which nsys clipped to its column; run nsys stats with `-f csv` (2 in all

## A total too coarse to be restored to whole pages says so, and one that was rounded away is not zero.
$ sed 's/(MB)/(GB)/g; s/^,0.131,/0.000,0.131,/' job_um_total_sum.csv | umscope summary --json - 2>/dev/null | jq -c '.runs[0] | [.totals.um_htod_bytes, .totals.um_dtoh_bytes, .notes[].id]'
[null,131000000,"coarse_sizes"]

## cuda_api_gpu_sum and cuda_gpu_sum have the same columns, and are still two reports of one run.
$ for report in cuda_api_gpu_sum cuda_gpu_sum; do printf ' ** Summary (%s):\n\nTime (%%),Total Time (ns),Instances,Category,Operation\n100.0,900,3,CUDA_KERNEL,f\n\n' $report; done | ./totals -
{"kernel_count":3,"kernel_ns":900,"notes":[]}

## The same report again is another run.
$ cat trace.txt trace.txt | ./totals - | wc -l
2

## Reports with one stem are one run, in which nothing counts twice. A size rounded to nothing is not zero.
$ ./totals job_*.csv
{"kernel_count":5,"kernel_ns":2500125,"um_dtoh_bytes":131072,"cpu_faults":2,"gpu_faults":40,"notes":["coarse_sizes","same_stem"]}
$ umscope summary --json job_*.csv 2>/dev/null | jq -c '.runs[0].totals | [.copy_htod_bytes, .copy_dtoh_bytes, .gpu_fault_groups]'
[null,0,null]
$ cp job_cuda_gpu_kern_sum.csv kernels.csv; cp job_um_total_sum.csv faults.csv; ./totals --one-run kernels.csv faults.csv
{"kernel_count":5,"kernel_ns":2500125,"um_dtoh_bytes":131072,"cpu_faults":2,"gpu_faults":40,"notes":[]}
$ sed -i 's/,0.131,/,0.262,/' job_um_total_sum.csv; umscope summary job_cuda_gpu_mem_size_sum.csv job_um_total_sum.csv 2>&1 | grep disagree
umscope: job_cuda_gpu_mem_size_sum.csv: note: one report gives 128 KiB for 'Migration to CPU' and another 256 KiB. The first is used. Check that the reports are of one run, or give its SQLite export. [reports_disagree]

## A cut row is noted, and the kinds that may have followed it are not known.
$ head -c -20 job_cuda_gpu_mem_time_sum.csv | umscope summary --json - | jq -c '.runs[0].totals | [.copy_htod_bytes, .um_htod_bytes]'
umscope: standard input: note: line 4: the file ends inside a row. Totals cover only what precedes the cut; copy or record the profile again. [truncated]
umscope: standard input: note: these reports list migrations but no page faults. Profile with `nsys profile --cuda-um-cpu-page-faults=true --cuda-um-gpu-page-faults=true`, and give the SQLite export. [faults_not_collected]
[null,null]

## So is an operation that is not known.
$ sed 's/.CUDA memcpy Unified.*/mystery/' job_cuda_gpu_mem_size_sum.csv | umscope summary --strict - 2>&1 | grep skipped_row
umscope: --strict: standard input has lost data [skipped_row]
umscope: standard input: note: line 3: a row was skipped: its name is 'mystery', which is not a known operation. Totals leave out what was skipped; check whether the file was edited. [skipped_row]
[2]

## Units are never guessed.
$ grep -v 'by size' german.txt | umscope summary -
umscope: standard input:21: the column Total has no unit, in its heading or the table's title; give it with --size-unit
[2]
$ grep -v 'by size' german.txt | ./totals --size-unit KB -
{"kernel_count":1200,"kernel_ns":1200000,"um_htod_bytes":2097152,"notes":["faults_not_collected"]}
$ sed 's/Total Time (us)/Total Time (weeks)/' kernels.csv | umscope summary -
umscope: standard input:2: the column Total Time has the unknown unit 'weeks'
[2]
$ echo 'SKIPPED: job.sqlite does not contain CUDA kernel data.' | umscope summary -
umscope: standard input:1: nsys stats skipped its CUDA reports; profile with `--trace=cuda`, and give umscope the SQLite export
[2]
