## A study as its author left it: a failed run, a stray file and the program's own timings among the profiles.
$ cat >profile <<'END'
> #!/bin/sh
> echo "======== umscope: synthetic: invented figures"
> echo "==7== Profiling application: ./$1"
> echo "Type  Time(%)  Time  Calls  Avg  Min  Max  Name"
> echo "GPU activities:  100.00%  $2.0000ms  1  $2.0000ms  $2.0000ms  $2.0000ms  step(float*)"
> echo "API calls:  100.00%  $2.0000ms  1  $2.0000ms  $2.0000ms  $2.0000ms  cudaDeviceSynchronize"
> END
$ chmod +x profile; mkdir runs; for n in 04 16; do for app in fdtd-2d bfs; do ./profile "$app $n" ${n#0} >runs/out_${app}_n${n}_base.log; ./profile "$app $n" ${n#0}0 >runs/out_${app}_n${n}_uvm.log; done; done
$ echo '======== Error: Application received signal 11' >runs/out_bfs_n16_uvm.log; echo todo >runs/notes.txt

## Without a pattern, umscope says what varies. The pattern that it gives works as it is.
$ umscope table runs 2>&1 >/dev/null | grep pattern_suggested | tee note
umscope: note: the names in runs vary in app (bfs, fdtd-2d), n (04, 16), variant (base, uvm), so try --pattern 'out_{app}_n{n}_{variant}'. Name the factors as you like; --dry-run shows how a pattern groups the files. [pattern_suggested]
$ umscope table runs --pattern "$(cut -d"'" -f2 note)" --dry-run
8 runs, going by names alone; 1 file did not fit the pattern.

  app      bfs, fdtd-2d
  n        04, 16
  variant  base, uvm

  app      n   variant  File
  bfs      04  base     out_bfs_n04_base.log
  bfs      04  uvm      out_bfs_n04_uvm.log
  bfs      16  base     out_bfs_n16_base.log
  bfs      16  uvm      out_bfs_n16_uvm.log
  fdtd-2d  04  base     out_fdtd-2d_n04_base.log
  fdtd-2d  04  uvm      out_fdtd-2d_n04_uvm.log
  fdtd-2d  16  base     out_fdtd-2d_n16_base.log
  fdtd-2d  16  uvm      out_fdtd-2d_n16_uvm.log
umscope: left out runs/notes.txt: it does not fit the pattern
$ umscope table runs --pattern '{app}.{size}'
umscope: no file fits the pattern
umscope: left out 9 files that do not fit the pattern (notes.txt, out_bfs_n04_base.log, out_bfs_n04_uvm.log, out_bfs_n16_base.log, …)
umscope: note: the names in runs vary in app (bfs, fdtd-2d), n (04, 16), variant (base, uvm), so try --pattern 'out_{app}_n{n}_{variant}'. Name the factors as you like; --dry-run shows how a pattern groups the files. [pattern_suggested]
umscope: --details lists each file and run
[2]
$ echo 'exec umscope "$@" runs --pattern "out_{app}_n{size}_{memory}"' >study

## Values are selected, ordered and labelled.
$ sh study table --where memory=uvm,base --where app=bfs --label memory:uvm=Managed --metric kernel_ns 2>/dev/null
3 runs; 1 file could not be read; 1 file did not fit the pattern.

  size  memory   Kernel time  Remarks
  04    Managed      40.0 ms  synthetic
  04    base         4.00 ms  synthetic
  16    base         16.0 ms  synthetic
$ sh study table --where memory=uwm 2>&1 | sed -n 1p
umscope: --where: no run has memory=uwm; its values are base, uvm. Did you mean 'uvm'?
[2]
$ sh study table --json 2>/dev/null | jq -c '(.runs[0] | [.source, .factors, .measures.kernel_ns, .measures.gpu_fault_ns]), (.unread[] | [.source, .kind])'
["runs/out_bfs_n04_base.log",{"app":"bfs","size":"04","memory":"base"},4000000,0]
["runs/notes.txt","stray"]
["runs/out_bfs_n16_uvm.log","failed"]

## A join takes a CSV as a spreadsheet saves it, where 04 has become 4, and says where it disagrees.
$ printf '\357\273\277Timings, March;;;;\r\n;;;;\r\nApp;Size;Memory;Wall time (ms);Host\r\nbfs;4;base;4,5;a\r\nbfs;4;uvm;9,0;a\r\nfdtd-2d;4;base;5;a\r\nfdtd-2d;4;uvm;50,5;a\r\nfdtd-2d;16;base;n/a;b\r\nfdtd-2d;32;base;1;b\r\n' >runs/own.csv
$ sh study table --join runs/own.csv --metric kernel_ns,Wall_time_ms --csv 2>notes | cut -d, -f1-5; grep join_ notes
app,size,memory,kernel_ns,Wall_time_ms
bfs,04,base,4000000,4.5
bfs,04,uvm,40000000,9
bfs,16,base,16000000,
fdtd-2d,04,base,4000000,5
fdtd-2d,04,uvm,40000000,50.5
fdtd-2d,16,base,16000000,
fdtd-2d,16,uvm,160000000,
umscope: note: runs/own.csv:9 fits no run that was read. [join_unmatched_rows]
umscope: note: runs/own.csv has no row for out_bfs_n16_base (2 in all). Their joined values are left empty. [join_lacks_runs]
umscope: note: runs/own.csv:8: the Wall_time_ms "n/a" is no number. It is left empty. [join_not_a_number]
umscope: note: Wall_time_ms of out_bfs_n04_uvm is 9.00 ms, but its kernels took at least 40.0 ms. The timer may stop before the GPU finishes or cover only a part, or the profiler slowed the run. [join_time_too_short]
$ sh study compare --join runs/own.csv --baseline memory=base 2>&1 | grep join_disagrees
umscope: note: for bfs size=04, Wall_time_ms gives 2.00× where the profiles give 10.0×. The timer may include set-up, or leave out transfers; `--metric` compares by it. [join_disagrees]
$ printf 'app,size,memory,repeat,wall_s\nbfs,04,uvm,1,0.05\nbfs,04,uvm,2,0.07\nbfs,04,uvm,3,60ms\n' >repeats.csv
$ sh study table --join repeats.csv --json 2>/dev/null | jq -c '[.runs[].measures.wall_s]'
[null,0.06,null,null,null,null,null]
$ cut -d, -f1-3,5 repeats.csv >twice.csv; printf 'program,seconds\nbfs,1\n' >unnamed.csv; printf 'app,ms\nbfs,"1,234"\n' >comma.csv
$ for file in twice.csv unnamed.csv comma.csv; do sh study table --join $file 2>&1 | sed -n 1p; done
umscope: twice.csv:3: this row and line 2 fit the same run, and differ in wall_s; keep one, or number repeats in a column named repeat
umscope: unnamed.csv: no column is named like a factor (app, size, memory); rename the columns, or the factors in --pattern
umscope: comma.csv:2: the comma in "1,234" may be a decimal mark or may group thousands; save the file with decimal points and without grouping
[2]
$ cp repeats.csv own.dat; sh study plot slowdown --baseline memory=base --join own.dat -o own.gp 2>&1 | grep "is an input"; cmp own.dat repeats.csv
umscope: nothing written: the output would replace ./own.dat, which is an input

## So does a list of pairs.
$ printf 'sep=;\r\n"Candidate";"Notes";"Baseline";"Name"\r\n"runs/out_bfs_n04_uvm.log";"two\r\nlines";"runs/out_bfs_n04_base.log";"BFS, small"\r\n;;;\r\n' | iconv -t UTF-16 >pairs.csv
$ umscope compare --pairs pairs.csv --json | jq -c '.pairs[] | [.name, .slowdown]'
["BFS, small",10]

## Many runs give summary a row each.
$ for i in 1 2 3; do ./profile x $i >runs/more_$i-x.log; done; umscope summary runs 2>/dev/null | grep -c ' ms$\| ms  '
10

## A file that records more is mentioned when it lies beside the one named.
$ cp fixtures/nvprof/every-kind.summary.txt job-summary.txt; cp fixtures/nvprof/every-kind.trace.csv job-trace.csv
$ umscope summary job-summary.txt 2>&1 | grep richer_file
umscope: job-summary.txt: note: job-trace.csv lies beside it and has a timeline. Give that file, or the folder. [richer_file]

## Files of one stem are two runs if their commands differ, and no output replaces the file on standard input.
$ mkdir stem; ./profile 'bfs 1' 1 >stem/a.log; ./profile 'bfs 2' 2 >stem/a.txt; umscope table stem --json | jq -c '[.runs[].command]'
["./bfs 1","./bfs 2"]
$ umscope export --force -o job-trace.csv - <job-trace.csv 2>&1 | grep -c 'is an input'; cmp job-trace.csv fixtures/nvprof/every-kind.trace.csv
1
$ printf 'Program,Before,After\nbfs,stem/a.log,stem/a.txt\n' >pairs.csv; umscope compare --pairs pairs.csv --json | jq -c '.pairs[] | [.name, .slowdown]'
["bfs",2]

## Runs of other kernels are no repeats, and neither are files that record their own ranks.
$ mkdir kernels ranks; for i in 1 2 3; do ./profile bfs 1 | sed "s/step/step$i/" >kernels/app-$i.log; ./profile bfs 1 | sed "s/^/$i: /" >ranks/app.$i.log; done
$ for folder in kernels ranks; do umscope table $folder --json 2>/dev/null | jq -c '.runs[2].factors'; done
{"variant":"app","number":"3"}
{"variant":"app","rank":"3"}

## Patterns that cannot be meant, or are past a limit, are refused at once.
$ for pattern in '{app' '{a}{b}' 'plain' '/{a}' "$(printf '{f%d}_' $(seq 17))" "$(printf 'x%.0s' $(seq 600)){a}"; do umscope table runs --pattern "$pattern" 2>&1 | sed -n "1s/.*': //p"; done
a { is not closed.
nothing parts {a} from {b}, so there is no telling where it ends.
it names no factor; put each in braces, as in '{app}-{size}'.
it describes the path of a file below the folder, so no part may be empty.
it has more than the limit of 16 factors.
it is longer than the limit of 512 characters.
[2]
$ seq -s, 300 >wide.csv; sh study table --join wide.csv 2>&1 | sed -n 1p
umscope: wide.csv:1: the row has more than the limit of 256 columns
[2]
