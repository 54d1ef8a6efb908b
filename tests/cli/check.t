$ cp fixtures/compare/*.csv .
$ umscope check --save baseline.json relax-managed.csv 2>&1 | cut -d'(' -f1
umscope: saved 1 run to baseline.json 

## New evictions are named by cause, class and kernel, though the addresses differ.
$ umscope check baseline.json relax-evicting.csv --max eviction_bytes=0 --max slowdown=1.5
Regression: over budget in um_htod_bytes, um_dtoh_bytes, eviction_bytes. By cause: +1 MiB to the GPU
from page faults, +1 MiB to the CPU from evictions. By kernel: +1 MiB to the GPU for norm, +1 MiB to
the CPU for norm. By array: +1 MiB to the GPU of A, +1 MiB to the CPU of A.

  ! This data is synthetic, not measured: the second kernel evicts a block and fetches it again.

  Baseline   baseline.json
  Candidate  relax-evicting.csv

  Measure          Baseline  Candidate  Change  Budget  Result
  copy_htod_bytes  0 B       0 B        none    +5%     ok
  copy_dtoh_bytes  0 B       0 B        none    +5%     ok
  copy_dtod_bytes  0 B       0 B        none    +5%     ok
  um_htod_bytes    2 MiB     3 MiB      +50.0%  +5%     OVER
  um_dtoh_bytes    1 MiB     2 MiB      2.00×   +5%     OVER
  um_dtod_bytes    0 B       0 B        none    +5%     ok
  cpu_faults       1         1          none    +5%     ok
  eviction_bytes   0 B       1 MiB      new     0 B     OVER
  slowdown         1.37 ms   1.69 ms    1.23×   1.5×    ok

Migration that changed, by cause
  Cause        Direction   Baseline  Candidate  Change
  page faults  to the GPU     2 MiB      3 MiB  +1 MiB
  evictions    to the CPU       0 B      1 MiB  +1 MiB

Migration that changed, by class
  Class               Baseline  Candidate  Change
  Evicted                  0 B      1 MiB  +1 MiB
  Fetched again            0 B      1 MiB  +1 MiB
  Repeated crossings       0 B      1 MiB  +1 MiB
  Round trips            1 MiB      2 MiB  +1 MiB
  First crossings        3 MiB      2 MiB  -1 MiB

Migration that changed, by kernel
  Kernel  Direction   Baseline  Candidate  Change
  norm    to the GPU     1 MiB      2 MiB  +1 MiB
  norm    to the CPU     1 MiB      2 MiB  +1 MiB

Migration that changed, by array
  Array  Direction   Baseline  Candidate  Change
  A      to the GPU     2 MiB      3 MiB  +1 MiB
  A      to the CPU     1 MiB      2 MiB  +1 MiB
[1]

## As a comment on a pull request.
$ umscope check --markdown --no-defaults --max um_htod_bytes=+1MiB baseline.json relax-evicting.csv | sed -n 1,12p
**Pass: 1 budget checked, and none exceeded.**

- **Warning:** This data is synthetic, not measured: the second kernel evicts a block and fetches it again.

- Baseline: baseline.json
- Candidate: relax-evicting.csv

| Measure | Baseline | Candidate | Change | Budget | Result |
|---|---|---|---|---|---|
| um\_htod\_bytes | 2 MiB | 3 MiB | +50.0% | +1 MiB | ok |

#### Migration that changed, by cause

## A budget replaces the default for its own measure only.
$ umscope check --csv --max um_htod_bytes=2x baseline.json relax-evicting.csv
name,synthetic,verdict,key,budget,baseline,candidate,limit,result
relax,true,regression,copy_htod_bytes,baseline+5%,0,0,0,within
relax,true,regression,copy_dtoh_bytes,baseline+5%,0,0,0,within
relax,true,regression,copy_dtod_bytes,baseline+5%,0,0,0,within
relax,true,regression,um_htod_bytes,baseline+100%,2097152,3145728,4194304,within
relax,true,regression,um_dtoh_bytes,baseline+5%,1048576,2097152,1101004,over
relax,true,regression,um_dtod_bytes,baseline+5%,0,0,0,within
relax,true,regression,cpu_faults,baseline+5%,1,1,1,within
[1]

## A profile that was cut short moved less, and does not pass.
$ head -n -3 relax-managed.csv > cut.csv; umscope check baseline.json cut.csv 2>/dev/null | sed -n 1,3p
Inconclusive: these profiles cannot show whether there is a regression.

  ! cut is incomplete (note truncated), so its figures may be too low.
[3]
$ umscope check baseline.json cut.csv >/dev/null 2>&1
[3]
$ umscope check --bisect baseline.json cut.csv >/dev/null 2>&1
[125]

## Nor does one that did not trace what is gated.
$ sed 's/ cpu-faults//; /CPU page faults/d; s/end: 8/end: 7/' relax-managed.csv > faultless.csv
$ umscope check baseline.json faultless.csv | sed -n 1,4p
Inconclusive: these profiles cannot show whether there is a regression.

  ! cpu_faults is not recorded in the candidate. Profile with Unified Memory tracing on, or leave it
    out with --max cpu_faults=off.
[3]
$ umscope check baseline.json faultless.csv --max cpu_faults=off | sed -n 1p
Pass: 6 budgets checked, and none exceeded.

## The baseline gives the profile's slowdown, for the standard gap caps.
$ umscope compare --gap 1ms --csv relax-managed.csv relax-evicting.csv | cut -d, -f9-20 > direct
$ umscope compare --gap 1ms --csv baseline.json relax-evicting.csv | cut -d, -f9-20 | cmp - direct
$ umscope compare --gap 7us baseline.json relax-evicting.csv | sed -n 2,3p
These runs cannot be compared: baseline was saved with a gap cap of 100 µs, and cannot give 7.00 µs.
Save it again with this --gap.
[3]

## Mistakes.
$ umscope check --max um_htod_byte=+5% baseline.json relax-managed.csv 2>&1 | cut -c1-90
umscope: there is no measure 'um_htod_byte'. Did you mean 'um_htod_bytes'? The measures ar
See 'umscope check --help'.
[2]
$ umscope check --max cpu_faults=5% baseline.json relax-managed.csv
umscope: '5%' is no limit for cpu_faults; give +5%, 1.5x, +100, 100 or off.
See 'umscope check --help'.
[2]
$ umscope check --bisect --no-defaults baseline.json relax-managed.csv
umscope: no budget is left to check; add one with --max.
See 'umscope check --help'.
[128]
$ umscope check --save relax-managed.csv relax-managed.csv
umscope: nothing written: the output would replace ./relax-managed.csv, which is an input
[2]
$ umscope check --save new.json baseline.json relax-managed.csv
umscope: --save checks nothing: give it the one profile to save, or a folder.
See 'umscope check --help'.
[2]
$ head -20 baseline.json > half.json; umscope check half.json relax-managed.csv 2>&1 | cut -d'(' -f1
umscope: half.json:21: the saved baseline is damaged or cut short 
[2]
$ sed 's/"schema": 1/"schema": 2/' baseline.json > later.json; umscope check later.json relax-managed.csv
umscope: later.json: it is a baseline of schema 2, and this umscope reads schema 1; upgrade, or save it again
[2]
$ sed 's/"gpu_fault": 1/"gpu_fault": 9/' baseline.json > edited.json; umscope check edited.json relax-managed.csv
umscope: edited.json: the saved baseline is damaged: "active_ns" should be parts that add up; save it again
[2]
