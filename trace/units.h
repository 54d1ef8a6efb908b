/* Integer nanoseconds and bytes, as people type and read them. */
#ifndef UMSCOPE_TRACE_UNITS_H
#define UMSCOPE_TRACE_UNITS_H

#include <stdbool.h>
#include <stdint.h>

/* A count, size or time that the profile does not record. An unknown real number is NaN. */
#define UNKNOWN INT64_MIN
#define NOT_RECORDED "not recorded"

#define KIB INT64_C(1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)
#define TIB (1024 * GIB)
#define MICROSECOND INT64_C(1000)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)

static inline bool known(int64_t value)
{
    return value != UNKNOWN;
}

/* Unknown if either side is. */
static inline int64_t known_sum(int64_t a, int64_t b)
{
    return known(a) && known(b) ? a + b : UNKNOWN;
}

static inline int64_t known_difference(int64_t a, int64_t b)
{
    return known(a) && known(b) ? a - b : UNKNOWN;
}

static inline int64_t min64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t max64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* -1, 0 or 1, for qsort(). */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* NaN if either side is unknown or the divisor is zero. */
double known_ratio(int64_t dividend, int64_t divisor);

/* Returned by value, so that `format_time(ns).text` can be an argument. It lives until the statement ends. */
struct formatted {
    char text[48];
};

/* Each gives NOT_RECORDED for an unknown value. A size has no decimals only when it is exact. */
struct formatted format_count(int64_t count);      /* 32,768 */
struct formatted format_bytes(int64_t bytes);      /* 128 MiB, 18.0 MiB, 7.98 MiB */
struct formatted format_time(int64_t ns);          /* 720 µs, 15.0 ms, 1.55 s */
struct formatted format_time_change(int64_t ns);   /* +5.74 ms, -840 µs */
struct formatted format_ratio(double ratio);       /* 1.46×, 0.543×, 1.068× */
struct formatted format_percent(double fraction);  /* 32%, 4.5%, <0.1%, >99% */
struct formatted format_rate(double bytes_per_ns); /* 32.5 GB/s: decimal, as links are rated */
struct formatted format_real(double value);        /* three significant digits or more, no exponent */
struct formatted format_address(uint64_t address); /* 0x7f8cc0000000 */

/* "" for one, "s" otherwise. */
const char *plural(int64_t count);
/* "1 migration", "1,024 migrations". The noun is of 20 bytes at most. */
struct formatted format_counted(int64_t count, const char *noun);

/* `4096`, `4KB`, `4 KiB`, `1.5g` or a product such as `256x256x256x4`. KB is 1024, as in nvprof. */
bool parse_size(const char *text, int64_t *bytes);
/* `100us`, `1.5 s`, `20ns`. Only zero needs no unit. */
bool parse_time(const char *text, int64_t *ns);

#endif
