$ umscope --version
umscope 0.2.0
$ umscope --help
umscope: what CUDA Unified Memory cost, why, and what to change

Usage: umscope COMMAND [OPTION]... [FILE]...

Commands:
  report    the whole analysis as one page, with its figures
  summary   totals per run: kernels, transfers and faults
  table     a row a run, with its factors and every measure
  compare   how much slower one run was than another, and where the time went
  faults    account for CPU faults, and for the bytes that migrated each way
  explain   why pages moved, and what to change
  plot      draw one figure, with a gnuplot script and data to edit
  check     a regression gate for CI and git bisect
  export    write a trace for Perfetto, pandas, DuckDB or nvprof scripts
  simulate  what a sequence of CPU and GPU accesses should fault on and move
  record    profile a program with nvprof, nsys or umscope's own recorder
  collect   profile the benchmarks, or your own pairs, with repeats
  doctor    say what this machine can do and record, and test it
  generate  shell completions, or the manual

Example:
  umscope report explicit.csv managed.csv -o out/

'umscope COMMAND --help' describes a command; 'umscope --version' gives the version.
Exit status: 0 fine; 1 a check failed; 2 bad usage or unusable input; 3 cannot be decided from this
input.

## Every command has help with an example.
$ for command in $(umscope --help | sed -n 's/^  \([a-z]*\)  .*/\1/p'); do
>     umscope $command --help | sed -n '/^Examples:/,$p' | grep "umscope $command" >/dev/null || echo "$command has none"
> done; echo checked
checked

## Slips get a suggestion.
$ umscope sumary x.csv
umscope: unknown command 'sumary'. Did you mean 'summary'?
[2]
$ umscope samples/diffusion3d
umscope: 'samples/diffusion3d' is not a command. To see what is in it: umscope summary samples/diffusion3d
[2]
$ umscope summary --jsno x.csv
umscope: unknown option '--jsno'. Did you mean '--json'?
See 'umscope summary --help'.
[2]
$ umscope summary -json x.csv
umscope: unknown option '-json'. Did you mean '--json'?
See 'umscope summary --help'.
[2]
$ umscope faults --array 4k x.csv
umscope: unknown option '--array'. Did you mean '--array-size'?
See 'umscope faults --help'.
[2]
$ umscope faults --rule tre x.csv
umscope: --rule takes page|tree, not 'tre'. Did you mean 'tree'?
See 'umscope faults --help'.
[2]
$ umscope plot timelin x.csv
umscope: plot takes timeline|slowdown|ratios|breakdown|pages|ranks|sweep first, not 'timelin'. Did you mean 'timeline'?
See 'umscope plot --help'.
[2]

## Bad values name the option and the form.
$ umscope faults --array-size big x.csv
umscope: --array-size takes a size such as 4096, 4KB, 64MiB or 256x256x256x4, not 'big'.
See 'umscope faults --help'.
[2]
$ umscope summary --from 3 x.csv
umscope: --from takes a time with its unit, such as 100us, 2.5ms or 1s, not '3'.
See 'umscope summary --help'.
[2]
$ umscope summary --top
umscope: --top needs N.
See 'umscope summary --help'.
[2]
$ umscope summary --json --csv x.csv
umscope: choose one output format.
See 'umscope summary --help'.
[2]
$ umscope report samples/diffusion3d
umscope: report needs a folder to write to: add -o DIR.
See 'umscope report --help'.
[2]
$ umscope summary x.csv
umscope: x.csv: cannot open it: No such file or directory
[2]
$ umscope summary samples/diffusion3d >/dev/full
umscope: cannot write the output: No space left on device
[2]
