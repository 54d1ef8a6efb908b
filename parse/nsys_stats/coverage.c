/* Which reports a run was read from, and so where silence means zero. */
#include "parse/nsys_stats/nsys_stats.h"
#include "trace/combine.h"

#include <ctype.h>
#include <string.h>

static const struct note_type NOTE_ROUNDED_SIZES = {
    "coarse_sizes", NOTE_INFO,
    "For exact sizes, give the SQLite export, or add `-f csv:mem=B` to nsys stats."};
static const struct note_type NOTE_ROUNDED_TIMES = {
    "coarse_times", NOTE_INFO, "Give the SQLite export, or add `--timeunit nsec` to nsys stats."};
static const struct note_type NOTE_NO_START_TIMES = {
    "no_start_times", NOTE_INFO, "Give the SQLite export, or run nsys stats under LC_ALL=C."};

static void settle_timeline(struct log_process *process)
{
    struct run *run = process->run;
    bool host_trace = process->parts & (REPORT_API_TRACE | REPORT_NVTX_TRACE);
    bool traced =
        (process->parts & REPORT_GPU_TRACE) || (host_trace && !run_shows(run, KINDS_GPU_ACTIVITY | KINDS_UM));
    if (traced && (process->signs & SIGN_NO_START_TIMES))
        notes_add(&run->notes, &NOTE_NO_START_TIMES, 1, 0,
                  "the trace's start times have lost their fractions, so it is read as totals");
    if (traced && !(process->signs & SIGN_NO_START_TIMES)) {
        run->details |= DETAIL_TIMELINE;
        return;
    }
    run_drop_events(run);
    run->extent = (struct span){0, 0};
}

static void finish(struct log_process *process)
{
    settle_timeline(process);
    run_settle_reports(process->run);
}

struct run *nsys_run(struct reader *reader, enum nsys_report report)
{
    static const struct log_tool NSYS = {PROFILER_NSYS, finish};
    return reader_run(reader, &NSYS, NSYS_STATS_FORMAT, report, report);
}

enum event_kind nsys_operation(struct cell name)
{
    static const struct {
        const char *old, *new, *brief;
        enum event_kind copy, migration;
    } ROUTES[] = {
        {"HtoD", "Host-to-Device", "H2D", EVENT_COPY_HTOD, EVENT_UM_HTOD},
        {"HtoA", "Host-to-Array", "H2A", EVENT_COPY_HTOD, EVENT_UM_HTOD},
        {"DtoH", "Device-to-Host", "D2H", EVENT_COPY_DTOH, EVENT_UM_DTOH},
        {"AtoH", "Array-to-Host", "A2H", EVENT_COPY_DTOH, EVENT_UM_DTOH},
        {"DtoD", "Device-to-Device", "D2D", EVENT_COPY_DTOD, EVENT_UM_DTOD},
        {"PtoP", "Peer-to-Peer", "P2P", EVENT_COPY_DTOD, EVENT_UM_DTOD},
        {"DtoA", "Device-to-Array", "D2A", EVENT_COPY_DTOD, EVENT_UM_DTOD},
        {"AtoD", "Array-to-Device", "A2D", EVENT_COPY_DTOD, EVENT_UM_DTOD},
        {"AtoA", "Array-to-Array", "A2A", EVENT_COPY_DTOD, EVENT_UM_DTOD},
        {"HtoH", "Host-to-Host", "H2H", EVENT_COPY_HTOH, EVENT_COPY_HTOH},
    };
    if (!cell_take_prefix(&name, "[CUDA") || !name.length || name.text[name.length - 1] != ']')
        return EVENT_KIND_COUNT;
    if (cell_contains(name, "memset"))
        return EVENT_MEMSET;
    for (size_t i = 0; i < COUNT_OF(ROUTES); i++)
        if (cell_contains(name, ROUTES[i].old) || cell_contains(name, ROUTES[i].new) ||
            cell_contains(name, ROUTES[i].brief))
            return cell_contains(name, "Unified") ? ROUTES[i].migration : ROUTES[i].copy;
    return EVENT_KIND_COUNT;
}

bool nsys_title_names_kernels(struct cell title)
{
    return cell_contains_any(
        title, ANY_OF("gpu_kern_sum", "gpukernsum", "CUDA Kernel Statistics", "GPU Kernel Summary"));
}

bool nsys_is_cuda_call(struct cell name)
{
    return name.length > 4 && string_starts(name.text, "cu") &&
           (isupper((unsigned char)name.text[2]) || string_starts(name.text, "cuda"));
}

void nsys_note_rounded_size(struct reader *reader, double step)
{
    if (step > 1)
        reader_note(reader, &NOTE_ROUNDED_SIZES, "a size is known only to within %.0f bytes", step);
}

void nsys_note_rounded_time(struct reader *reader, int64_t ns, double step)
{
    if (step > 1.5 && step * 100 > (double)ns)
        reader_note(reader, &NOTE_ROUNDED_TIMES, "a time is rounded by more than 1%%");
}
