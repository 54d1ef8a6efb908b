/* Tables of totals. Each is read apart and then combined with the run, since several may cover one kind. */
#include "parse/nsys_stats/nsys_stats.h"
#include "parse/nsys_stats/table.h"
#include "parse/nvprof/nvprof.h"
#include "parse/nvprof/vocabulary.h"
#include "trace/combine.h"

#include <math.h>

#define COUNTS "Num Calls|Calls|Instances|Count|Operations"
#define TOTAL_SIZES "Total HtoD Migration Size"

/* The longest row's share of the time says how much all rows took, and so whether some are missing. */
struct time_shares {
    double longest_ns, longest_share;
    double sum_ns; /* at most, allowing for rounding; NAN once a row was passed over */
    double excess; /* the sum of the shares less their rounding, which is over 100 if another table ran on */
};

struct nsys_summary {
    struct nsys_table table;
    enum nsys_report report; /* 0 for a table that is of no use here */
    struct run *totals;
    size_t count, name, category;
    struct nsys_column total, least, most;
    struct time_shares shares;
    bool by_first_row; /* the header has lost the columns that tell the report */
    bool unidentified; /* and its rows do not tell it either */
    bool may_lack_kernels;
    unsigned lost_kinds;
};

static size_t find_share(const struct header *header)
{
    size_t column = header_find(header, "Time (%)");
    return column != NO_COLUMN ? column : header_find(header, "Time(%)");
}

/* nsys has called it "Time (ns)" too, which nsys_find() cannot tell from the share. */
static size_t find_time(const struct header *header)
{
    for (size_t i = 0; i < header->headings.count; i++) {
        struct cell rest = header->headings.cells[i];
        if (cell_take_prefix(&rest, "Total Time") ||
            (i != find_share(header) && cell_take_prefix(&rest, "Time") && cell_take_prefix(&rest, "(")))
            return i;
    }
    return NO_COLUMN;
}

static bool is_time_table(const struct header *header)
{
    size_t time = find_time(header);
    if (time != NO_COLUMN && find_share(header) != NO_COLUMN && nsys_has(header, COUNTS))
        return true;
    /* Trimmed of columns, it must still be told from nvprof's tables and from a program's own. */
    if (!header->forms.all_known || !nsys_has(header, "Operation|Name") ||
        nsys_has(header, "Avg Size|Total Size"))
        return false;
    if (time == NO_COLUMN)
        return find_share(header) != NO_COLUMN && nsys_has(header, "Instances|Num Calls|Count|Operations");
    return find_share(header) != NO_COLUMN ||
           nsys_has(header, "Instances|Num Calls|Operations|Operation|StdDev") ||
           cell_is(header->headings.cells[time], "Total Time (ns)");
}

static bool recognise(const struct header *header)
{
    if (header->headings.count < 2)
        return false;
    return is_time_table(header) || (nsys_has(header, "Total") &&
                                     (nsys_has(header, "Operation") ||
                                      (nsys_has(header, "Count|Operations") && nsys_has(header, "Name"))));
}

static void identify(const struct reader *reader, struct nsys_summary *summary)
{
    const struct header *header = &reader->header;
    struct cell title = {reader->previous.length ? reader->previous.data : "", reader->previous.length};
    bool foreign_title = (cell_contains(title, "Statistics") && !cell_contains(title, "CUDA")) ||
                         cell_contains(title, "osrt") || cell_contains(title, "nvtx");
    if (foreign_title || !nsys_has(header, "Operation|Name") || nsys_has(header, "Source|Style|Range"))
        summary->report = 0;
    else if (!is_time_table(header))
        summary->report = REPORT_MEMORY_SIZE_SUM;
    else if (nsys_has(header, "Category")) /* these two have the same columns */
        summary->report = cell_contains(title, "api_gpu_sum") ? REPORT_API_GPU_SUM : REPORT_GPU_SUM;
    else if (nsys_has(header, "Instances") && nsys_has(header, "Operation"))
        summary->report = REPORT_GPU_SUM;
    else if (nsys_has(header, "Instances") || nsys_title_names_kernels(title))
        summary->report = nsys_has(header, "GridXYZ") ? REPORT_KERNEL_GRID_SUM : REPORT_KERNEL_SUM;
    else
        summary->report = nsys_has(header, "Num Calls|Calls") ? REPORT_API_SUM : REPORT_MEMORY_TIME_SUM;
    summary->by_first_row = summary->report == REPORT_MEMORY_TIME_SUM && !nsys_has(header, "Operation");
}

/* EVENT_KIND_COUNT for a row that is not about CUDA. */
static enum event_kind kind_of_row(const struct nsys_summary *summary, const struct row *row)
{
    struct cell name = row_cell(row, summary->name);
    struct cell category = row_cell(row, summary->category);
    if (summary->report == REPORT_API_SUM || cell_is(category, "CUDA_API"))
        return nsys_is_cuda_call(name) ? EVENT_API : EVENT_KIND_COUNT;
    if (cell_is(category, "CUDA_KERNEL"))
        return EVENT_KERNEL;
    bool operation = cell_contains(name, "[CUDA ");
    if (summary->report & (REPORT_KERNEL_SUM | REPORT_KERNEL_GRID_SUM))
        return operation ? EVENT_KIND_COUNT : EVENT_KERNEL;
    if (summary->report == REPORT_GPU_SUM && summary->category == NO_COLUMN && !operation)
        return is_api_name(name) ? EVENT_API : EVENT_KERNEL;
    return nsys_operation(name);
}

/* A bare name may be a kernel's or a system call's, and is left for read_row() to refuse. */
static void identify_by_row(struct nsys_summary *summary, struct cell name)
{
    summary->by_first_row = false;
    if (is_api_name(name))
        summary->report = REPORT_API_SUM;
    else if (*name.text != '[' &&
             (memchr(name.text, '(', name.length) || memchr(name.text, '<', name.length)))
        summary->report = REPORT_KERNEL_SUM;
    else if (*name.text != '[')
        summary->unidentified = true;
}

/* Something was moved, so a size that was rounded down to nothing is not known. */
static int64_t size_of(struct nsys_value size, enum event_kind kind)
{
    if (KIND(kind) & KINDS_MIGRATION)
        size = nsys_whole_pages(size);
    return size.value == 0 && size.step > 1 ? UNKNOWN : size.value;
}

static void add_share(const struct reader *reader, struct time_shares *shares, struct nsys_value time)
{
    shares->sum_ns += known(time.value) ? (double)time.value + time.step : NAN;
    struct number share;
    bool read = number_read(row_cell(&reader->row, find_share(&reader->header)), reader->header.decimal_mark,
                            &share) == NUMBER_OK;
    shares->excess += read ? number_real(&share) - number_step(&share) : 0;
    if ((double)time.value <= shares->longest_ns)
        return;
    shares->longest_ns = (double)time.value - time.step;
    shares->longest_share = read ? number_real(&share) : NAN;
}

/* In percent, as far as the shares show it: 100 if nothing is missing, and NAN if they cannot tell. */
static double share_present(const struct time_shares *shares)
{
    /* Under some locales nsys cuts off a share's fraction. */
    double slack = shares->longest_share == floor(shares->longest_share) ? 1 : 0.1;
    double share_here = 100 * shares->longest_ns / shares->sum_ns;
    if (!(shares->longest_share > 0 && share_here > 0))
        return NAN;
    return share_here > shares->longest_share + slack ? 100 * shares->longest_share / share_here : 100;
}

static void check_shares(struct reader *reader, struct nsys_summary *summary)
{
    double present = share_present(&summary->shares);
    if (summary->may_lack_kernels && present != 100)
        summary->lost_kinds |= KIND(EVENT_KERNEL);
    if (summary->table.damaged || !(present < 100 || summary->shares.excess > 100))
        return;
    summary->table.damaged = true;
    if (present < 100)
        notes_add(&reader->process->notes, &NOTE_SUMMARY_INCOMPLETE, 1, 0,
                  "the rows of a table hold about %.1f%% of the time that its shares refer to", present);
    else
        notes_add(&reader->process->notes, &NOTE_SUMMARY_INCOMPLETE, 1, 0,
                  "the shares of a table add up to more than 100%%");
}

static enum line_verdict add_total(struct reader *reader, const struct nsys_summary *summary,
                                   const struct total *row)
{
    if (!summary->totals->recorded)
        nsys_run(reader, summary->report);
    struct error error = {0};
    return sink_total(summary->totals, row, &error) ? LINE_TAKEN : reader_fatal(reader, "%s", error.message);
}

static enum line_verdict read_row(struct reader *reader, void *state)
{
    struct nsys_summary *summary = state;
    struct cell name = row_cell(&reader->row, summary->name);
    if (!cell_contains(name, "[CUDA ") && strstr(reader->line->text, "[CUDA "))
        return reader_damaged(reader, NO_HEADER);
    if (summary->by_first_row && name.length)
        identify_by_row(summary, name);
    if (summary->unidentified)
        return reader_damaged(
            reader,
            "nothing shows whether '%.*s' is a kernel; keep the table's title, or its column of instances",
            CELL_SHOWN(name));
    struct total row = {.kind = kind_of_row(summary, &reader->row), .tally = TALLY_UNKNOWN};
    /*
     * Other reports share these headings, so a row is only expected to be CUDA's once the table is known to
     * be.
     */
    bool expected = header_has(&reader->header, "Operation") || summary->totals->recorded;
    bool misplaced =
        row.kind == EVENT_KIND_COUNT && summary->report == REPORT_API_SUM &&
        (cell_contains(name, "[CUDA ") || (summary->totals->recorded && memchr(name.text, '(', name.length)));
    if (!name.length || misplaced ||
        (row.kind == EVENT_KIND_COUNT && expected &&
         !(summary->report & (REPORT_API_SUM | REPORT_GPU_SUM | REPORT_API_GPU_SUM))))
        return reader_damaged(reader, "its name is '%.*s', %s", CELL_SHOWN(name),
                              nsys_why_unusable(name, "which is not a known operation"));
    if (row.kind == EVENT_KIND_COUNT) {
        summary->shares.sum_ns = NAN;
        return LINE_TAKEN;
    }
    struct nsys_value total;
    struct nsys_value least;
    struct nsys_value most;
    if (!nsys_read_count(reader, summary->count, &row.tally.count) ||
        !nsys_read(reader, summary->total, &total) || !nsys_read(reader, summary->least, &least) ||
        !nsys_read(reader, summary->most, &most))
        return LINE_DAMAGED;
    if (summary->report == REPORT_MEMORY_SIZE_SUM) {
        row.tally.bytes = size_of(total, row.kind);
        row.tally.min_bytes = size_of(least, row.kind);
        row.tally.max_bytes = size_of(most, row.kind);
    } else {
        row.tally.ns = total.value;
        row.tally.min_ns = least.value;
        row.tally.max_ns = most.value;
        add_share(reader, &summary->shares, total);
    }
    if (row.kind == EVENT_KERNEL)
        row.name = intern_kernel(summary->totals, name);
    else if (row.kind == EVENT_API)
        row.name = intern_cell(&summary->totals->names, name);
    enum line_verdict verdict = add_total(reader, summary, &row);
    if (summary->report != REPORT_MEMORY_SIZE_SUM)
        nsys_note_rounded_time(reader, max64(total.value, 0), total.step);
    else
        nsys_note_rounded_size(reader,
                               KIND(row.kind) & KINDS_MIGRATION ? nsys_whole_pages(total).step : total.step);
    return verdict;
}

static bool begin(struct reader *reader, void *state)
{
    struct nsys_summary *summary = state;
    summary->table.read_row = read_row;
    identify(reader, summary);
    summary->table.over = !summary->report;
    summary->totals = run_new(NSYS_STATS_FORMAT);
    summary->count = nsys_find(&reader->header, COUNTS);
    summary->name = nsys_find(&reader->header, "Operation|Name");
    summary->category = nsys_find(&reader->header, "Category");
    summary->least.index = summary->most.index = NO_COLUMN;
    if (!summary->report)
        return true;
    bool sizes = summary->report == REPORT_MEMORY_SIZE_SUM;
    if (!(sizes ? nsys_size_column(reader, nsys_find(&reader->header, "Total"), &summary->total)
                : nsys_time_column(reader, find_time(&reader->header), &summary->total)))
        return false;
    /* Old reports name the unit once; no report mixes units. */
    if (summary->total.index == NO_COLUMN)
        return true;
    summary->most = summary->least = summary->total;
    summary->most.index = nsys_find(&reader->header, "Max|Maximum");
    summary->least.index = nsys_find(&reader->header, "Min|Minimum");
    return true;
}

/* The totals of Unified Memory are one row, and the table of times lists the same operations as that of
 * sizes. */
static bool has_every_row(const struct reader *reader, const struct nsys_summary *summary)
{
    unsigned listed = summary->totals->totals.kinds;
    if (!listed || summary->report == REPORT_UM_TOTALS)
        return listed;
    const struct log_process *process = reader->process;
    return summary->report == REPORT_MEMORY_SIZE_SUM && (process->parts & REPORT_MEMORY_TIME_SUM) &&
           !notes_loss(&process->notes) && !(process->run->totals.kinds & KINDS_MEMORY_OPERATION & ~listed);
}

static bool lose(struct reader *reader, void *state, unsigned kind, bool elided)
{
    struct nsys_summary *summary = state;
    if (summary->table.over || (elided && has_every_row(reader, summary)))
        return false;
    summary->table.damaged = true;
    summary->lost_kinds |= kind;
    reader->process->gaps.possible |= kind;
    summary->may_lack_kernels |= !kind;
    if (summary->report == REPORT_CPU_FAULT_SUM)
        summary->lost_kinds |= KIND(EVENT_CPU_FAULT);
    return true;
}

static bool end(struct reader *reader, void *state)
{
    struct nsys_summary *summary = state;
    struct run *totals = summary->totals;
    bool combined = true;
    /* Totals are of the whole run, so they have no place in a stretch of it. */
    if (totals->recorded && !reader->process->run->window.limited) {
        check_shares(reader, summary);
        run_mark_lost_rows(totals, summary->lost_kinds);
        if ((totals->recorded & KINDS_MEMORY_OPERATION) && !summary->table.damaged &&
            summary->report != REPORT_UM_TOTALS)
            totals->recorded |= KINDS_MEMORY_OPERATION;
        combined = run_combine(reader->process->run, totals, reader->error);
    }
    run_free(totals);
    return combined;
}

const struct section NSYS_SUMMARY = {
    {"total", "time"}, sizeof(struct nsys_summary), recognise, begin, nsys_take, end, lose};

static bool recognise_unified(const struct header *header)
{
    return nsys_has(header, TOTAL_SIZES) || (nsys_has(header, "CPU Page Faults") &&
                                             nsys_has(header, "CPU Instruction Address|Virtual Address"));
}

/* nsys leaves a total blank where there was nothing to add up. */
static enum line_verdict read_unified_totals(struct reader *reader, void *state)
{
    static const enum event_kind KINDS[] = {EVENT_UM_HTOD, EVENT_UM_DTOH, EVENT_CPU_FAULT, EVENT_GPU_FAULT};
    const struct nsys_summary *summary = state;
    const size_t columns[] = {summary->total.index, summary->most.index, summary->count,
                              nsys_find(&reader->header, "Total GPU PageFaults|Total GPU Page Faults")};
    struct nsys_value values[COUNT_OF(KINDS)] = {0};
    if (!nsys_read(reader, summary->total, &values[0]) || !nsys_read(reader, summary->most, &values[1]) ||
        !nsys_read_count(reader, columns[2], &values[2].value) ||
        !nsys_read_count(reader, columns[3], &values[3].value))
        return LINE_DAMAGED;
    nsys_note_rounded_size(reader, fmax(nsys_whole_pages(values[0]).step, nsys_whole_pages(values[1]).step));
    enum line_verdict verdict = LINE_TAKEN;
    for (size_t i = 0; i < COUNT_OF(KINDS) && verdict == LINE_TAKEN; i++) {
        struct total row = {.kind = KINDS[i]};
        if (values[i].value > 0 || values[i].step > 1) {
            row.tally = TALLY_UNKNOWN;
            *(row.kind == EVENT_CPU_FAULT ? &row.tally.count : &row.tally.bytes) =
                size_of(values[i], row.kind);
        }
        if (columns[i] != NO_COLUMN)
            verdict = add_total(reader, summary, &row);
    }
    return verdict;
}

static enum line_verdict read_cpu_faults(struct reader *reader, void *state)
{
    const struct nsys_summary *summary = state;
    struct total row = {.kind = EVENT_CPU_FAULT, .tally = TALLY_UNKNOWN};
    row.name = intern_cell(&summary->totals->names, row_cell(&reader->row, summary->name));
    return nsys_read_count(reader, summary->count, &row.tally.count) ? add_total(reader, summary, &row)
                                                                     : LINE_DAMAGED;
}

static bool begin_unified(struct reader *reader, void *state)
{
    struct nsys_summary *summary = state;
    summary->totals = run_new(NSYS_STATS_FORMAT);
    summary->count = nsys_find(&reader->header, "Total CPU Page Faults|CPU Page Faults");
    summary->name = nsys_find(&reader->header, "CPU Instruction Address");
    summary->report = nsys_has(&reader->header, TOTAL_SIZES) ? REPORT_UM_TOTALS : REPORT_CPU_FAULT_SUM;
    summary->table.read_row = summary->report == REPORT_UM_TOTALS ? read_unified_totals : read_cpu_faults;
    if (summary->report == REPORT_CPU_FAULT_SUM && summary->name == NO_COLUMN) {
        summary->table.over = true;
        process_fail(reader->process, reader->line->number, FAILURE_REMARK,
                     string_copy("um_sum lists only some addresses, so it gives no totals; use um_total_sum, "
                                 "or the SQLite export"));
    }
    return nsys_size_column(reader, nsys_find(&reader->header, TOTAL_SIZES), &summary->total) &&
           nsys_size_column(reader, nsys_find(&reader->header, "Total DtoH Migration Size"), &summary->most);
}

const struct section NSYS_UNIFIED_SUMMARY = {{"page faults", "migration size"},
                                             sizeof(struct nsys_summary),
                                             recognise_unified,
                                             begin_unified,
                                             nsys_take,
                                             end,
                                             lose};
