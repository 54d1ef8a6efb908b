## A name ending in .gp asks for the script and data alone. The data is in real units.
$ umscope plot breakdown samples/diffusion3d -o out/bytes.gp 2>&1 | tail -1
umscope: wrote out/bytes.gp and out/bytes.dat; to draw the figure, run: gnuplot out/bytes.gp
$ grep -v key out/bytes.dat
# bars
# Columns: scale across, from, to; scale down, from, to, colour. The script gives each scale's unit.
1 0 67108864  0 6.54 7.74  to_gpu  # 'explicit'
1 67108864 134217728  0 6.54 7.74  to_cpu  # 'explicit'
1 0 67108864  0 8.04 9.24  to_gpu  # 'managed'
1 67108864 134217728  0 8.04 9.24  to_cpu  # 'managed'
1 134217728 201326592  0 8.04 9.24  to_cpu_again  # 'managed'
$ grep -oP "^set label '\K[^']*" out/bytes.gp
SYNTHETIC DATA
diffusion3d-managed: 64 MiB copied back before any GPU work
Bytes copied and migrated. Hatched bytes are candidates for removal, not proven waste.
To GPU
To CPU
Repeat, eviction or copy-back
explicit
managed
0
20
40
60
80
100
120
140
160
180
64 MiB + 64 MiB
64 MiB + 128 MiB
Data moved (MiB)
64 MiB copied back before any GPU work
Synthetic data, not measured.

$ umscope plot slowdown samples/diffusion3d -o out/slow.gp 2>/dev/null; grep -v key out/slow.dat; grep -m1 -o "diffusion3d on[^']*" out/slow.gp
# bars
# Columns: scale across, from, to; scale down, from, to, colour. The script gives each scale's unit.
1 1 1.0683014211  0 8.04 9.24  ratio  # 'managed'
2 0 1500  0 6.54 7.74  kernel  # 'explicit'
2 1500 1520.796  0 6.54 7.74  time_to_gpu  # 'explicit'
2 1520.796 1541.796  0 6.54 7.74  time_to_cpu  # 'explicit'
2 1541.796 1548.8  0 6.54 7.74  gap  # 'explicit'
2 0 1500  0 8.04 9.24  kernel  # 'managed'
2 1500 1502.066  0 8.04 9.24  time_to_gpu  # 'managed'
2 1502.066 1542.730847  0 8.04 9.24  time_to_cpu  # 'managed'
2 1542.730847 1654.585241  0 8.04 9.24  gap  # 'managed'
diffusion3d on K40m: managed takes 1.068× the time of explicit, which may be noise

$ umscope plot timeline samples/diffusion3d -o out/time.gp 2>/dev/null; grep -c 'diffusion3d-managed: ' out/time.dat
4

$ umscope plot pages samples/diffusion3d -o out/pages.gp 2>/dev/null; grep -oP "^set label '\K.*(CPU faults|GPU work|Not drawn)[^']*" out/pages.gp
diffusion3d-managed on K40m: 64 MiB copied back before any GPU work
CPU faults pull pages back (72.8 ms)
CPU faults pull pages back (72.8 ms)
Not drawn, having no migrations with addresses: diffusion3d-explicit.

## Without gnuplot, the script and data are still written.
$ program=$(command -v umscope); PATH=/nowhere "$program" plot slowdown samples/diffusion3d -o bare/f.svg 2>&1 | tail -1; ls bare
umscope: gnuplot is not installed (Debian and Ubuntu: gnuplot-nox). Wrote bare/f.gp and bare/f.dat; to draw bare/f.svg, run: gnuplot bare/f.gp
f.dat
f.gp

## A gnuplot that fails is told apart, and leaves no half-drawn picture.
$ mkdir bin; printf '#!/bin/sh\necho half >f.png; echo "unknown terminal type" >&2; exit 1\n' >bin/gnuplot; chmod +x bin/gnuplot
$ PATH=bin:$PATH umscope plot slowdown samples/diffusion3d -o broken/f.png 2>&1 | tail -1; ls broken
umscope: gnuplot did not draw f.png (exit status 1): unknown terminal type. Wrote broken/f.gp and broken/f.dat; to draw broken/f.png, run: gnuplot broken/f.gp
f.dat
f.gp

## What the input cannot support is refused, and nothing is written.
$ printf '==1== Profiling result:\n"Type","Time(%%)","Time","Calls","Avg","Min","Max","Name"\n,%%,ms,,ms,ms,ms,\n"GPU activities",50,2,1,2,2,2,"k()"\n"GPU activities",50,2,1,2,2,2,"[CUDA memcpy HtoD]"\n' >summary.csv
$ umscope plot timeline summary.csv -o none/f.svg
umscope: summary has only totals, and a timeline needs single records. Collect a trace with `nvprof --print-gpu-trace --csv` or `nvprof -o FILE`
[2]
$ umscope plot pages summary.csv -o none/f.svg
umscope: summary has only totals, and a page map needs single migrations with their addresses. Collect a trace with `nvprof --print-gpu-trace --csv` or `nvprof -o FILE`
[2]
$ umscope plot breakdown summary.csv -o none/f.svg
umscope: the bytes moved are not recorded; collect a trace, with `nvprof --print-gpu-trace`, `nsys profile` or `umscope record`
[2]
$ umscope plot slowdown summary.csv -o none/f.svg
umscope: a slowdown needs two runs: give a baseline and a candidate, a folder with files named like NAME-explicit.csv and NAME-managed.csv, or --pattern and --baseline
[2]
$ umscope plot ranks summary.csv -o none/f.svg
umscope: found no ranks: give files named like NAME.rank0.csv and NAME.rank1.csv, or four or more repeats
[2]
$ umscope plot pages samples/diffusion3d/diffusion3d-explicit.csv -o none/f.svg
umscope: diffusion3d-explicit has no migrations or faults to map
[2]
$ umscope plot slowdown samples/diffusion3d --only bfs -o none/f.svg 2>&1 | tail -1
umscope: --only bfs: no program has that name; `umscope compare` lists them
[2]
$ ls none
ls: cannot access 'none': No such file or directory
[2]

## Usage.
$ umscope plot timline summary.csv -o f.svg
umscope: plot takes timeline|slowdown|ratios|breakdown|pages|ranks|sweep first, not 'timline'. Did you mean 'timeline'?
See 'umscope plot --help'.
[2]
$ umscope plot timeline summary.csv -o f.jpg
umscope: give -o with a name that ends in .svg, .png, .pdf or .gp
See 'umscope plot --help'.
[2]
$ umscope plot timeline -o f.svg
umscope: name the profiles to draw, or a folder of them
See 'umscope plot --help'.
[2]

## An input is never replaced.
$ cp samples/diffusion3d/diffusion3d-explicit.csv mine.dat; umscope plot timeline mine.dat -o mine.gp
umscope: nothing written: the output would replace ./mine.dat, which is an input
[2]
