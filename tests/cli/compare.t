$ cp fixtures/compare/*.csv .

## One pair in full.
$ umscope compare relax-explicit.csv relax-managed.csv
== relax
managed took 1.21× the time of explicit (1.37 ms against 1.13 ms; range 1.15× to 1.35×). Runs this
long often differ by as much, so it may be noise. The largest rise is in migration (+300 µs).

  ! This data is synthetic, not measured: two kernels over a managed array.

  Baseline   relax-explicit.csv on T4
  Candidate  relax-managed.csv on T4
  Basis      active time, counting idle gaps up to 100 µs each; caps of 0, 100 µs and 1 ms give
             1.15× to 1.35×
  Repeats    one run a side, so noise is not measured

Where the time went
  Part        explicit  managed    Change
  Migration          0   300 µs   +300 µs
  GPU faults         0   160 µs   +160 µs
  Kernels       800 µs   800 µs         0
  Copies        300 µs        0   -300 µs
  Gaps         30.0 µs   110 µs  +80.0 µs
  Total        1.13 ms  1.37 ms   +240 µs

  Kernel time, summed  800 µs in explicit, 1.16 ms in managed
  Idle time clipped    0 in explicit, 150 µs in managed

Bytes and faults
  Moved       explicit  managed   Ratio
  To the GPU     2 MiB    2 MiB  1.000×
  To the CPU     1 MiB    1 MiB  1.000×

  CPU faults        0 in explicit, 1 in managed
  GPU fault groups  0 in explicit, 2 in managed
  GPU faults        0 in explicit, 16 in managed

  - In explicit: Copies to the GPU used pinned memory, at 10.5 GB/s.
  - In explicit: Copies to the CPU used pinned memory, at 10.5 GB/s.

Kernels
  explicit  managed   Change  Ratio  Launches  Name
    300 µs   480 µs  +180 µs  1.60×  1         norm(float*, int)
    500 µs   680 µs  +180 µs  1.36×  1         smooth(float*, int)

## A folder starts with a row for each pair.
$ umscope compare --markdown fixtures/compare | sed -n 1,9p
**No variant is clearly faster than explicit. Of 2 pairs: 2 within noise.**

| Place | Variant | Time | Slowdown | Range | Migrated | CPU faults | GPU fault groups | Remote maps | Remarks |
|--:|---|--:|--:|--:|--:|--:|--:|--:|---|
| =1 | explicit | 1.13 ms |  |  | 0 B | 0 | 0 | 0 | baseline |
| =1 | managed | 1.37 ms | 1.21× | 1.15× to 1.35× | 3 MiB | 1 | 2 | not recorded | may be noise; synthetic |
| =1 | evicting | 1.69 ms | 1.50× | 1.44× to 1.61× | 5 MiB | 1 | 3 | not recorded | may be noise; synthetic |

- For single traces, the range shows how the cap on idle gaps moves the ratio.

## Pairs named outright, on the command line or in a file, share a geometric mean.
$ umscope compare --csv --pairs small=relax-explicit.csv:relax-managed.csv | cut -d, -f2-4,7-13
name,baseline,candidate,basis,reading,baseline_ns,candidate_ns,slowdown,slowdown_low,slowdown_high
small,explicit,managed,trace,slower,1130000,1370000,1.21238938053,1.14545454545,1.34513274336
$ printf '# name, baseline, candidate\nfits relax-explicit.csv relax-managed.csv\nspills, relax-explicit.csv, relax-evicting.csv\n' > pairs.txt
$ umscope compare --pairs pairs.txt | sed -n 1,8p
Of 2 pairs: 2 within noise. Geometric mean: 1.35×.

  Pairs with  Geometric mean           Range  Pairs  Remarks
  all                  1.35×  1.28× to 1.47×      2  includes synthetic data

  Program  Compared             Baseline  Candidate  Slowdown           Range  Remarks
  fits     explicit → managed    1.13 ms    1.37 ms     1.21×  1.15× to 1.35×  may be noise; synthetic
  spills   explicit → evicting   1.13 ms    1.69 ms     1.50×  1.44× to 1.61×  may be noise; synthetic
$ echo lonely.csv > pairs.txt; umscope compare --pairs pairs.txt
umscope: pairs.txt:1: expected [NAME] BASELINE CANDIDATE, with blanks, tabs or commas between them
[2]

## --gap moves the ratio within its range.
$ umscope compare --gap 0 relax-explicit.csv relax-managed.csv | sed -n 2,3p
managed took 1.15× the time of explicit (1.26 ms against 1.10 ms; range 1.15× to 1.35×). Runs this
long often differ by as much, so it may be noise. The largest rise is in migration (+300 µs).

## Several folders are groups.
$ mkdir a b; cp relax-explicit.csv relax-managed.csv a; cp relax-explicit.csv b; cp relax-evicting.csv b/relax-managed.csv
$ umscope compare --csv a b | cut -d, -f1-4,11
group,name,baseline,candidate,slowdown
a,relax,explicit,managed,1.21238938053
b,relax,explicit,managed,1.49557522124

## Files of one name are told apart by as much of their paths as it takes.
$ umscope compare --csv "$PWD/a/relax-managed.csv" "$PWD/b/relax-managed.csv" | cut -d, -f2-4
name,baseline,candidate
relax-managed,a/relax-managed.csv,b/relax-managed.csv

## Without kernel times there is a reason, and no number.
$ grep -v 'float\*\|umscope: end\|umscope: format' relax-explicit.csv > copies.csv
$ umscope compare copies.csv relax-managed.csv
== relax
These runs cannot be compared: copies holds no kernel, so there is no GPU work to time.

  ! This data is synthetic, not measured: two kernels over a managed array.

  Baseline   copies.csv on T4
  Candidate  relax-managed.csv on T4
[3]

## Nothing to pair.
$ umscope compare relax-managed.csv
umscope: compare needs a baseline and a candidate, or a folder of pairs.
See 'umscope compare --help'.
[2]
$ umscope compare --baseline pinned a
umscope: no pairs found: a pair needs a 'pinned' run and another variant of one name. Say which variant is the baseline, as in --baseline explicit, or name the pairs with --pairs.
See 'umscope compare --help'.
[2]
