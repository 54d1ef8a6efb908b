#include "trace/counters.h"

#include <math.h>
#include <string.h>

/* Removes the prefix from a unit of bytes, and returns the power of 1024 that it stood for. */
static int take_prefix(const char **unit)
{
    static const char PREFIXES[] = "KMGT";
    const char *prefix = **unit && (*unit)[1] == 'B' ? strchr(PREFIXES, **unit) : NULL;
    *unit += prefix != NULL;
    return prefix ? (int)(prefix - PREFIXES) + 1 : 0;
}

double counter_convert(double value, const char *from_unit, const char *to_unit)
{
    int steps = take_prefix(&from_unit) - take_prefix(&to_unit);
    return strcmp(from_unit, to_unit) == 0 ? ldexp(value, 10 * steps) : NAN;
}
