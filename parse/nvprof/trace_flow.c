#include "parse/nvprof/trace_flow.h"

#include "parse/nvprof/nvprof.h"

#include <stdlib.h>

static const struct note_type NOTE_INTERLEAVED = {
    "interleaved_processes", NOTE_READER_LOSS,
    "Give each process its own log with `--log-file NAME.%p.csv`, or use `mpirun --tag-output`."};
static const struct note_type NOTE_GPU_NAMES_CUT = {"gpu_names_cut", NOTE_INFO,
                                                    "nvprof's --csv gives the names in full."};

static const struct note_type NOTE_SIZE_BASE_ASSUMED = {
    "size_base_assumed", NOTE_INFO,
    "If this nvprof counted in thousands, copy sizes are 2.4% too large for KB, 4.9% for MB and 7.4% for "
    "GB."};

enum {
    MOST_ROWS_POSTPONED = 200000
};

struct postponed_copies {
    struct trace_flow flow;
    struct trace_layout layout;
};

static void note_accesses(struct run *run, const struct event *events, size_t count)
{
    for (size_t i = 0; i < count && !run_has(run, DETAIL_ACCESS_TYPES); i++)
        if (events[i].access != ACCESS_UNKNOWN)
            run->details |= DETAIL_ACCESS_TYPES;
}

/* nvprof sorts its rows, so among sorted rows a late one that starts at zero has lost its stamp. */
static void follow_order(struct trace_flow *flow, struct event *events, size_t count)
{
    int64_t latest = flow->latest_start;
    for (struct event *event = events; event < events + count && !flow->out_of_order; event++) {
        if (event->start >= latest)
            latest = event->start;
        else if (event->start)
            flow->out_of_order = true;
        else
            event->untimed = true;
    }
    flow->latest_start = latest;
}

static void follow_precision(struct trace_flow *flow, const struct event *events, size_t count)
{
    for (const struct event *event = events; event < events + count && !flow->finer_than_micros; event++) {
        flow->finer_than_micros = event->duration % MICROSECOND != 0;
        flow->short_count += event->duration < COARSE_BELOW && !event_is(event, KINDS_INSTANT);
    }
}

static void follow_contexts(struct trace_flow *flow, const struct event *events, size_t count)
{
    for (const struct event *event = events; event < events + count; event++) {
        if (!event_is(event, KINDS_GPU_ACTIVITY) || !event->context)
            continue;
        flow->several_contexts |= flow->context && flow->context != event->context;
        flow->context = event->context;
    }
}

bool flow_pass(struct trace_flow *flow, struct reader *reader, const struct trace_layout *layout,
               struct event *events, size_t count)
{
    struct run *run = reader->process->run;
    if (layout->recording)
        note_accesses(run, events, count);
    else
        follow_order(flow, events, count);
    if (layout->duration_unit == SECOND)
        follow_precision(flow, events, count);
    if (!layout->delimiter)
        follow_contexts(flow, events, count);
    reader->process->rows += (int64_t)count;
    return sink_events(reader->sink, run, events, count, reader->error);
}

void flow_hold(struct trace_flow *flow, const struct event *event, int64_t decimal_size)
{
    size_t count = ++flow->waiting_count;
    flow->waiting = memory_reserve(flow->waiting, &flow->waiting_capacity, count, sizeof *flow->waiting);
    flow->decimal_sizes =
        memory_reserve(flow->decimal_sizes, &flow->decimal_capacity, count, sizeof(int64_t));
    flow->waiting[count - 1] = *event;
    flow->decimal_sizes[count - 1] = decimal_size;
}

bool flow_release(struct trace_flow *flow, struct reader *reader, struct trace_layout *layout)
{
    if (layout->base == BASE_UNDECIDED && !reader->processes->kilo)
        notes_add(&reader->process->notes, &NOTE_SIZE_BASE_ASSUMED, 1, 0,
                  "nothing shows whether a KB is 1024 or 1000 bytes here, and 1024 was assumed");
    if (layout->base == BASE_UNDECIDED)
        layout->base = reader->processes->kilo == 1000 ? BASE_DECIMAL : BASE_BINARY;
    size_t count = flow->waiting_count;
    flow->waiting_count = 0;
    for (size_t i = 0; i < count && layout->base == BASE_DECIMAL; i++)
        flow->waiting[i].bytes = flow->decimal_sizes[i];
    return !count || flow_pass(flow, reader, layout, flow->waiting, count);
}

static bool has_unnumbered_gpu(const struct run *run)
{
    for (size_t i = 0; i < run->device_count; i++)
        if (run->devices[i].index < 0)
            return true;
    return false;
}

void flow_end(struct trace_flow *flow, struct reader *reader, const struct trace_layout *layout)
{
    struct log_process *process = reader->process;
    if (layout->duration_unit == SECOND && !flow->finer_than_micros && flow->short_count)
        notes_add(&process->notes, &NOTE_COARSE_TIMES, flow->short_count, 0,
                  "durations are rounded to whole microseconds, which is coarse for those under 100 µs");
    if (flow->out_of_order && process->concurrent)
        notes_add(
            &process->notes, &NOTE_INTERLEAVED, 1, 0,
            "the rows are out of order and other processes wrote to this log, so their rows may be mixed");
    if (flow->several_contexts && has_unnumbered_gpu(process->run))
        notes_add(
            &process->notes, &NOTE_GPU_NAMES_CUT, 1, 0,
            "the run has several contexts, and its GPU names are cut before their index, so GPUs of one "
            "model count as one");
    free(flow->waiting);
    free(flow->decimal_sizes);
}

bool flow_postpone(struct trace_flow *flow, struct reader *reader, const struct trace_layout *layout)
{
    struct log_processes *processes = reader->processes;
    struct log_process *process = reader->process;
    if (processes->kilo || process->postponed ||
        processes->postponed_rows + flow->waiting_count > MOST_ROWS_POSTPONED)
        return false;
    processes->postponed_rows += flow->waiting_count;
    process->postponed = memory_zeroed(1, sizeof *process->postponed);
    *process->postponed = (struct postponed_copies){*flow, *layout};
    *flow = (struct trace_flow){0};
    return true;
}

bool flow_settle_postponed(struct reader *reader)
{
    bool settled = true;
    for (size_t i = 0; i < reader->processes->count; i++) {
        reader->process = reader->processes->items[i];
        struct postponed_copies *postponed = reader->process->postponed;
        if (!postponed)
            continue;
        settled = settled && flow_release(&postponed->flow, reader, &postponed->layout);
        flow_end(&postponed->flow, reader, &postponed->layout);
        free(postponed);
    }
    return settled;
}
