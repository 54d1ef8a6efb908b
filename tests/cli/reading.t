## A log that holds only an error is refused with that error and what to do.
$ echo '======== Error: unified memory profiling failed.' >failed.log; umscope summary failed.log
umscope: failed.log:1: nvprof gave no results: "unified memory profiling failed." Make a single GPU visible with CUDA_VISIBLE_DEVICES, or use `umscope record`.
[2]

$ : >empty.log; umscope summary empty.log
umscope: empty.log: it is empty; nvprof prints to standard error, so save its output with `--log-file FILE` or `2> FILE`
[2]

## Units are never guessed.
$ sed 4d fixtures/nvprof/every-kind.trace.csv >no-units.csv; umscope summary no-units.csv
umscope: no-units.csv:4: Start "0" has no unit, and no units row gives one; restore the row below the header, or give --time-unit (ns, us, ms or s) and --size-unit (B, KB, MB or GB)
[2]

$ umscope summary no-units.csv --time-unit ns --size-unit MB --json | grep -E '^ {8}"(kernel_ns|copy_htod_bytes|um_htod_bytes)"'
umscope: no-units.csv: note: line 4: there is no units row, so Start and Duration were both read in the unit of --time-unit. nvprof gives each column its own unit unless it is run with -u. [units_given]
        "kernel_ns": 1273200000,
        "copy_htod_bytes": 67108865,
        "um_htod_bytes": 2097152,

## A damaged row is skipped with a note, which --strict makes an error.
$ sed '13s/65536/-65536/' fixtures/nvprof/every-kind.trace.csv >damaged.csv; umscope summary damaged.csv >/dev/null
umscope: damaged.csv: note: line 13: a row was skipped: its Unified Memory is negative (-65536.000000). Totals leave out what was skipped; check whether the file was edited. [skipped_row]

$ umscope summary --strict damaged.csv
umscope: --strict: damaged.csv has lost data [skipped_row]
umscope: damaged.csv: note: line 13: a row was skipped: its Unified Memory is negative (-65536.000000). Totals leave out what was skipped; check whether the file was edited. [skipped_row]
[2]

## Standard input may be compressed, and cut.
$ head -c 1000 fixtures/nvprof/every-kind.trace.csv | gzip | umscope summary - >/dev/null
umscope: standard input: note: line 10: the file ends inside a row. Totals cover only what precedes the cut; copy or record the profile again. [truncated]
