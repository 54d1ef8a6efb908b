#include "parse/text/number.h"

#include "trace/memory.h"
#include "trace/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define VALUE_LIMIT (UINT64_C(1) << 62)

__extension__ typedef unsigned __int128 wide;

static const uint32_t POWERS[] = {1, 10, 100, 1000, 10000, 100000, 1000000};

static bool digit_at(struct cell cell, size_t at)
{
    return at < cell.length && cell.text[at] >= '0' && cell.text[at] <= '9';
}

static size_t digits_from(struct cell cell, size_t at)
{
    size_t count = 0;
    while (digit_at(cell, at + count))
        count++;
    return count;
}

/* The digits and marks of a number. */
struct number_shape {
    size_t length;
    size_t marks;
    size_t last_mark;
    bool mixed;              /* the last mark differs from those before it */
    bool grouped;            /* the marks before the last one could separate thousands */
    bool could_be_thousands; /* and so could the last */
};

/* Commas may also group digits in fours, as in China, or in twos before the last three, as in India. */
static struct number_shape shape_of(struct cell cell)
{
    size_t first = digits_from(cell, 0);
    struct number_shape shape = {.length = first, .grouped = true};
    bool leads = first && *cell.text != '0';
    bool threes = leads && first <= 3;
    bool fours = leads && first <= 4;
    bool twos = leads && first <= 2;
    bool thousands = false;
    for (size_t run; shape.length < cell.length && strchr("., '", cell.text[shape.length]) &&
                     (run = digits_from(cell, shape.length + 1));) {
        if (shape.marks++) {
            shape.mixed = cell.text[shape.length] != cell.text[shape.last_mark];
            shape.grouped = shape.grouped && (thousands || (twos && !shape.mixed));
        }
        bool comma = cell.text[shape.length] == ',';
        shape.last_mark = shape.length;
        shape.length += 1 + run;
        threes &= run == 3;
        fours &= comma && run == 4;
        thousands = !shape.mixed && (threes || fours || (twos && comma && run == 3));
        twos &= !shape.mixed && comma && run == 2;
    }
    shape.could_be_thousands = thousands;
    return shape;
}

/* Says whether the last mark is the decimal mark. */
static enum number_status find_fraction(struct cell cell, struct number_shape shape, char decimal_mark,
                                        bool *fraction)
{
    *fraction = false;
    if (!shape.length || !shape.grouped)
        return NUMBER_INVALID;
    if (!shape.marks)
        return NUMBER_OK;
    char mark = cell.text[shape.last_mark];
    if ((mark != '.' && mark != ',') || (shape.marks > 1 && !shape.mixed))
        return shape.could_be_thousands ? NUMBER_OK : NUMBER_INVALID;
    if (shape.could_be_thousands && !decimal_mark && mark == ',')
        return NUMBER_AMBIGUOUS;
    *fraction = !shape.could_be_thousands || !decimal_mark || mark == decimal_mark;
    return NUMBER_OK;
}

/* Digits past the nineteenth only move the exponent. */
static void add_digits(struct number *number, struct cell cell, size_t fraction_from)
{
    for (size_t at = 0; at < cell.length; at++) {
        if (!digit_at(cell, at))
            continue;
        if (number->digits < UINT64_C(1000000000000000000))
            number->digits = number->digits * 10 + (uint64_t)(cell.text[at] - '0');
        else
            number->exponent++;
        number->exponent -= at >= fraction_from;
    }
}

static size_t add_exponent(struct number *number, struct cell cell, size_t at)
{
    enum {
        FAR_OUT_OF_RANGE = 100000000
    };
    if (at + 1 >= cell.length || (cell.text[at] | ' ') != 'e')
        return at;
    bool negative = cell.text[at + 1] == '-';
    size_t end = at + 1 + (negative || cell.text[at + 1] == '+');
    if (!digit_at(cell, end))
        return at;
    int exponent = 0;
    for (; digit_at(cell, end); end++)
        if (exponent < FAR_OUT_OF_RANGE)
            exponent = exponent * 10 + (cell.text[end] - '0');
    number->exponent += negative ? -exponent : exponent;
    return end;
}

static struct cell without_sign(struct cell cell)
{
    bool sign = cell.length && (*cell.text == '-' || *cell.text == '+');
    return (struct cell){cell.text + sign, cell.length - sign};
}

/* Nearly every number is digits with one point at most, which is a decimal one. Returns its length, or 0. */
static size_t read_simple(struct cell cell, char decimal_mark, struct number *number)
{
    enum {
        MOST_CHARACTERS = 18
    };
    uint64_t digits = 0;
    size_t point = 0;
    size_t at = 0;
    for (; at < cell.length; at++) {
        if (digit_at(cell, at))
            digits = digits * 10 + (uint64_t)(cell.text[at] - '0');
        else if (cell.text[at] == '.' && at && !point && decimal_mark != ',' && digit_at(cell, at + 1))
            point = at;
        else
            break;
    }
    if (at > MOST_CHARACTERS || digit_at(cell, at + 1))
        return 0;
    number->digits = digits;
    number->exponent = point ? -(int)(at - point - 1) : 0;
    return at;
}

enum number_status number_read(struct cell cell, char decimal_mark, struct number *number)
{
    *number = (struct number){.negative = cell.length && *cell.text == '-', .suffix = CELL_EMPTY};
    cell = without_sign(cell);
    size_t end = read_simple(cell, decimal_mark, number);
    if (!end) {
        struct number_shape shape = shape_of(cell);
        bool fraction;
        enum number_status status = find_fraction(cell, shape, decimal_mark, &fraction);
        if (status != NUMBER_OK)
            return status;
        add_digits(number, (struct cell){cell.text, shape.length}, fraction ? shape.last_mark : SIZE_MAX);
        end = shape.length;
    }
    end = add_exponent(number, cell, end);
    number->negative = number->negative && number->digits;
    number->suffix = cell_trim((struct cell){cell.text + end, cell.length - end});
    return NUMBER_OK;
}

char number_decimal_mark(struct cell cell)
{
    cell = without_sign(cell);
    struct number_shape shape = shape_of(cell);
    bool fraction;
    if (!shape.marks || find_fraction(cell, shape, '.', &fraction) != NUMBER_OK)
        return 0;
    char mark = cell.text[shape.last_mark];
    if (fraction && !shape.could_be_thousands)
        return mark;
    if (shape.marks > 1 && (mark == '.' || mark == ','))
        return mark == '.' ? ',' : '.';
    return 0;
}

bool number_scale(const struct number *number, int64_t scale, int64_t *value)
{
    enum {
        WIDE_DIGITS = 38
    };
    /* The usual number needs no wide arithmetic. */
    if (!((number->digits | (uint64_t)scale) >> 31) && !number->negative && number->exponent <= 0 &&
        -number->exponent < (int)COUNT_OF(POWERS)) {
        uint64_t divisor = POWERS[-number->exponent];
        *value = (int64_t)((number->digits * (uint64_t)scale + divisor / 2) / divisor);
        return true;
    }
    wide product = number->exponent < -WIDE_DIGITS ? 0 : (wide)number->digits * (uint64_t)scale;
    for (int i = 0; i < number->exponent && product && product <= VALUE_LIMIT; i++)
        product *= 10;
    if (number->exponent < 0 && product) {
        wide divisor = 1;
        for (int i = number->exponent; i < 0; i++)
            divisor *= 10;
        product += divisor / 2;
        product = (product | divisor) >> 64 ? product / divisor : (uint64_t)product / (uint64_t)divisor;
    }
    if (product > VALUE_LIMIT)
        return false;
    *value = number->negative ? -(int64_t)product : (int64_t)product;
    return true;
}

static double power_of_ten(int exponent)
{
    if (abs(exponent) >= (int)COUNT_OF(POWERS))
        return pow(10, exponent);
    return exponent < 0 ? 1.0 / POWERS[-exponent] : POWERS[exponent];
}

double number_step(const struct number *number)
{
    return power_of_ten(number->exponent);
}

double number_real(const struct number *number)
{
    /* Dividing by an exact power of ten rounds once; multiplying by its inverse would round twice. */
    double digits = (double)number->digits;
    double magnitude =
        number->exponent < 0 ? digits / power_of_ten(-number->exponent) : digits * number_step(number);
    if (!number->digits)
        return 0;
    return number->negative ? -magnitude : magnitude;
}

bool number_read_count(struct cell cell, char decimal_mark, int64_t *count)
{
    struct number number;
    if (!decimal_mark)
        decimal_mark = '.';
    if (number_read(cell, decimal_mark, &number) != NUMBER_OK || number.negative || number.suffix.length)
        return false;
    for (; number.digits && number.exponent < 0 && number.digits % 10 == 0; number.exponent++)
        number.digits /= 10;
    return (number.exponent >= 0 || !number.digits) && number_scale(&number, 1, count);
}

bool number_read_hex(struct cell cell, uint64_t *value)
{
    enum {
        MOST_DIGITS = 16
    };
    if (cell.length < 3 || cell.length > 2 + MOST_DIGITS || cell.text[0] != '0' ||
        (cell.text[1] | ' ') != 'x')
        return false;
    uint64_t sum = 0;
    bool valid = true;
    for (size_t at = 2; at < cell.length; at++) {
        unsigned byte = (unsigned char)cell.text[at];
        valid &= (byte - '0' < 10) | ((byte | ' ') - 'a' < 6);
        sum = sum << 4 | (((byte & 15) + 9 * (byte >> 6)) & 15);
    }
    *value = sum;
    return valid;
}

int64_t time_unit_ns(struct cell unit)
{
    static const struct {
        const char *name;
        int64_t ns;
    } UNITS[] = {{"ms", MILLISECOND}, {"us", MICROSECOND}, {"s", SECOND},         {"ns", 1},
                 {"µs", MICROSECOND}, {"μs", MICROSECOND}, {"msec", MILLISECOND}, {"usec", MICROSECOND},
                 {"sec", SECOND},     {"nsec", 1}};
    for (size_t i = 0; i < COUNT_OF(UNITS); i++)
        if (cell_is(unit, UNITS[i].name))
            return UNITS[i].ns;
    return 0;
}

int64_t size_unit_bytes(struct cell unit, int64_t kilo)
{
    static const char *const UNITS[][2] = {
        {"B", "bytes"}, {"KB", "KiB"}, {"MB", "MiB"}, {"GB", "GiB"}, {"TB", "TiB"}};
    int64_t scale = 1;
    for (size_t i = 0; i < COUNT_OF(UNITS); i++, scale *= kilo) {
        if (cell_is(unit, UNITS[i][0]))
            return scale;
        if (cell_is(unit, UNITS[i][1]))
            return INT64_C(1) << (10 * i);
    }
    return 0;
}
