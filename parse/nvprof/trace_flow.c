#include "parse/nvprof/trace_flow.h"

#include "parse/nvprof/nvprof.h"

#include <math.h>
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
    MOST_ROWS_WAITING = 4096,
    FEW_ROWS_WAITING = 64, /* where the columns all but show the base */
    MOST_ROWS_POSTPONED = 200000
};

struct waiting_event {
    struct event event;
    int64_t decimal_size;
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

bool flow_pass(struct trace_flow *flow, struct reader *reader, struct event *events, size_t count)
{
    const struct trace_layout *layout = &flow->layout;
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

/* A value in bytes or bytes a second, and how far printing may have moved it. */
struct printed_value {
    double value, tolerance;
};

static struct printed_value read_in_base(const struct trace_layout *layout, const struct row *row,
                                         enum trace_column column, const char *column_unit,
                                         enum size_base base)
{
    struct number number;
    if (number_read(row_cell(row, layout->positions[column]), layout->decimal_mark, &number) != NUMBER_OK)
        return (struct printed_value){NAN, NAN};
    struct cell unit = number.suffix.length ? number.suffix : cell_of(column_unit);
    double scale = (double)size_unit_bytes(cell_take_until(&unit, '/'), base == BASE_DECIMAL ? 1000 : KIB);
    return (struct printed_value){number_real(&number) * scale, number_step(&number) * scale / 2};
}

static bool is_whole(struct printed_value size)
{
    const double arithmetic_error = 1e-3;
    return fabs(size.value - round(size.value)) <= size.tolerance + arithmetic_error;
}

/* The bases differ by 2.4% for each step between the two prefixes. */
static bool gives_throughput(struct printed_value size, struct printed_value rate, int64_t duration_ns)
{
    const double agreement = 0.006;
    return fabs(size.value / ((double)duration_ns / (double)SECOND) / rate.value - 1) < agreement;
}

/* Durations that were rounded to microseconds can be off by as much as the bases differ. */
static bool is_precise(struct printed_value size, struct printed_value rate, int64_t duration_ns)
{
    const double enough = 0.006;
    double duration_tolerance = duration_ns % MICROSECOND ? 0.5 : 0.5 * MICROSECOND;
    return size.value > 0 && rate.value > 0 && duration_ns > 0 &&
           size.tolerance / size.value + rate.tolerance / rate.value +
                   duration_tolerance / (double)duration_ns <
               enough;
}

/* The base that a copy's row proves, or BASE_UNDECIDED. */
static enum size_base base_of_copy(const struct trace_flow *flow, const struct row *row, int64_t duration_ns)
{
    bool whole[BASE_UNDECIDED];
    bool consistent[BASE_UNDECIDED];
    for (enum size_base base = BASE_BINARY; base < BASE_UNDECIDED; base++) {
        struct printed_value size = read_in_base(&flow->layout, row, TRACE_SIZE, flow->size_unit, base);
        struct printed_value rate =
            read_in_base(&flow->layout, row, TRACE_THROUGHPUT, flow->throughput_unit, base);
        whole[base] = is_whole(size);
        consistent[base] = is_precise(size, rate, duration_ns) && gives_throughput(size, rate, duration_ns);
    }
    const bool *fits = consistent[BASE_BINARY] != consistent[BASE_DECIMAL] ? consistent : whole;
    if (fits[BASE_BINARY] == fits[BASE_DECIMAL])
        return BASE_UNDECIDED;
    return fits[BASE_BINARY] ? BASE_BINARY : BASE_DECIMAL;
}

/* Every nvprof that prints kinds of memory counts in 1024s. */
static bool is_recent(const struct trace_flow *flow)
{
    return flow->layout.positions[TRACE_SOURCE_MEMORY] != NO_COLUMN;
}

/* A base that is undecided becomes the one that the rest of the log has shown, or else binary. */
static bool release(struct trace_flow *flow, struct reader *reader, enum size_base base)
{
    int64_t *kilo = &reader->processes->kilo;
    if (base != BASE_UNDECIDED)
        *kilo = base == BASE_DECIMAL ? 1000 : KIB;
    else if (is_recent(flow))
        base = BASE_BINARY;
    else
        base = *kilo == 1000 ? BASE_DECIMAL : BASE_BINARY;
    if (!*kilo && !is_recent(flow))
        notes_add(&reader->process->notes, &NOTE_SIZE_BASE_ASSUMED, 1, 0,
                  "nothing shows whether a KB is 1024 or 1000 bytes here, and 1024 was assumed");
    flow->layout.base = base;
    bool passed = true;
    for (size_t i = 0; i < flow->waiting_count && passed; i++) {
        if (base == BASE_DECIMAL)
            flow->waiting[i].event.bytes = flow->waiting[i].decimal_size;
        passed = flow_pass(flow, reader, &flow->waiting[i].event, 1);
    }
    flow->waiting_count = 0;
    return passed;
}

bool flow_take(struct trace_flow *flow, struct reader *reader, struct event *event, int64_t decimal_size)
{
    bool differs = decimal_size != event->bytes;
    if (!flow->waiting_count && !differs)
        return flow_pass(flow, reader, event, 1);
    APPEND(flow->waiting, flow->waiting_count, flow->waiting_capacity,
           (struct waiting_event){*event, decimal_size});
    enum size_base base = differs ? base_of_copy(flow, &reader->row, event->duration) : BASE_UNDECIDED;
    bool may_wait = flow->waiting_count < (is_recent(flow) ? FEW_ROWS_WAITING : MOST_ROWS_WAITING);
    return (base == BASE_UNDECIDED && may_wait) || release(flow, reader, base);
}

static bool has_unnumbered_gpu(const struct run *run)
{
    for (size_t i = 0; i < run->device_count; i++)
        if (run->devices[i].index < 0)
            return true;
    return false;
}

static bool finish(struct trace_flow *flow, struct reader *reader)
{
    bool released = !flow->waiting_count || release(flow, reader, BASE_UNDECIDED);
    struct log_process *process = reader->process;
    if (flow->layout.duration_unit == SECOND && !flow->finer_than_micros && flow->short_count)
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
    return released;
}

bool flow_end(struct trace_flow *flow, struct reader *reader)
{
    struct log_processes *processes = reader->processes;
    struct log_process *process = reader->process;
    if (!flow->waiting_count || is_recent(flow) || processes->kilo || process->postponed ||
        processes->postponed_rows + flow->waiting_count > MOST_ROWS_POSTPONED)
        return finish(flow, reader);
    processes->postponed_rows += flow->waiting_count;
    process->postponed = memory_zeroed(1, sizeof *flow);
    *process->postponed = *flow;
    return true;
}

bool flow_settle_postponed(struct reader *reader)
{
    bool settled = true;
    for (size_t i = 0; i < reader->processes->count; i++) {
        reader->process = reader->processes->items[i];
        if (reader->process->postponed)
            settled &= finish(reader->process->postponed, reader);
        free(reader->process->postponed);
    }
    return settled;
}
