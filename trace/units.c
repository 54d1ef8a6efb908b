#include "trace/units.h"

#include "trace/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct unit {
    const char *name;
    int64_t scale;
};

static PRINTF_LIKE(1) struct formatted formatted(const char *format, ...)
{
    struct formatted result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

double known_ratio(int64_t dividend, int64_t divisor)
{
    return known(dividend) && known(divisor) && divisor ? (double)dividend / (double)divisor : NAN;
}

/* Decimal places that leave three significant digits after rounding. */
static int decimals_for(double value)
{
    double magnitude = fabs(value);
    int decimals = 0;
    while (magnitude > 0 && magnitude < 99.95 && decimals < 12) {
        magnitude *= 10;
        decimals++;
    }
    return decimals;
}

struct formatted format_count(int64_t count)
{
    if (!known(count))
        return formatted(NOT_RECORDED);
    struct formatted digits = formatted("%" PRId64, count);
    struct formatted grouped = {{0}};
    size_t length = strlen(digits.text);
    for (size_t from = 0, to = 0; from < length; from++) {
        if (from && (length - from) % 3 == 0 && digits.text[from - 1] != '-')
            grouped.text[to++] = ',';
        grouped.text[to++] = digits.text[from];
    }
    return grouped;
}

struct formatted format_bytes(int64_t bytes)
{
    static const struct unit UNITS[] = {{"B", 1}, {"KiB", KIB}, {"MiB", MIB}, {"GiB", GIB}, {"TiB", TIB}};
    if (!known(bytes))
        return formatted(NOT_RECORDED);
    const struct unit *unit = UNITS;
    while (unit + 1 < UNITS + COUNT_OF(UNITS) && imaxabs(bytes) >= unit[1].scale)
        unit++;
    if (bytes % unit->scale == 0)
        return formatted("%" PRId64 " %s", bytes / unit->scale, unit->name);
    double value = (double)bytes / (double)unit->scale;
    return formatted("%.*f %s", fabs(value) < 9.995 ? 2 : 1, value, unit->name);
}

struct formatted format_time(int64_t ns)
{
    static const struct unit UNITS[] = {{"µs", MICROSECOND}, {"ms", MILLISECOND}, {"s", SECOND}};
    if (!known(ns))
        return formatted(NOT_RECORDED);
    if (imaxabs(ns) < MICROSECOND)
        return ns ? formatted("%" PRId64 " ns", ns) : formatted("0");
    const struct unit *unit = UNITS;
    while (unit + 1 < UNITS + COUNT_OF(UNITS) && fabs((double)ns) >= 999.5 * (double)unit->scale)
        unit++;
    return formatted("%s %s", format_real((double)ns / (double)unit->scale).text, unit->name);
}

struct formatted format_time_change(int64_t ns)
{
    return formatted("%s%s", ns > 0 ? "+" : "", format_time(ns).text);
}

struct formatted format_ratio(double ratio)
{
    if (!isfinite(ratio))
        return formatted(NOT_RECORDED);
    /* Near 1 the third decimal is the size of the effect. */
    if (ratio >= 0.9995 && ratio < 1.0995)
        return formatted("%.3f×", ratio);
    return formatted("%s×", format_real(ratio).text);
}

struct formatted format_percent(double fraction)
{
    if (!isfinite(fraction))
        return formatted(NOT_RECORDED);
    double percent = 100 * fraction;
    /* Rounding must not turn "some" into none, or "most" into all. */
    if (percent > 0 && percent < 0.05)
        return formatted("<0.1%%");
    if (percent >= 99.5 && percent < 100)
        return formatted(">99%%");
    return formatted("%.*f%%", percent != 0 && fabs(percent) < 9.95, percent);
}

struct formatted format_rate(double bytes_per_ns)
{
    if (!isfinite(bytes_per_ns))
        return formatted(NOT_RECORDED);
    if (bytes_per_ns < 0.09995)
        return formatted("%s MB/s", format_real(bytes_per_ns * 1000).text);
    return formatted("%s GB/s", format_real(bytes_per_ns).text);
}

struct formatted format_real(double value)
{
    if (!isfinite(value))
        return formatted(NOT_RECORDED);
    return fabs(value) < 1e19 ? formatted("%.*f", decimals_for(value), value) : formatted("%.3g", value);
}

struct formatted format_address(uint64_t address)
{
    return formatted("0x%" PRIx64, address);
}

struct formatted format_counted(int64_t count, const char *noun)
{
    struct formatted counted;
    snprintf(counted.text, sizeof counted.text, "%.25s %.20s%s", format_count(count).text, noun,
             plural(count));
    return counted;
}

const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

/* Reads a plain decimal and the blanks around it; strtod would take `0x10` and `inf` too. */
static bool read_decimal(const char **at, long double *value)
{
    const char *start = *at + strspn(*at, " ");
    size_t length = strspn(start, "0123456789.");
    char *digits = string_slice(start, length);
    char *end;
    *value = strtold(digits, &end);
    bool whole = length && !*end;
    free(digits);
    *at = start + length + strspn(start + length, " ");
    return whole;
}

static bool to_integer(long double value, int64_t *integer)
{
    if (!(value <= 0x1p62L))
        return false;
    *integer = llroundl(value);
    return true;
}

static int64_t read_size_unit(const char **at)
{
    static const char PREFIXES[] = "kmgt";
    const char *prefix = **at ? strchr(PREFIXES, tolower((unsigned char)**at)) : NULL;
    if (prefix)
        *at += strncasecmp(*at + 1, "ib", 2) == 0 ? 2 : 1;
    *at += tolower((unsigned char)**at) == 'b';
    *at += strspn(*at, " ");
    return prefix ? KIB << (10 * (prefix - PREFIXES)) : 1;
}

bool parse_size(const char *text, int64_t *bytes)
{
    if (strncasecmp(text, "0x", 2) == 0)
        return false; /* hexadecimal would read as a product with zero */
    for (long double product = 1;;) {
        long double factor;
        if (!read_decimal(&text, &factor))
            return false;
        product *= factor * (long double)read_size_unit(&text);
        if (!*text)
            return to_integer(product, bytes);
        if (string_starts(text, "×"))
            text += strlen("×");
        else if (!strchr("xX*", *text++))
            return false;
    }
}

bool parse_time(const char *text, int64_t *ns)
{
    static const struct unit UNITS[] = {{"ns", 1},           {"us", MICROSECOND}, {"µs", MICROSECOND},
                                        {"ms", MILLISECOND}, {"s", SECOND},       {"min", 60 * SECOND}};
    long double value;
    if (!read_decimal(&text, &value))
        return false;
    for (size_t i = 0; i < COUNT_OF(UNITS); i++)
        if (strcasecmp(text, UNITS[i].name) == 0)
            return to_integer(value * (long double)UNITS[i].scale, ns);
    return !*text && value == 0 && to_integer(0, ns);
}
