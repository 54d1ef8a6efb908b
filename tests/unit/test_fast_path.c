/*
 * Whatever the splitter, the block size and the number of threads, a log reads as it does through libcsv
 * alone.
 */
#include "parse/text/row_shapes.h"
#include "tests/support/outcome.h"
#include "tests/support/testing.h"
#include "trace/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define PICK(writer, ...)                                                                                    \
    pick(writer, (const char *const[]){__VA_ARGS__}, COUNT_OF(((const char *const[]){__VA_ARGS__})))

enum {
    START,
    DURATION,
    GRID,
    SIZE,
    THROUGHPUT,
    SOURCE,
    TARGET,
    DEVICE,
    CONTEXT,
    STREAM,
    UNIFIED,
    ADDRESS,
    NAME,
    CORRELATION,
    CAUSE,
    ACCESS,
    FUNCTION,
    FILE_NAME,
    LINE,
    THREAD,
    ALLOCATION_SIZE,
    ALLOCATION_KIND,
    LABEL,
    COLUMNS
};

static const char *const HEADINGS[COLUMNS] = {
    "Start",           "Duration",        "Grid X", "Size",           "Throughput",
    "SrcMemType",      "DstMemType",      "Device", "Context",        "Stream",
    "Unified Memory",  "Virtual Address", "Name",   "Correlation_ID", "Cause",
    "Access",          "Function",        "File",   "Line",           "Thread",
    "Allocation Size", "Allocation Kind", "Label"};

struct writer {
    uint64_t seed;
    struct text log;
    int order[COLUMNS], width;
    char delimiter;
    bool aligned, has_units;
    const char *line_end;
    int damage; /* in so many rows of a thousand */
    int64_t time;
    char cells[COLUMNS][160];
};

static bool chance(struct writer *writer, int in_a_thousand)
{
    return random_between(&writer->seed, 0, 999) < in_a_thousand;
}

static const char *pick(struct writer *writer, const char *const *choices, size_t count)
{
    return choices[random_next(&writer->seed) % count];
}

static PRINTF_LIKE(3) void set(struct writer *writer, int column, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = string_vformat(format, arguments);
    va_end(arguments);
    memcpy(writer->cells[column], text, strlen(text) + 1);
    free(text);
}

static void set_number(struct writer *writer, int column, int64_t whole)
{
    int64_t fraction = random_between(&writer->seed, 0, 999999);
    if (chance(writer, 50))
        set(writer, column, "%" PRId64 ".%06" PRId64 "e-03", whole, fraction);
    else if (chance(writer, 200))
        set(writer, column, "%" PRId64, whole);
    else
        set(writer, column, "%" PRId64 ".%06" PRId64, whole, chance(writer, 500) ? fraction : 0);
}

static void set_address(struct writer *writer, int column, const char *prefix)
{
    set(writer, column, "\"%s0x%" PRIx64 "\"", prefix,
        random_next(&writer->seed) >> random_between(&writer->seed, 2, 63));
}

static void set_unified_row(struct writer *writer)
{
    const char *name = PICK(writer, "Memcpy HtoD", "Memcpy DtoH", "Memcpy DtoD", "CPU page faults",
                            "GPU page faults", "page thrash", "page throttle", "remote map");
    set(writer, NAME, "\"[Unified Memory %s]\"", name);
    set_address(writer, ADDRESS, "");
    set_number(writer, UNIFIED, (writer->aligned ? 4 : 4096) * random_between(&writer->seed, 1, 512));
    if (*name == 'G')
        set(writer, UNIFIED, "\"%d\"", (int)random_between(&writer->seed, 1, 300));
    if (*name == 'C') {
        set_address(writer, UNIFIED, "PC ");
        *writer->cells[DURATION] = *writer->cells[DEVICE] = '\0';
    }
}

static void set_row(struct writer *writer)
{
    memset(writer->cells, 0, sizeof writer->cells);
    set_number(writer, START, writer->time += random_between(&writer->seed, 1, 5000));
    set_number(writer, DURATION, random_between(&writer->seed, 0, 900));
    set(writer, DEVICE, "%s",
        PICK(writer, "\"Test GPU (0)\"", "\"Test GPU (1)\"",
             "\"A GPU whose name is too long for any memo to keep it (2)\"", "\"CPU, Test GPU (1)\"", "CPU",
             "GPU", "Test GPU (0)"));
    set(writer, STREAM, "\"%d\"", (int)random_between(&writer->seed, 0, 200));
    set(writer, CONTEXT, "%s", PICK(writer, "\"1\"", "2", ""));
    set(writer, THREAD, "%s", PICK(writer, "77", "140737353971520", ""));
    for (int column = CAUSE; column <= FILE_NAME; column++)
        set(writer, column, "%s",
            PICK(writer, "\"coherence\"", "\"prefetch\"", "write", "\"eviction\"", "\"f(int, int)\"", ""));
    for (int column = SOURCE; column <= TARGET; column++)
        set(writer, column, "%s",
            PICK(writer, "\"Pinned\"", "\"Device\"", "pageable", "\"Managed Static\"", ""));
    int64_t kind = random_between(&writer->seed, 0, 9);
    if (kind < 5) {
        set_unified_row(writer);
    } else if (kind < 7) {
        set(writer, NAME, "\"%s%d%s\"", PICK(writer, "step_", "void add<float, 2>", "_Z1fPf"),
            (int)random_between(&writer->seed, 0, 900),
            PICK(writer, "", "(int, float*)", "(int) [217]", " []"));
    } else if (kind < 8) {
        set(writer, NAME, "%s", PICK(writer, "\"cudaMalloc\"", "cuInit", "\"cudaLaunch (k(int, int) [5])\""));
        *writer->cells[DEVICE] = '\0';
    } else if (chance(writer, 700)) {
        set(writer, NAME, "\"[CUDA %s]\"",
            PICK(writer, "memcpy HtoD", "memcpy DtoH", "memcpy PtoP", "memset"));
        set_number(writer, SIZE, random_between(&writer->seed, 0, 900));
    } else {
        set(writer, NAME, "\"%s\"",
            PICK(writer, "[Allocation]", "[Free]", "[NVTX range]", "[Range start] a", "[Range end] a",
                 "[Marker] m"));
        set_address(writer, ADDRESS, "");
        set(writer, ALLOCATION_SIZE, "4096");
        set(writer, ALLOCATION_KIND, "\"Managed\"");
        set(writer, LABEL, "%s", PICK(writer, "\"step\"", "\"a \"\"b\"\"\"", "\"größe\"", ""));
    }
}

static void damage_cell(struct writer *writer)
{
    int column = (int)random_between(&writer->seed, 0, COLUMNS - 1);
    /* A size with no unit would refuse the log. */
    if (writer->aligned && column == SIZE && chance(writer, 990))
        return;
    set(writer, column, "%s",
        PICK(writer, "", "-", "0", "0.000000", "-5", "nan", " 12 ", "\" 12\"", "1e3", "0x", "0X1F", "\"0xg\"",
             "0x7F00", "\"0xffffffffffffffff\"", "12us", "1.5", ".500000", "1:.000000", "\"\"", "\" k \"",
             "\"a\"b\"", "a\"b", "\"open", "\"a\" ", "\t7", "PC", "\"PC 0x\"", "[", "\"[What]\"", "0: 1",
             "1,2", "\033[0m3", "4\r5"));
}

/* With no quotes, a dash for nothing, and unless the table has a units row a unit on each value. */
static void add_aligned_cell(struct writer *writer, int column, bool is_header)
{
    char *cell = string_copy(is_header ? HEADINGS[column] : writer->cells[column]);
    char *start = cell + (*cell == '"');
    size_t length = strlen(start);
    length -= length && start > cell && start[length - 1] == '"';
    bool is_time = column == START || column == DURATION;
    const char *unit = "";
    if (!is_header && is_time && length > 7 && chance(writer, 900))
        length = (size_t)random_between(&writer->seed, 5, 8);
    if (!is_header && length && *cell != '"' && !writer->has_units)
        unit = is_time                               ? PICK(writer, "ms", "ms", "us", "ns", "s")
               : column == SIZE || column == UNIFIED ? PICK(writer, "B", "KB", "KB", "MB")
                                                     : "";
    text_addf(&writer->log, "%s%*.*s%s", column == START ? "" : "  ", 9 - (int)strlen(unit),
              length ? (int)length : 1, length ? start : "-", unit);
    free(cell);
}

static void add_row(struct writer *writer, bool is_header)
{
    for (int i = 0; writer->delimiter == ALIGNED && i < writer->width; i++)
        add_aligned_cell(writer, writer->order[i], is_header);
    for (int i = 0; writer->delimiter != ALIGNED && i < writer->width; i++) {
        int column = writer->order[i];
        text_add_bytes(&writer->log, &writer->delimiter, i > 0);
        text_add(&writer->log, is_header ? HEADINGS[column] : writer->cells[column]);
    }
    text_add(&writer->log, writer->line_end);
}

static void add_header(struct writer *writer)
{
    bool recording = !writer->aligned && chance(writer, 400);
    text_add(&writer->log,
             recording ? "======== umscope: format 1\n" : PICK(writer, "==7== Profiling result:\n", ""));
    writer->width = recording ? COLUMNS : CORRELATION + (!writer->aligned && chance(writer, 500));
    writer->delimiter = (char)(writer->aligned ? ALIGNED : chance(writer, 800) ? ',' : ';');
    writer->line_end = chance(writer, 700) ? "\n" : "\r\n";
    bool shuffled = chance(writer, writer->aligned ? 100 : 300);
    writer->has_units = !writer->aligned || chance(writer, 300);
    for (int i = 0; i < writer->width; i++) {
        int other = shuffled ? (int)random_between(&writer->seed, 0, i) : i;
        writer->order[i] = writer->order[other];
        writer->order[other] = i;
    }
    add_row(writer, true);
    memset(writer->cells, 0, sizeof writer->cells);
    set(writer, START, "%s", PICK(writer, "ns", "us", "ms", "s"));
    set(writer, DURATION, "%s", PICK(writer, "ns", "us", "ms", "s"));
    set(writer, SIZE, "%s", PICK(writer, "B", "B", "KB", "MB"));
    set(writer, UNIFIED, "%s", PICK(writer, "B", "B", "B", "KB"));
    if (writer->aligned && writer->has_units)
        text_add(&writer->log, "ms us KB GB/s B\n");
    else if (writer->has_units)
        add_row(writer, false);
}

static struct text random_stream(uint64_t seed, bool aligned)
{
    struct writer writer = {.seed = seed, .aligned = aligned};
    writer.damage = (int[]){0, 10, 200}[seed % 3];
    add_header(&writer);
    for (int64_t rows = random_between(&writer.seed, 200, 1200); rows > 0; rows--) {
        set_row(&writer);
        if (chance(&writer, writer.damage))
            damage_cell(&writer);
        add_row(&writer, false);
        if (chance(&writer, writer.damage / 4))
            text_add(&writer.log,
                     PICK(&writer, "\n", "step 3, 4\n", "50%\r", "==7== Warning: odd\n",
                          "======== umscope: dropped: 2\n", "3: ", "1,", "...\n", "# Duration\n"));
        if (chance(&writer, 2))
            add_header(&writer);
    }
    if (chance(&writer, 60))
        text_add(&writer.log, "Start,Duration,Size,Device,Name\nns,ns,GB,,\n1,2,2000,G,[CUDA memset]\n");
    writer.log.length -= chance(&writer, 300) ? (size_t)random_between(&writer.seed, 1, 60) : 0;
    return writer.log;
}

/* The ranks take turns, a line or many at a time, and now and then Open MPI's tag falls inside a line. */
static struct text random_job(uint64_t seed, bool aligned)
{
    static const char *const PREFIXES[][2] = {
        {"[1,", "]<stderr>:"}, {"[job@1,", "]<stdout>: "}, {" ", ": "}, {"[", "] "}};
    const char *const *prefix = PREFIXES[seed / 4 % COUNT_OF(PREFIXES)];
    struct text streams[] = {random_stream(seed, aligned), random_stream(seed, aligned),
                             random_stream(seed + 1000, aligned)};
    const char *rests[] = {streams[0].data, streams[1].data, streams[2].data};
    int64_t longest_turn = seed % 3 ? 1 : 80;
    struct text log = {0};
    while (*rests[0] && *rests[1] && *rests[2]) {
        int rank = (int)random_between(&seed, 0, 2);
        for (int64_t lines = random_between(&seed, 1, longest_turn); lines && *rests[rank]; lines--) {
            size_t length = strcspn(rests[rank], "\n") + 1;
            if (strchr(prefix[1], '<') && !random_between(&seed, 0, 40))
                length = (size_t)random_between(&seed, 1, (int64_t)length);
            length = strnlen(rests[rank], length);
            text_addf(&log, "%s%d%s%.*s", prefix[0], 7 * rank, prefix[1], (int)length, rests[rank]);
            rests[rank] += length;
        }
    }
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        text_free(&streams[i]);
    return log;
}

static void assert_same(const char *expected, char *actual, uint64_t seed)
{
    size_t line = 0;
    for (size_t at = 0; expected[at] && expected[at] == actual[at]; at++)
        line = expected[at] == '\n' ? at + 1 : line;
    if (strcmp(expected, actual) != 0)
        fail_msg("seed %" PRIu64 ": libcsv gave\n%.200s\nand the fast path\n%.200s", seed, expected + line,
                 actual + line);
    free(actual);
}

static const struct splitter *counted;
static size_t rows_split[2][2];

static size_t split_and_count(struct row_shapes *shapes, const char *text, bool ranked,
                              struct split_row *rows)
{
    size_t count = counted->split(shapes, text, ranked, rows);
    rows_split[shapes->delimiter == ALIGNED][ranked] += count > 0;
    return count;
}

TEST(every_way_of_reading_agrees)
{
    enum {
        LOGS = 48
    };
    const char *asked = getenv("UMSCOPE_TEST_LOGS");
    uint64_t logs = asked ? strtoull(asked, NULL, 10) : LOGS;
    uint64_t refused = 0;
    for (uint64_t seed = 1; seed <= logs; seed++) {
        struct text log = (seed & 2 ? random_job : random_stream)(seed, seed & 1);
        char *expected = log_outcome(log.data, log.length, (struct log_tuning){NULL, 1 << 20}, 1);
        refused += strncmp(expected, "error", strlen("error")) == 0;
        for (size_t i = 0; (counted = splitter_available(i)); i++)
            assert_same(expected,
                        log_outcome(log.data, log.length,
                                    (struct log_tuning){&(struct splitter){"", split_and_count}, 1 << 16}, 1),
                        seed);
        uint64_t sizes = seed;
        for (unsigned threads = 1; threads <= 9; threads += 1 + threads / 3) {
            struct log_tuning tuning = {splitter_available(0), (size_t)random_between(&sizes, 50, 9000)};
            assert_same(expected, log_outcome(log.data, log.length, tuning, threads), seed);
        }
        free(expected);
        text_free(&log);
    }
    /* Otherwise the agreement would show nothing. */
    assert_in_range(refused, 1, logs / 3);
    for (size_t i = 0; i < 4; i++)
        assert_true(rows_split[i / 2][i % 2] > 10 * logs);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_way_of_reading_agrees)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
