## A run with only counters says so, and lists nothing else.
$ umscope summary fixtures/counters/per-launch.csv
== fixtures/counters/per-launch.csv
  ! per-launch is synthetic, not measured: invented counters

The profile holds 4 hardware counters for 2 kernels. For times, transfers and faults, profile again
without --metrics or --events.

  Format   nvprof-csv-counters
  Command  ./launches
  Process  9
  GPU      Test GPU (0)

Counters of scale(float*, int)
  Counter                   Mean         Least          Most  Launches
  gld_efficiency             75%           50%          100%         2
  gst_throughput        200 MB/s      100 MB/s      300 MB/s         2
  dram_utilization    level 2.50       level 1       level 4         2
  l1_hit_rate       not recorded  not recorded  not recorded         2

Counters of sum(float const *)
  Counter              Mean    Least     Most  Launches
  gld_efficiency        25%      25%      25%         1
  gst_throughput     8 MB/s   8 MB/s   8 MB/s         1
  dram_utilization  level 0  level 0  level 0         1
  l1_hit_rate           20%      20%      20%         1
umscope: fixtures/counters/per-launch.csv: note: line 8: nvprof gave no usable value for a counter, so it reads "not recorded". [counter_without_value]
## Coalesced against strided loads. Counters alone are enough to exit 0.
$ umscope compare fixtures/counters/loads-coalesced.csv fixtures/counters/loads-strided.csv
== loads
4 of 5 counter values differ by more than 10% between coalesced and strided. There is no slowdown to
give: for that, profile both without --metrics or --events.

  ! This data is synthetic, not measured: invented counters.

  Baseline   fixtures/counters/loads-coalesced.csv on Test GPU
  Candidate  fixtures/counters/loads-strided.csv on Test GPU

Counters of load_coalesced(float*, int) against load_strided(float*, int), mean per launch
  Counter                        coalesced       strided   Ratio
  gld_efficiency                      100%         12.5%  0.125×
  gld_transactions                   4,096        32,768   8.00×
  dram_utilization                 level 2       level 8
  gld_requested_throughput *        2 GB/s    0.500 GB/s  0.250×
  l2_misses                          0.750         0.750  1.000×
  flop_count_sp               not recorded  not recorded

* The sides were printed in different units, converted here in steps of 1024. Some old versions of
nvprof used 1000, which is 2.4% less a step.
umscope: fixtures/counters/loads-coalesced.csv and 1 more run: note: line 13: nvprof gave no usable value for a counter, so it reads "not recorded". [counter_without_value]
umscope: --details lists each file and run
