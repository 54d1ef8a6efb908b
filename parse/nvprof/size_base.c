#include "parse/nvprof/size_base.h"

#include <math.h>

static const int64_t KILOS[BASE_UNDECIDED] = {[BASE_BINARY] = 1024, [BASE_DECIMAL] = 1000};

/* A value in bytes or bytes a second, and how far printing may have moved it. */
struct printed_value {
    double value, tolerance;
};

static struct printed_value read_in_base(struct cell cell, struct cell unit, char decimal_mark,
                                         enum size_base base)
{
    struct number number;
    if (number_read(cell, decimal_mark, &number) != NUMBER_OK)
        return (struct printed_value){NAN, NAN};
    unit = number.suffix.length ? number.suffix : unit;
    double scale = (double)size_unit_bytes(cell_take_until(&unit, '/'), KILOS[base]);
    return (struct printed_value){number_real(&number) * scale, number_step(&number) * scale / 2};
}

static bool is_whole(struct printed_value size)
{
    const double arithmetic_error = 1e-3;
    return fabs(size.value - round(size.value)) <= size.tolerance + arithmetic_error;
}

/* The bases differ by 2.4% for each step between the two prefixes. */
static bool gives_throughput(struct printed_value size, struct printed_value rate, int64_t duration_ns)
{
    const double agreement = 0.006;
    return fabs(size.value / ((double)duration_ns / (double)SECOND) / rate.value - 1) < agreement;
}

/* Durations that were rounded to microseconds can be off by as much as the bases differ. */
static bool is_precise(struct printed_value size, struct printed_value rate, int64_t duration_ns)
{
    const double enough = 0.006;
    double duration_tolerance = duration_ns % MICROSECOND ? 0.5 : 0.5 * MICROSECOND;
    return size.value > 0 && rate.value > 0 && duration_ns > 0 &&
           size.tolerance / size.value + rate.tolerance / rate.value +
                   duration_tolerance / (double)duration_ns <
               enough;
}

static enum size_base only_one(const bool fits[BASE_UNDECIDED])
{
    if (fits[BASE_BINARY] == fits[BASE_DECIMAL])
        return BASE_UNDECIDED;
    return fits[BASE_BINARY] ? BASE_BINARY : BASE_DECIMAL;
}

enum size_base size_base_of(const struct copy_cells *copy)
{
    bool whole[BASE_UNDECIDED];
    bool consistent[BASE_UNDECIDED];
    for (enum size_base base = BASE_BINARY; base < BASE_UNDECIDED; base++) {
        struct printed_value size = read_in_base(copy->size, copy->size_unit, copy->decimal_mark, base);
        struct printed_value rate =
            read_in_base(copy->throughput, copy->throughput_unit, copy->decimal_mark, base);
        whole[base] = is_whole(size);
        consistent[base] =
            is_precise(size, rate, copy->duration_ns) && gives_throughput(size, rate, copy->duration_ns);
    }
    enum size_base base = only_one(consistent);
    return base != BASE_UNDECIDED ? base : only_one(whole);
}
