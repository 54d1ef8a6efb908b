/* cuda_gpu_trace, cuda_api_trace and nvtx_pushpop_trace. */
#include "parse/nsys_stats/nsys_stats.h"
#include "parse/nsys_stats/table.h"
#include "parse/nvprof/vocabulary.h"
#include "trace/combine.h"

#include <math.h>

struct nsys_trace {
    struct nsys_table table;
    enum nsys_report report;
    struct run *run;
    struct nsys_column start, duration, bytes;
    size_t throughput, source, target, device, context, stream, thread, name;
    bool start_has_fraction;
};

static enum nsys_report identify(const struct header *header)
{
    size_t start = nsys_find(header, "Start");
    if (start == NO_COLUMN || !cell_contains(header->headings.cells[start], "(") ||
        !nsys_has(header, "Duration") || !nsys_has(header, "Name"))
        return 0;
    if (nsys_has(header, "GrdX|Strm|Bytes|SrcMemKd"))
        return REPORT_GPU_TRACE;
    if (nsys_has(header, "DurChild"))
        return REPORT_NVTX_TRACE;
    return nsys_has(header, "Result") ? REPORT_API_TRACE : 0;
}

static bool recognise(const struct header *header)
{
    return identify(header) != 0;
}

static uint64_t columns_named(const struct header *header, const char *const *names)
{
    uint64_t columns = 0;
    for (; *names; names++)
        columns |=
            nsys_find(header, *names) < WORD_COLUMN_LIMIT ? UINT64_C(1) << nsys_find(header, *names) : 0;
    return columns;
}

/* A kernel has no size, a copy no grid and a memset no target; some rows have no id, and most no green
 * context. */
static void find_blank_sets(const struct header *header, struct nsys_table *table)
{
    uint64_t launch = columns_named(
        header, ANY_OF("GrdX", "GrdY", "GrdZ", "BlkX", "BlkY", "BlkZ", "Reg/Trd", "StcSMem", "DymSMem"));
    const uint64_t rows[] = {
        columns_named(header, ANY_OF("Bytes", "Throughput", "Thru", "SrcMemKd", "DstMemKd")), launch,
        launch | columns_named(header, ANY_OF("DstMemKd"))};
    uint64_t id = columns_named(header, ANY_OF("CorrId"));
    uint64_t green = columns_named(header, ANY_OF("GreenCtx"));
    const uint64_t extras[] = {green, 0, green | id, id};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        for (size_t j = 0; j < COUNT_OF(extras); j++)
            table->blank_sets[table->blank_set_count++] = rows[i] | extras[j];
}

/*
 * nsys rounds a size to a thousand bytes, but prints the throughput from the exact one, as bytes × floor(1e9
 * / ns). What that gives is taken only if it is a whole number that the printed size agrees with.
 */
static struct nsys_value sharpen(struct reader *reader, const struct nsys_trace *trace,
                                 struct nsys_value size, struct nsys_value duration)
{
    struct number rate;
    if (size.step <= 1 || duration.step > 1 || duration.value <= 0 || duration.value > SECOND ||
        number_read(row_cell(&reader->row, trace->throughput), reader->header.decimal_mark, &rate) !=
            NUMBER_OK)
        return size;
    int64_t per_second = SECOND / duration.value;
    double bytes = number_real(&rate) * 1e6 / (double)per_second;
    double step = number_step(&rate) * 1e6 / (double)per_second;
    if (step >= size.step || fabs(bytes - (double)size.value) > (size.step + step) / 2 ||
        fabs(bytes - round(bytes)) > step)
        return size;
    return (struct nsys_value){llround(bytes), step};
}

static enum line_verdict read_gpu_cells(struct reader *reader, const struct nsys_trace *trace,
                                        struct nsys_value duration, struct event *event, double *size_step)
{
    const struct row *row = &reader->row;
    struct cell name = row_cell(row, trace->name);
    event->kind =
        *name.text == '[' || row_cell(row, trace->bytes.index).length ? nsys_operation(name) : EVENT_KERNEL;
    if (event->kind == EVENT_KIND_COUNT)
        return reader_damaged(reader, "its name is '%.*s', %s", CELL_SHOWN(name),
                              nsys_why_unusable(name, "which is not a known operation"));
    struct nsys_value size;
    int64_t context;
    int64_t stream;
    if (!nsys_read(reader, trace->bytes, &size) || !nsys_read_count(reader, trace->context, &context) ||
        !nsys_read_count(reader, trace->stream, &stream))
        return LINE_DAMAGED;
    if (event_is(event, KINDS_MIGRATION)) {
        size = nsys_whole_pages(size);
    } else {
        event->context = (uint32_t)max64(context, 0);
        event->stream = (uint32_t)max64(stream, 0);
        event->source_memory = memory_named(row_cell(row, trace->source));
        event->target_memory =
            memory_named(row_cell(row, event->kind == EVENT_MEMSET ? trace->source : trace->target));
    }
    if (event->kind == EVENT_MEMSET)
        event->source_memory = MEMORY_UNKNOWN;
    if (event->kind != EVENT_KERNEL) {
        size = sharpen(reader, trace, size, duration);
        event->bytes = size.value == 0 && size.step > 1 ? UNKNOWN : size.value;
        *size_step = size.step;
    }
    return LINE_TAKEN;
}

static unsigned kinds_of(enum nsys_report report)
{
    if (report == REPORT_GPU_TRACE)
        return KIND(EVENT_KERNEL) | KINDS_MEMORY_OPERATION;
    return report == REPORT_API_TRACE ? KIND(EVENT_API) : KIND(EVENT_RANGE);
}

static enum line_verdict deliver(struct reader *reader, struct nsys_trace *trace, struct event *event)
{
    if (!trace->run) {
        trace->run = nsys_run(reader, trace->report);
        run_forget(trace->run, kinds_of(trace->report));
        trace->run->recorded |= kinds_of(trace->report);
    }
    struct cell name = row_cell(&reader->row, trace->name);
    struct cell device = row_cell(&reader->row, trace->device);
    /* The default domain has no name, which leaves a range with a colon in front. */
    if (event->kind == EVENT_RANGE && name.length > 1)
        cell_take_prefix(&name, ":");
    if (event->kind == EVENT_KERNEL)
        event->name = intern_kernel(trace->run, name);
    else if (trace->report != REPORT_GPU_TRACE)
        event->name = intern_cell(&trace->run->names, name);
    if (device.length)
        event->device = processor_named(trace->run, device);
    struct error error = {0};
    return sink_events(reader->sink, trace->run, event, 1, &error)
               ? LINE_TAKEN
               : reader_fatal(reader, "%s", error.message);
}

static enum line_verdict read_row(struct reader *reader, void *state)
{
    struct nsys_trace *trace = state;
    struct nsys_value start;
    struct nsys_value duration;
    int64_t thread;
    if (!nsys_read(reader, trace->start, &start) || !nsys_read(reader, trace->duration, &duration) ||
        !nsys_read_count(reader, trace->thread, &thread))
        return LINE_DAMAGED;
    if (!known(start.value) || !known(duration.value) || !row_cell(&reader->row, trace->name).length)
        return reader_damaged(reader, "its start, duration or name is blank");
    struct event event = {.start = start.value,
                          .duration = duration.value,
                          .kind = trace->report == REPORT_API_TRACE ? EVENT_API : EVENT_RANGE};
    double size_step = 0;
    if (trace->report != REPORT_GPU_TRACE)
        event.thread = (uint64_t)max64(thread, 0);
    else if (read_gpu_cells(reader, trace, duration, &event, &size_step) != LINE_TAKEN)
        return LINE_DAMAGED;
    if (event_problem(&event))
        return reader_fatal(reader, "the record cannot be used: %s", event_problem(&event));
    trace->start_has_fraction |= start.value % SECOND != 0 || trace->start.scale < SECOND;
    enum line_verdict verdict = deliver(reader, trace, &event);
    nsys_note_rounded_size(reader, size_step);
    nsys_note_rounded_time(reader, duration.value, duration.step);
    return verdict;
}

static bool begin(struct reader *reader, void *state)
{
    const struct header *header = &reader->header;
    struct nsys_trace *trace = state;
    *trace = (struct nsys_trace){
        .table.read_row = read_row,
        .report = identify(header),
        .throughput = header_find(header, "Throughput (MB/s)"),
        .source = nsys_find(header, "SrcMemKd"),
        .target = nsys_find(header, "DstMemKd"),
        .device = nsys_find(header, "Device"),
        .context = nsys_find(header, "Ctx"),
        .stream = nsys_find(header, "Strm"),
        .thread = nsys_find(header, "Tid"),
        .name = nsys_find(header, "Name"),
    };
    if (trace->report == REPORT_GPU_TRACE)
        find_blank_sets(header, &trace->table);
    return nsys_time_column(reader, nsys_find(header, "Start"), &trace->start) &&
           nsys_time_column(reader, nsys_find(header, "Duration"), &trace->duration) &&
           nsys_size_column(reader, nsys_find(header, "Bytes"), &trace->bytes);
}

/* Under some locales nsys 2020 prints every fraction as zero, which leaves starts in seconds useless. */
static bool end(struct reader *reader, void *state)
{
    const struct nsys_trace *trace = state;
    if (trace->run && !trace->start_has_fraction)
        reader->process->signs |= SIGN_NO_START_TIMES;
    return true;
}

static bool lose(struct reader *reader, void *state, unsigned kind, bool elided)
{
    const struct nsys_trace *trace = state;
    struct gaps *gaps = &reader->process->gaps;
    if (trace->report == REPORT_GPU_TRACE && !trace->table.over)
        *(elided ? &gaps->certain : &gaps->possible) |= kind ? kind : kinds_of(trace->report);
    return !trace->table.over;
}

const struct section NSYS_TRACE = {{"duration"}, sizeof(struct nsys_trace), recognise, begin, nsys_take, end,
                                   lose};
