/* nvprof prints what happened and is silent about the rest. This decides where silence means zero. */
#include "parse/nvprof/nvprof.h"
#include "trace/host.h"

#include <string.h>

const struct note_type NOTE_COARSE_TIMES = {"coarse_times", NOTE_INFO, "Add `-u ns` to the nvprof command."};
const struct note_type NOTE_ROWS_NOT_USED = {"rows_not_used", NOTE_INFO, NULL};

static const struct note_type NOTE_UNIFIED_MISSING = {
    "unified_memory_not_traced", NOTE_INFO,
    "Profile with `--unified-memory-profiling per-process-device`, or with `umscope record`."};
static const struct note_type NOTE_NO_FAULT_COUNTERS = {
    "no_fault_counters", NOTE_INFO, "Windows has no fault counters; profile on Linux to count faults."};
static const struct note_type NOTE_FAULT_TOTAL_MISSING = {"fault_total_missing", NOTE_INFO,
                                                          "Check whether the last lines were cut off."};
static const struct note_type NOTE_KERNELS_MISSING = {
    "kernels_missing", NOTE_PROFILER_LOSS,
    "Check that the launches succeeded, and that the program synchronises before it exits."};

static const struct note_type NOTE_PER_GPU_FAULTS = {"per_gpu_cpu_faults", NOTE_PROFILER_LOSS,
                                                     "Print the profile without --print-summary-per-gpu."};

static bool ran_on_windows(const char *command)
{
    struct cell rest = cell_of(command ? command : "");
    struct cell program = cell_take_until(&rest, ' ');
    /* Linux makefiles name programs .exe too, but `./` does not start a Windows command. */
    bool posix_path = program.length && memchr(program.text, '/', program.length);
    return memchr(program.text, '\\', program.length) || (cell_contains(program, ".exe") && !posix_path);
}

static void settle_gpu_activity(struct log_process *process)
{
    struct run *run = process->run;
    bool listed =
        (process->parts & (PART_GPU_TRACE | PART_GPU_SUMMARY)) || (process->signs & SIGN_NO_KERNELS);
    if (!listed || (process->signs & (SIGN_GPU_SKIPPED | SIGN_GPU_PARTIAL)))
        return;
    run->recorded |= KINDS_GPU_ACTIVITY & ~KIND(EVENT_KERNEL);
    if (run_shows(run, KIND(EVENT_KERNEL)) || (process->signs & SIGN_RECORDS_DROPPED))
        return;
    if (run_calls(run, "Launch") || run_shows(run, KIND(EVENT_GPU_FAULT)))
        notes_add(&run->notes, &NOTE_KERNELS_MISSING, 1, 0, "kernels were launched, but none was recorded");
    else
        run->recorded |= KIND(EVENT_KERNEL);
}

/* Without CPU faults, little but a prefetch or an eviction moves pages, and evictions are whole blocks. */
static bool lacks_its_end(const struct log_process *process)
{
    const struct run *run = process->run;
    bool came_back = run_shows(run, KIND(EVENT_UM_DTOH));
    bool needs_faults = came_back ? run_tally(run, KIND(EVENT_UM_DTOH)).min_bytes < 2 * MIB
                                  : run_shows(run, KIND(EVENT_UM_HTOD)) && run_shows(run, KIND(EVENT_API));
    return (process->parts & PART_UNIFIED_SUMMARY) && !(process->signs & SIGN_PER_GPU) && needs_faults &&
           !run_shows(run, KIND(EVENT_CPU_FAULT)) && !run_calls(run, "Prefetch") && !run->windows;
}

/* With no fault of either kind, only a POSIX command line shows that faults could have been counted. */
static void settle_faults(struct log_process *process)
{
    struct run *run = process->run;
    if (run_shows(run, KINDS_MIGRATION) && !run_shows(run, KINDS_FAULT) && (run->windows || !run->command)) {
        notes_add(&run->notes, &NOTE_NO_FAULT_COUNTERS, 1, 0,
                  "no page faults are listed, and the platform may not count them");
        return;
    }
    run->windows &= !run_shows(run, KINDS_FAULT);
    run->recorded |= KIND(EVENT_GPU_FAULT);
    if (lacks_its_end(process)) {
        notes_add(&run->notes, &NOTE_FAULT_TOTAL_MISSING, 1, 0,
                  "pages moved with no prefetch, but no line gives the total of CPU faults");
        /* Only a list of calls rules out the prefetch that would explain the other rows being absent. */
        process->gaps.possible |= run_shows(run, KIND(EVENT_API)) ? KINDS_UM : 0;
        return;
    }
    /* A summary per GPU leaves out what belongs to no GPU. */
    if (!(process->signs & SIGN_PER_GPU))
        run->recorded |= KIND(EVENT_CPU_FAULT) | KINDS_THRASH_CONTROL;
    else if (run_shows(run, KIND(EVENT_CPU_FAULT)))
        notes_add(&run->notes, &NOTE_PER_GPU_FAULTS, 1, 0,
                  "in a summary per GPU, nvprof's total of CPU faults can be far too low");
}

/* nvprof traces Unified Memory by default, and prints nothing about it when nothing happened. */
static void settle_absent_unified_memory(struct log_process *process)
{
    struct run *run = process->run;
    bool gpu_listed = process->parts & (PART_GPU_TRACE | PART_GPU_SUMMARY);
    if (process->signs & SIGN_UNIFIED_ANNOUNCED)
        notes_add(&run->notes, &NOTE_TRUNCATED, 1, 0,
                  "no rows follow the heading of the Unified Memory results");
    if (!gpu_listed ||
        (process->signs & (SIGN_UNIFIED_FAILED | SIGN_UNIFIED_ANNOUNCED | SIGN_SUMMARY_PARTIAL)))
        return;
    bool calls_listed = run_shows(run, KIND(EVENT_API)) && !notes_find(&run->notes, NOTE_TRUNCATED.id);
    if (run_shows_managed_memory(run))
        notes_add(&run->notes, &NOTE_UNIFIED_MISSING, 1, 0,
                  "the program uses managed memory, but the profile lists no migrations or faults");
    else if (calls_listed || run_shows(run, KIND(EVENT_COPY_HTOD) | KIND(EVENT_COPY_DTOH)))
        run->recorded |= KINDS_UM;
}

static void finish(struct log_process *process)
{
    struct run *run = process->run;
    run->windows = ran_on_windows(run->command);
    if (process->signs & SIGN_PLATFORM_UNTRACED)
        host_mark(run, HOST_NO_UM_TRACING);
    message_forget_earlier_refusal(process);
    settle_gpu_activity(process);
    if (process->parts & PART_CUDA6_COUNTERS)
        return;
    bool summary_cut = (process->parts & PARTS_SUMMARY) && notes_find(&run->notes, NOTE_TRUNCATED.id);
    if (summary_cut || (process->signs & SIGN_UNIFIED_PARTIAL))
        return;
    if (process->parts & (PART_UNIFIED_COLUMNS | PART_UNIFIED_SUMMARY)) {
        /* A summary per GPU leaves out what passes between two. */
        run->recorded |= KINDS_MIGRATION & ~(process->signs & SIGN_PER_GPU ? KIND(EVENT_UM_DTOD) : 0);
        settle_faults(process);
        /* GPU faults without their kernel were picked out of a trace, perhaps leaving migrations too. */
        if (notes_find(&run->notes, NOTE_KERNELS_MISSING.id) && (process->parts & PARTS_TRACE) &&
            !run_shows(run, KINDS_MIGRATION))
            process->gaps.possible |= KINDS_MIGRATION | KINDS_GPU_ACTIVITY;
    } else {
        settle_absent_unified_memory(process);
    }
}

const struct log_tool NVPROF = {PROFILER_NVPROF, finish};

struct run *nvprof_run(struct reader *reader, const char *format, unsigned part, unsigned conflicts)
{
    struct log_process *process = reader->process;
    unsigned both = process->parts | part;
    bool mixed = (both & PARTS_TRACE) && (both & PARTS_SUMMARY);
    bool repeated = (process->parts & part & PARTS_SUMMARY) && !(process->signs & SIGN_PER_GPU);
    if (mixed || repeated) {
        process->announced = false;
        process->signs &= ~(unsigned)SIGN_UNIFIED_ANNOUNCED;
        conflicts = process->parts;
    }
    return reader_run(reader, &NVPROF, format, part, conflicts);
}
