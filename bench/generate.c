/*
 * Writes a synthetic trace in the layout of `nvprof --csv --print-gpu-trace -u ns`. Each row follows from the
 * seed and its own number alone, so any order of rows takes no memory and gives the same totals.
 */
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define USAGE                                                                                                \
    "usage: generate SHAPE ROWS [SEED] >FILE\n"                                                              \
    "  mix        faults and migrations over four arrays, with some kernels and copies\n"                    \
    "  reversed   the same rows, last first\n"                                                               \
    "  shuffled   the same rows, in random order\n"                                                          \
    "  scattered  the same rows, at random addresses in 16 GiB\n"                                            \
    "  kernels    only kernels, with up to a million distinct names\n"                                       \
    "  bounce     one page moving to the GPU and back, once in five rows\n"

#define HEAD                                                                                                 \
    "======== umscope: synthetic: generated for benchmarks\n"                                                \
    "======== Profiling result:\n"                                                                           \
    "\"Start\",\"Duration\",\"Grid X\",\"Grid Y\",\"Grid Z\",\"Block X\",\"Block Y\",\"Block Z\","           \
    "\"Registers Per Thread\",\"Static SMem\",\"Dynamic SMem\",\"Size\",\"Throughput\",\"SrcMemType\","      \
    "\"DstMemType\",\"Device\",\"Context\",\"Stream\",\"Unified Memory\",\"Virtual Address\",\"Name\","      \
    "\"Correlation_ID\"\n"                                                                                   \
    "ns,ns,,,,,,,,B,B,MB,GB/s,,,,,,B,,,\n"

#define GPU "\"Tesla V100-PCIE-16GB (0)\""
#define BASE_ADDRESS UINT64_C(0x7f0000000000)
#define KIB UINT64_C(1024)

enum {
    SLOT_NS = 20000, /* from one row's start to the next */
    FIRST_START = 300000000,
    PAIRS_PER_PHASE = 8,
    DISTINCT_NAMES = 1000000,
    LONGEST_ROW = 512
};

struct trace {
    uint64_t seed, rows;
    char *at;
};

/* SplitMix64. */
static uint64_t scramble(uint64_t seed, uint64_t number)
{
    uint64_t value = (seed << 40) + (number + 1) * UINT64_C(0x9E3779B97F4A7C15);
    value = (value ^ value >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    value = (value ^ value >> 27) * UINT64_C(0x94D049BB133111EB);
    return value ^ value >> 31;
}

static void put(struct trace *trace, const char *text)
{
    trace->at = stpcpy(trace->at, text);
}

static inline void put_number(struct trace *trace, uint64_t value, unsigned base, const char *suffix)
{
    char digits[24] = {0};
    char *first = &digits[sizeof digits - 1];
    do
        *--first = "0123456789abcdef"[value % base];
    while (value /= base);
    put(trace, first);
    put(trace, suffix);
}

/* A duration of 0 is left blank, as for an instant. */
static void put_times(struct trace *trace, uint64_t row, uint64_t duration)
{
    put_number(trace, FIRST_START + row * SLOT_NS + scramble(trace->seed, row) % 1000, 10, ".000000,");
    if (duration)
        put_number(trace, duration, 10, ".000000");
}

static void put_kernel(struct trace *trace, uint64_t row, uint64_t duration, uint64_t name)
{
    put_times(trace, row, duration);
    put(trace, ",4096,1,1,256,1,1,24,0,0,,,,," GPU ",\"1\",\"7\",,,\"void step_");
    put_number(trace, name, 10, "<float>(int, float const *, float*)\",");
    put_number(trace, row + 1, 10, "\n");
}

static void put_copy(struct trace *trace, uint64_t row, bool to_gpu)
{
    put_times(trace, row, 10000);
    put(trace, ",,,,,,,,,,0.062500,6.103516,");
    put(trace, to_gpu ? "\"Pinned\",\"Device\"," : "\"Device\",\"Pinned\",");
    put(trace, GPU ",\"1\",\"7\",,,");
    put(trace, to_gpu ? "\"[CUDA memcpy HtoD]\"," : "\"[CUDA memcpy DtoH]\",");
    put_number(trace, row + 1, 10, "\n");
}

static void put_fault(struct trace *trace, uint64_t row, bool on_gpu, uint64_t address)
{
    uint64_t random = scramble(trace->seed + 1, row);
    put_times(trace, row, on_gpu ? 30000 + random % 8000 : 0);
    put(trace, on_gpu ? ",,,,,,,,,,,,,," GPU ",,,\"" : ",,,,,,,,,,,,,,,,,\"PC 0x");
    put_number(trace, on_gpu ? 1 + (random >> 20) % 40 : 0x400b90 + (random >> 20) % 4 * 16, on_gpu ? 10 : 16,
               "\",\"0x");
    put_number(trace, address, 16,
               on_gpu ? "\",\"[Unified Memory GPU page faults]\",\n"
                      : "\",\"[Unified Memory CPU page faults]\",\n");
}

static void put_migration(struct trace *trace, uint64_t row, bool to_gpu, uint64_t address, uint64_t bytes)
{
    put_times(trace, row, 900 + bytes / 12 + scramble(trace->seed + 1, row) % 300);
    put(trace, ",,,,,,,,,,,,,," GPU ",,,");
    put_number(trace, bytes, 10, ".000000,\"0x");
    put_number(trace, address, 16,
               to_gpu ? "\",\"[Unified Memory Memcpy HtoD]\",\n" : "\",\"[Unified Memory Memcpy DtoH]\",\n");
}

/* Rows come in pairs: a copy and a kernel open each phase, and the rest are a fault and its migration. */
static void put_paging_row(struct trace *trace, uint64_t row, uint64_t offset)
{
    uint64_t pair = row / 2;
    uint64_t random = scramble(trace->seed + 2, pair);
    bool second = row % 2;
    bool to_gpu = random % 8 < 5;
    uint64_t address = BASE_ADDRESS + ((random >> 8) % 4 << 32) + offset;
    if (pair % PAIRS_PER_PHASE == 0 && second)
        put_kernel(trace, row, (2 * PAIRS_PER_PHASE - 2) * (uint64_t)SLOT_NS + (random >> 32) % 9000,
                   (random >> 16) % 12);
    else if (pair % PAIRS_PER_PHASE == 0)
        put_copy(trace, row, to_gpu);
    else if (second)
        put_migration(trace, row, to_gpu, address, 4 * KIB << (random >> 16) % 5);
    else
        put_fault(trace, row, to_gpu, address);
}

/* Sweeps 256 MiB of each array, over and over. */
static void put_mixed_row(struct trace *trace, uint64_t row)
{
    put_paging_row(trace, row, row / 8 % 4096 * 64 * KIB);
}

static void put_scattered_row(struct trace *trace, uint64_t row)
{
    put_paging_row(trace, row, scramble(trace->seed + 7, row / 2) % 65536 * 64 * KIB);
}

static void put_reversed_row(struct trace *trace, uint64_t row)
{
    put_mixed_row(trace, trace->rows - 1 - row);
}

/* A Feistel network permutes the next power of four; walking its cycles keeps the result among the rows. */
static void put_shuffled_row(struct trace *trace, uint64_t row)
{
    int half = (65 - __builtin_clzll(trace->rows)) / 2;
    uint64_t mask = (UINT64_C(1) << half) - 1;
    do
        for (uint64_t round = 0; round < 4; round++)
            row =
                (row & mask) << half | ((row >> half ^ scramble(trace->seed + 3 + round, row & mask)) & mask);
    while (row >= trace->rows);
    put_mixed_row(trace, row);
}

static void put_kernel_row(struct trace *trace, uint64_t row)
{
    put_kernel(trace, row, 5000 + scramble(trace->seed + 1, row) % 10000, row % DISTINCT_NAMES);
}

static void put_bouncing_row(struct trace *trace, uint64_t row)
{
    uint64_t step = row % 5;
    if (step == 0)
        put_kernel(trace, row, 3 * SLOT_NS - 1000, 0);
    else if (step % 2)
        put_fault(trace, row, step == 1, BASE_ADDRESS);
    else
        put_migration(trace, row, step == 2, BASE_ADDRESS, 4 * KIB);
}

static const struct shape {
    const char *name;
    void (*put_row)(struct trace *trace, uint64_t row);
} SHAPES[] = {
    {"mix", put_mixed_row},
    {"reversed", put_reversed_row},
    {"shuffled", put_shuffled_row},
    {"scattered", put_scattered_row},
    {"kernels", put_kernel_row},
    {"bounce", put_bouncing_row},
    {NULL, NULL},
};

static bool read_count(const char *text, uint64_t *count)
{
    char *end;
    *count = strtoull(text, &end, 10);
    return end != text && !*end && *count < UINT64_C(1) << 40;
}

static bool write_rows(struct trace *trace, const struct shape *shape)
{
    static char buffer[1 << 18];
    bool written = fputs(HEAD, stdout) >= 0;
    for (uint64_t row = 0; written && row < trace->rows;) {
        for (trace->at = buffer; row < trace->rows && trace->at < buffer + sizeof buffer - LONGEST_ROW; row++)
            shape->put_row(trace, row);
        written = fwrite(buffer, (size_t)(trace->at - buffer), 1, stdout) == 1;
    }
    return written && fflush(stdout) == 0;
}

int main(int count, char **arguments)
{
    struct trace trace = {.seed = 1};
    const struct shape *shape = SHAPES;
    while (count > 1 && shape->name && strcmp(shape->name, arguments[1]) != 0)
        shape++;
    if (count < 3 || count > 4 || !shape->name || !read_count(arguments[2], &trace.rows) ||
        (count == 4 && !read_count(arguments[3], &trace.seed))) {
        fputs(USAGE, stderr);
        return 2;
    }
    if (write_rows(&trace, shape))
        return 0;
    fprintf(stderr, "generate: cannot write: %s\n", strerror(errno));
    return 1;
}
