/* Numbers as profilers print them and spreadsheets rewrite them. Exact, and independent of the locale. */
#ifndef UMSCOPE_PARSE_TEXT_NUMBER_H
#define UMSCOPE_PARSE_TEXT_NUMBER_H

#include "parse/text/cell.h"

#include <stdint.h>

/* digits × 10^exponent, so 10^exponent is also the step in which it was printed. */
struct number {
    uint64_t digits;
    int exponent;
    bool negative;
    struct cell suffix; /* what follows the number, such as "ms", "%" or "GB/s" */
};

enum number_status {
    NUMBER_OK,
    NUMBER_INVALID,   /* also NaN and infinity */
    NUMBER_AMBIGUOUS, /* `1,234`, with nothing to say whether that is a thousand or one */
};

/*
 * Reads `12`, `-0.5`, `5.2e-05`, `0,25`, `2,147.484`, `1.652.408,000`, `1,2681,9010` or `1 024`, and any
 * suffix. Only `1.234`, `1,234` and `1,2345` need `decimal_mark`: if that is 0, the first is taken as a
 * fraction and the others are ambiguous.
 */
enum number_status number_read(struct cell cell, char decimal_mark, struct number *number);
/* The decimal mark that the cell proves, or 0. */
char number_decimal_mark(struct cell cell);

/* number × scale, rounded to the nearest integer. False if that is beyond 2^62. */
bool number_scale(const struct number *number, int64_t scale, int64_t *value);
double number_real(const struct number *number);
/* One unit in the last printed place. */
double number_step(const struct number *number);

/* A whole number, zero or more, with no suffix. `7.000000` will do, and `1,234` can only be a thousand. */
bool number_read_count(struct cell cell, char decimal_mark, int64_t *count);
/* `0x7f8cc0000000`. */
bool number_read_hex(struct cell cell, uint64_t *value);

/* Nanoseconds in `ns`, `us`, `µs`, `ms`, `s`, or `nsec` to `sec`; 0 for anything else. */
int64_t time_unit_ns(struct cell unit);
/* Bytes in `B` to `TB`, where K is `kilo` (1000 or 1024), or in `KiB` to `TiB`; 0 for anything else. */
int64_t size_unit_bytes(struct cell unit, int64_t kilo);

#endif
