/*
 * Profiles as people paste them. Spacing, margins and order change no total; and when rows, columns or
 * headers are deleted, a total is right or unknown, or else a note says that data was lost.
 */
#include "parse/read.h"
#include "tests/support/testing.h"
#include "trace/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PICK(...)                                                                                            \
    ((const char *const[]){__VA_ARGS__})[random_next(&seed) % COUNT_OF(((const char *const[]){__VA_ARGS__}))]

enum {
    MOST_TABLES = 4,
    MOST_ROWS = 12,
    MOST_COLUMNS = 24,
    CELL_BYTES = 48
};

enum row_state {
    ROW_KEPT,
    ROW_DELETED,
    ROW_ELIDED
};

/* Row 0 is the header. */
struct pasted_table {
    const char *before, *after;
    char cells[MOST_ROWS][MOST_COLUMNS][CELL_BYTES];
    enum row_state states[MOST_ROWS];
    int rows[MOST_ROWS], columns[MOST_COLUMNS]; /* in the order printed */
    int row_count, column_count;
    bool ruled;
    bool shows_gaps; /* its shares, or another table, show that a row is gone */
};

struct paste {
    struct pasted_table tables[MOST_TABLES];
    int table_count;
    int64_t kernel_ns, migrated_bytes;
    bool as_csv;
    const char *spacing, *margin;
};

static uint64_t seed;

static int64_t between(int64_t low, int64_t high)
{
    return random_between(&seed, low, high);
}

static PRINTF_LIKE(2) void add_row(struct pasted_table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *line = string_vformat(format, arguments);
    va_end(arguments);
    table->column_count = 0;
    for (char *rest = line; rest; table->column_count++) {
        snprintf(table->cells[table->row_count][table->column_count], CELL_BYTES, "%s", strsep(&rest, "|"));
        table->columns[table->column_count] = table->column_count;
    }
    table->rows[table->row_count] = table->row_count;
    table->row_count++;
    free(line);
}

static struct pasted_table *add_table(struct paste *paste, const char *before, const char *header, bool ruled)
{
    struct pasted_table *table = &paste->tables[paste->table_count++];
    *table = (struct pasted_table){.before = before, .after = "", .ruled = ruled};
    add_row(table, "%s", header);
    return table;
}

static const char *const KERNELS[] = {"blend(int, float *)", "void fold<2, true>(double *)",
                                      "ns::step(long)"};

/* Times in microseconds, none under a tenth of the longest. Returns their sum. */
static int64_t draw_times(int64_t *times, size_t count)
{
    int64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += times[i] = between(1000, 9999);
    return sum;
}

static void add_nvprof_group(struct pasted_table *table, const char *label, const char *const *names,
                             int64_t *times, size_t count)
{
    int64_t sum = draw_times(times, count);
    for (size_t i = 0; i < count; i++) {
        double ms = (double)times[i] / 1000;
        add_row(table, "%s|%.2f%%|%.4fms|2|%.4fms|%.4fms|%.4fms|%s", i ? "" : label,
                100.0 * (double)times[i] / (double)sum, ms, ms / 2, ms / 4, ms * 3 / 4, names[i]);
    }
}

static void make_nvprof_summary(struct paste *paste)
{
    struct pasted_table *table =
        add_table(paste, "==41== Profiling application: ./blend\n==41== Profiling result:\n",
                  "Type|Time(%)|Time|Calls|Avg|Min|Max|Name", false);
    table->shows_gaps = true;
    int64_t times[4];
    add_nvprof_group(table, "GPU activities:",
                     (const char *[]){KERNELS[0], "[CUDA memcpy HtoD]", KERNELS[1], KERNELS[2]}, times, 4);
    paste->kernel_ns = (times[0] + times[2] + times[3]) * MICROSECOND;
    add_nvprof_group(table, "API calls:", (const char *[]){"cudaMallocManaged", "cudaLaunchKernel", "cuInit"},
                     times, 3);
    table = add_table(paste, "\n==41== Unified Memory profiling result:\nDevice \"Test GPU (0)\"\n",
                      "Count|Avg Size|Min Size|Max Size|Total Size|Total Time|Name", false);
    int64_t up = between(2, 90);
    int64_t back = between(2, 90);
    add_row(table, "%" PRId64 "|170.67KB|4.0000KB|0.9961MB|%" PRId64 ".00000MB|1.620400ms|Host To Device",
            6 * up, up);
    add_row(table, "%" PRId64 "|170.67KB|4.0000KB|0.9961MB|%" PRId64 ".00000MB|690.2000us|Device To Host",
            6 * back, back);
    add_row(table, "24|-|-|-|-|2.050300ms|Gpu page fault groups");
    table->after = "Total CPU Page faults: 72\n";
    paste->migrated_bytes = (up + back) * MIB;
}

/* In threes, in fours, or not at all. */
static char *grouped(int64_t number, int group)
{
    char *digits = string_format("%" PRId64, number);
    struct text text = {0};
    for (size_t i = 0, length = strlen(digits); i < length; i++)
        text_addf(&text, "%s%c", group && i && (length - i) % (size_t)group == 0 ? "," : "", digits[i]);
    free(digits);
    return text_take(&text);
}

static int64_t add_nsys_times(struct paste *paste, const char *title, const char *counts, const char *last,
                              const char *const *names, size_t count, int group)
{
    char *header = string_format(
        "Time (%%)|Total Time (ns)|%s|Avg (ns)|Med (ns)|Min (ns)|Max (ns)|StdDev (ns)|%s", counts, last);
    struct pasted_table *table = add_table(paste, title, header, true);
    table->shows_gaps = true;
    free(header);
    int64_t times[3];
    int64_t sum = draw_times(times, count);
    for (size_t i = 0; i < count; i++) {
        char *total = grouped(times[i] * MICROSECOND, group);
        char *each = grouped(times[i] * MICROSECOND / 8, group);
        add_row(table, "%.1f|%s|8|%s.0|%s.0|%s|%s|0.0|%s", 100.0 * (double)times[i] / (double)sum, total,
                each, each, each, each, names[i]);
        free(total);
        free(each);
    }
    return sum * MICROSECOND;
}

static void make_nsys_summaries(struct paste *paste)
{
    static const char *const OPERATIONS[][3] = {
        {"[CUDA memcpy Unified Host-to-Device]", "[CUDA memcpy Unified Device-to-Host]",
         "[CUDA memcpy Host-to-Device]"},
        {"[CUDA Unified Memory memcpy HtoD]", "[CUDA Unified Memory memcpy DtoH]", "[CUDA memcpy HtoD]"},
        {"[CUDA memcpy Unified H2D]", "[CUDA memcpy Unified D2H]", "[CUDA memcpy H2D]"}};
    const char *const *operations = OPERATIONS[between(0, 2)];
    int group = (int[]){0, 3, 4}[between(0, 2)];
    bool titled = between(0, 2);
    add_nsys_times(paste, titled ? "[5/8] Executing 'cuda_api_sum' stats report\n\n" : "", "Num Calls",
                   "Name", (const char *[]){"cudaMallocManaged", "cudaLaunchKernel"}, 2, group);
    paste->kernel_ns =
        add_nsys_times(paste, titled ? "\n[6/8] Executing 'cuda_gpu_kern_sum' stats report\n\n" : "\n",
                       "Instances", "Name", KERNELS, 3, group);
    add_nsys_times(paste, titled ? "\n[7/8] Executing 'cuda_gpu_mem_time_sum' stats report\n\n" : "\n",
                   "Count", "Operation", operations, 3, group);
    struct pasted_table *table =
        add_table(paste, titled ? "\n[8/8] Executing 'cuda_gpu_mem_size_sum' stats report\n\n" : "\n",
                  "Total (MB)|Count|Avg (MB)|Med (MB)|Min (MB)|Max (MB)|StdDev (MB)|Operation", true);
    table->shows_gaps = true;
    for (size_t i = 0; i < 3; i++) {
        int64_t bytes = between(1, 90) * MIB;
        double mb = (double)bytes / 1e6;
        add_row(table, "%.3f|8|%.3f|%.3f|%.3f|%.3f|0.000|%s", mb, mb / 8, mb / 8, mb / 8, mb / 8,
                operations[i]);
        paste->migrated_bytes += i < 2 ? bytes : 0;
    }
}

static void make_nvprof_trace(struct paste *paste)
{
    struct pasted_table *table =
        add_table(paste, "==41== Profiling application: ./blend\n==41== Profiling result:\n",
                  "Start|Duration|Grid Size|Block "
                  "Size|Regs*|SSMem*|DSMem*|Size|Throughput|SrcMemType|DstMemType|Device|Context|Stream|"
                  "Unified Memory|Virtual Address|Name",
                  false);
    table->after = "\nRegs: Number of registers used per CUDA thread.\n";
    const char *gpu = PICK("Test GPU (0)", "GeForce GTX 108", "TITAN Xp (");
    add_row(table,
            "310.00ms|85.120us|-|-|-|-|-|1.0000MB|11.473GB/s|Pageable|Device|%s|1|7|-|-|[CUDA memcpy HtoD]",
            gpu);
    for (int i = 0; i < 2; i++) {
        int64_t us = between(100, 999);
        int64_t pages = between(1, 200);
        add_row(table, "31%d.10ms|%" PRId64 ".00us|(32 1 1)|(256 1 1)|16|0B|0B|-|-|-|-|%s|1|7|-|-|%s [11%d]",
                i + 1, us, gpu, KERNELS[i], i);
        add_row(
            table,
            "31%d.20ms|55.000us|-|-|-|-|-|-|-|-|-|%s|-|-|4|0x7f1100020000|[Unified Memory GPU page faults]",
            i + 1, gpu);
        add_row(table,
                "31%d.30ms|9.0000us|-|-|-|-|-|-|-|-|-|%s|-|-|%" PRId64
                ".000000KB|0x7f1100020000|[Unified Memory Memcpy %s]",
                i + 1, gpu, 4 * pages, i ? "DtoH" : "HtoD");
        paste->kernel_ns += us * MICROSECOND;
        paste->migrated_bytes += pages * 4 * KIB;
    }
    add_row(table,
            "315.00ms|-|-|-|-|-|-|-|-|-|-|-|-|-|PC 0x401a20|0x7f1100020000|[Unified Memory CPU page faults]");
}

static void make_nsys_trace(struct paste *paste)
{
    struct pasted_table *table = add_table(
        paste, " ** CUDA GPU Trace (cuda_gpu_trace):\n\n",
        "Start (ns)|Duration (ns)|CorrId|GrdX|GrdY|GrdZ|BlkX|BlkY|BlkZ|Reg/Trd|StcSMem (MB)|DymSMem "
        "(MB)|Bytes (MB)|Throughput (MB/s)|SrcMemKd|DstMemKd|Device|Ctx|GreenCtx|Strm|Name",
        true);
    add_row(table,
            "407,244,515|272,423|129||||||||||2.000|7,340.000|Managed||Test GPU (0)|1||7|[CUDA memset]");
    add_row(table, "408,000,000|100,000|130||||||||||1.000|10,000.000|Pageable|Device|Test GPU "
                   "(0)|1||7|[CUDA memcpy Host-to-Device]");
    for (int i = 0; i < 2; i++) {
        int64_t us = between(100, 999);
        int64_t pages = between(1, 200);
        add_row(table,
                "41%d,000,000|%" PRId64 ",000|13%d|32|1|1|256|1|1|16|0.000|0.000|||||Test GPU (0)|1||7|%s", i,
                us, i + 1, KERNELS[i]);
        add_row(table,
                "41%d,000,100|2,783|%s||||||||||%.3f|1.000|Unknown|Unknown|Test GPU (0)|0||0|[CUDA memcpy "
                "Unified %s]",
                i, PICK("", "0"), (double)pages * 4096 / 1e6, i ? "Device-to-Host" : "Host-to-Device");
        paste->kernel_ns += us * MICROSECOND;
        paste->migrated_bytes += pages * 4 * KIB;
    }
}

static void print_row(struct text *text, const struct paste *paste, const struct pasted_table *table, int row,
                      bool as_rule)
{
    for (int i = 0; i < table->column_count; i++) {
        int column = table->columns[i];
        const char *cell = table->cells[row][column];
        int width = 0;
        for (int other = 0; other < table->row_count; other++)
            width = (int)max64(width, (int64_t)strlen(table->cells[other][column]));
        bool to_the_left = strstr("Name Operation Device", table->cells[0][column]);
        if (paste->as_csv)
            text_addf(text, "%s\"%s\"", i ? "," : "", cell);
        else if (as_rule)
            text_addf(text, "%s%.*s", i ? "  " : " ", width,
                      "------------------------------------------------");
        else
            text_addf(text, "%s%*s", i ? "  " : " ", to_the_left ? -width : width, cell);
    }
    text_add(text, "\n");
}

static void print_table(struct text *text, const struct paste *paste, const struct pasted_table *table)
{
    text_add(text, table->before);
    for (int i = 0; i < table->row_count; i++) {
        int row = table->rows[i];
        if (table->states[row] == ROW_ELIDED)
            text_add(text, PICK("...\n", "     ...\n", "[...]\n", "  …\n", "<snip>\n", "... 3 more rows\n"));
        if (table->states[row] != ROW_KEPT)
            continue;
        print_row(text, paste, table, row, false);
        if (!row && table->ruled && !paste->as_csv)
            print_row(text, paste, table, row, true);
    }
    text_add(text, table->after);
}

static void respace_line(struct text *text, const struct paste *paste, const char *line)
{
    for (const char *at = line; *at;) {
        size_t blanks = strspn(at, " ");
        if (at == line && blanks && strstr("collapsed trimmed", paste->spacing))
            ;
        else if (blanks > 1 && strcmp(paste->spacing, "collapsed") == 0)
            text_add(text, " ");
        else if (blanks > 1 && strcmp(paste->spacing, "retyped") == 0)
            text_add(text, PICK(" ", "  ", "    "));
        else if (blanks > 1 && strcmp(paste->spacing, "tabs") == 0)
            text_add(text, "\t");
        else
            text_add_bytes(text, at, blanks ? blanks : 1);
        at += blanks ? blanks : 1;
    }
}

static char *print_paste(const struct paste *paste)
{
    struct text plain = {0};
    struct text text = {0};
    for (int i = 0; i < paste->table_count; i++)
        print_table(&plain, paste, &paste->tables[i]);
    for (char *rest = plain.data, *line; (line = strsep(&rest, "\n")) && rest;) {
        for (const char *at = paste->margin; *at; at++)
            text_addf(&text, "%c", *at == '0' ? (int)between('0', '9') : *at);
        respace_line(&text, paste, line);
        text_add(&text, "\n");
    }
    text_free(&plain);
    return text_take(&text);
}

static void shuffle(int *items, int count)
{
    for (int i = 1; i < count; i++) {
        int other = (int)between(0, i);
        int item = items[i];
        items[i] = items[other];
        items[other] = item;
    }
}

/* Returns whether every total must still be read. Blank cells and free text can hide which column is which.
 */
static bool rearrange(struct paste *paste)
{
    paste->as_csv = !between(0, 4);
    paste->spacing = paste->as_csv ? "kept" : PICK("kept", "collapsed", "trimmed", "retyped", "tabs");
    paste->margin =
        PICK("", "", "", "> ", "> > ", "// ", "2025-03-04T00:00:00.0000000Z ", "[00:00:00] ", "job_1  | ",
             "2025-03-04 00:00:00,000 - INFO - ", "#12 0.000 ", "10.0s 10 ", ">", "00:00:00 3: ");
    bool readable = true;
    for (struct pasted_table *table = paste->tables; table < paste->tables + paste->table_count; table++) {
        if (!between(0, 2))
            shuffle(table->rows + 1, table->row_count - 1);
        if (between(0, 2))
            continue;
        shuffle(table->columns, table->column_count);
        readable &= paste->as_csv || table->column_count < 10 || strcmp(paste->spacing, "kept") == 0;
    }
    return readable;
}

/* Returns whether rows were marked as left out. */
static bool delete_something(struct paste *paste)
{
    struct pasted_table *table = &paste->tables[between(0, paste->table_count - 1)];
    int64_t choice = between(0, 3);
    if (choice == 0) {
        for (int64_t count = between(1, 4); count; count--) {
            int column = (int)between(0, --table->column_count);
            memmove(table->columns + column, table->columns + column + 1,
                    (size_t)(table->column_count - column) * sizeof(int));
        }
    } else if (choice == 1) {
        table->states[0] = ROW_DELETED;
        table->before = between(0, 1) ? table->before : "";
    } else {
        bool marked = choice == 2 || !table->shows_gaps;
        table->states[between(1, table->row_count - 1)] = marked ? ROW_ELIDED : ROW_DELETED;
        return marked;
    }
    return false;
}

static const enum event_kind KINDS[] = {EVENT_KERNEL,  EVENT_COPY_HTOD, EVENT_COPY_DTOH, EVENT_UM_HTOD,
                                        EVENT_UM_DTOH, EVENT_CPU_FAULT, EVENT_GPU_FAULT};

/* Counts the figures that are wrong, and those that have become unknown. */
static void compare_totals(const struct run *run, const struct run *clean, int *wrong, int *unknown)
{
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        struct tally ours = run_tally(run, KIND(KINDS[i]));
        struct tally right = run_tally(clean, KIND(KINDS[i]));
        const int64_t pairs[][2] = {
            {ours.count, right.count}, {ours.ns, right.ns}, {ours.bytes, right.bytes}};
        for (size_t j = 0; j < COUNT_OF(pairs); j++) {
            *wrong += known(pairs[j][0]) && pairs[j][0] != pairs[j][1];
            *unknown += !known(pairs[j][0]) && known(pairs[j][1]);
        }
    }
}

static bool read_paste(const char *text, struct sink *sink)
{
    return read_profile_memory(text, strlen(text), &(struct read_options){0}, sink, &(struct error){0});
}

/* What is amiss with the reading of a changed paste, or NULL. */
static const char *judge(const struct sink *sink, const struct run *clean, bool whole, bool elided)
{
    if (whole && sink->run_count != 1)
        return "it is not read as one run";
    for (size_t i = 0; i < sink->run_count; i++) {
        int wrong = 0;
        int unknown = 0;
        compare_totals(sink->runs[i], clean, &wrong, &unknown);
        bool lost = notes_loss(&sink->runs[i]->notes);
        if (wrong && (!lost || elided))
            return "a total is wrong";
        if (whole && (unknown || lost))
            return "something is lost";
        if (elided && !lost)
            return "no note tells of the rows left out";
    }
    return NULL;
}

TEST(no_paste_gives_a_wrong_total_in_silence)
{
    static void (*const MAKERS[])(struct paste *) = {make_nvprof_summary, make_nsys_summaries,
                                                     make_nvprof_trace, make_nsys_trace};
    const char *asked = getenv("UMSCOPE_TEST_PASTES");
    uint64_t pastes = asked ? strtoull(asked, NULL, 10) : 2000;
    uint64_t read_count = 0;
    for (uint64_t number = 1; number <= pastes; number++) {
        static struct paste paste;
        paste = (struct paste){.spacing = "kept", .margin = ""};
        seed = number;
        MAKERS[number % COUNT_OF(MAKERS)](&paste);
        char *text = print_paste(&paste);
        struct sink clean = {0};
        assert_true(read_paste(text, &clean));
        assert_int_equal(run_tally(clean.runs[0], KIND(EVENT_KERNEL)).ns, paste.kernel_ns);
        assert_int_equal(run_tally(clean.runs[0], KIND(EVENT_UM_HTOD) | KIND(EVENT_UM_DTOH)).bytes,
                         paste.migrated_bytes);
        free(text);

        bool readable = rearrange(&paste);
        bool deletes = between(0, 2);
        bool elided = deletes && delete_something(&paste);
        text = print_paste(&paste);
        struct sink sink = {0};
        if (!read_paste(text, &sink))
            sink_free(&sink);
        read_count += sink.run_count > 0;
        const char *fault = judge(&sink, clean.runs[0], readable && !deletes, readable && elided);
        if (fault)
            fail_msg("paste %" PRIu64 ": %s\n%s", number, fault, text);
        free(text);
        sink_free(&sink);
        sink_free(&clean);
    }
    /* Refusing them all would pass too. */
    assert_true(read_count > pastes * 3 / 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_paste_gives_a_wrong_total_in_silence)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
