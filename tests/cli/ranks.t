$ mkdir job; for rank in 0 1 2 3 5; do cp fixtures/compare/relax-managed.csv job/relax.rank$rank.csv; done
$ cp fixtures/compare/relax-evicting.csv job/relax.rank6.csv

## The spread of each measure, the rank that stands out, and the one that is missing.
$ umscope summary job
== relax
1 of 6 ranks stands out, rank 6 (Migrated to CPU: 2 MiB, against a median of 1 MiB).

  ! 6 of these ranks are synthetic, not measured.
  ! There is no profile for rank 4.

  Measure           Minimum  Median   Maximum           Sum      Outliers
  Kernel launches   2        2        2                 12              0
  Kernel time       1.16 ms  1.16 ms  1.48 ms (rank 6)  7.28 ms         1
  Migrated to GPU   2 MiB    2 MiB    3 MiB (rank 6)    13 MiB          1
  Migrated to CPU   1 MiB    1 MiB    2 MiB (rank 6)    7 MiB           1
  CPU faults        1        1        1                 6               0
  GPU fault groups  2        2        3 (rank 6)        13              1
  GPU faults        16       16       24 (rank 6)       104             1
  Migration time    300 µs   300 µs   500 µs (rank 6)   2.00 ms         1
  GPU fault time    360 µs   360 µs   540 µs (rank 6)   2.34 ms         1

  Zero in all   Copied to GPU, Copied to CPU, Copied GPU to GPU, Migrated GPU to GPU, Copy time
  Not recorded  Thrashing events

Outlying ranks
  Rank  Furthest out in  Value  Against median  Outlying measures
  6     Migrated to CPU  2 MiB           2.00×                  7
$ umscope summary --each job | grep -c '^== '
7

## Two jobs are compared by their slowest ranks.
$ cp -r job before; cp job/relax.rank0.csv before/relax.rank6.csv
$ umscope compare before job | sed -n '1,/Rank by rank/p'
== relax
job took 1.23× the time of before (1.69 ms against 1.37 ms; range 1.20× to 1.25×). Runs this long
often differ by as much, so it may be noise. The largest rise is in migration (+200 µs).

  ! This data is synthetic, not measured: the second kernel evicts a block and fetches it again.

  Baseline      before/relax.rank0.csv on T4, the slowest of 6 ranks
  Candidate     job/relax.rank6.csv on T4, the slowest of 6 ranks
  Basis         active time, counting idle gaps up to 100 µs each; caps of 0, 100 µs and 1 ms give
                1.20× to 1.25×
  Repeats       one run a side, so noise is not measured
  Ranks         a job takes as long as its slowest rank; bytes, faults and kernels are summed over
                ranks
  Rank by rank  from 1.000× to 1.23×, median 1.000×
