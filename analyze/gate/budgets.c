#include "analyze/gate.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_RATIO 1.05
#define LARGEST_LIMIT (INT64_MAX / 2)

struct budgets budgets_default(void)
{
    struct budget held = {BUDGET_RELATIVE, 0, DEFAULT_RATIO, false};
    struct budget if_recorded = {BUDGET_RELATIVE, 0, DEFAULT_RATIO, true};
    return (struct budgets){{[MEASURE_UM_HTOD_BYTES] = held,
                             [MEASURE_UM_DTOH_BYTES] = held,
                             [MEASURE_CPU_FAULTS] = held,
                             [MEASURE_UM_DTOD_BYTES] = if_recorded,
                             [MEASURE_COPY_HTOD_BYTES] = if_recorded,
                             [MEASURE_COPY_DTOH_BYTES] = if_recorded,
                             [MEASURE_COPY_DTOD_BYTES] = if_recorded}};
}

const char *budget_key(size_t number)
{
    return number == BUDGET_SLOWDOWN ? "slowdown" : MEASURES[number].key;
}

size_t budget_find(const char *key)
{
    size_t number = 0;
    while (number < BUDGET_COUNT && strcmp(budget_key(number), key) != 0)
        number++;
    return number;
}

/* Digits with at most one point, and what follows them; NULL if there are none. */
static const char *read_decimal(const char *text, double *value)
{
    char *end;
    *value = strtod(text, &end);
    return end > text && end == text + strspn(text, "0123456789.") && isfinite(*value) ? end : NULL;
}

static bool parse_ratio(const char *text, bool bare, double *ratio)
{
    int sign = *text == '+' ? 1 : *text == '-' ? -1 : 0;
    const char *unit = read_decimal(text + abs(sign), ratio);
    if (!unit)
        return false;
    if (!sign)
        return strcmp(unit, "x") == 0 || strcmp(unit, "×") == 0 || (bare && !*unit);
    *ratio = 1 + sign * *ratio / 100;
    return strcmp(unit, "%") == 0 && *ratio >= 0;
}

static bool parse_amount(const char *text, enum measure_unit unit, int64_t *amount)
{
    if (unit == IN_NS && parse_time(text, amount))
        return true;
    if (unit == IN_BYTES && parse_size(text, amount))
        return true;
    /* The keys say "ns" and "bytes", so a bare number is one of those. */
    size_t digits = strspn(text, "0123456789");
    *amount = strtoll(text, NULL, 10);
    return digits && !text[digits] && *amount <= LARGEST_LIMIT;
}

bool budget_parse(struct budget *budget, size_t number, const char *text, struct error *error)
{
    *budget = (struct budget){BUDGET_OFF, 0, 0, false};
    if (strcmp(text, "off") == 0)
        return true;
    budget->kind = BUDGET_RELATIVE;
    if (parse_ratio(text, number == BUDGET_SLOWDOWN, &budget->ratio))
        return true;
    if (number == BUDGET_SLOWDOWN)
        return error_set(error, "'%s' is no limit for slowdown; give a ratio such as 1.2, +20%%, or off",
                         text);
    double bare;
    const char *rest = read_decimal(text + (*text == '+'), &bare);
    if (rest && !*rest && strchr(text, '.'))
        return error_set(error, "'%s' has no unit; for %s the baseline, write %s=%s%s", text,
                         *text == '+' ? "that much over" : "that multiple of", budget_key(number), text,
                         *text == '+' ? "%" : "x");
    enum measure_unit unit = MEASURES[number].unit;
    budget->kind = *text == '+' ? BUDGET_INCREASE : BUDGET_ABSOLUTE;
    if (parse_amount(text + (*text == '+'), unit, &budget->amount))
        return true;
    const char *example = unit == IN_NS ? "20ms" : unit == IN_BYTES ? "64MiB" : "100";
    return error_set(error, "'%s' is no limit for %s; give +5%%, 1.5x, +%s, %s or off", text,
                     budget_key(number), example, example);
}

int64_t budget_limit(const struct budget *budget, int64_t baseline)
{
    if (budget->kind == BUDGET_ABSOLUTE)
        return budget->amount;
    if (!known(baseline))
        return UNKNOWN;
    if (budget->kind == BUDGET_INCREASE)
        return baseline + min64(budget->amount, LARGEST_LIMIT);
    /*
     * In millionths, since 1.15 is a little less than itself in binary, and 115 must be within +15% of 100.
     */
    long double limit = floorl((long double)baseline * roundl(budget->ratio * 1e6L) / 1e6L);
    return limit < LARGEST_LIMIT ? (int64_t)limit : LARGEST_LIMIT;
}

struct formatted budget_format(const struct budget *budget, size_t number)
{
    struct formatted out;
    if (number == BUDGET_SLOWDOWN)
        snprintf(out.text, sizeof out.text, "%g×", budget->ratio);
    else if (budget->kind == BUDGET_RELATIVE)
        snprintf(out.text, sizeof out.text, "%+g%%", (budget->ratio - 1) * 100);
    else
        snprintf(out.text, sizeof out.text, "%s%.40s", budget->kind == BUDGET_INCREASE ? "+" : "",
                 measure_format(number, budget->amount).text);
    return out;
}
