/*
 * The forms that nearly every number in a large trace has, `123`, `123.456789` and `0x7f00`, read eight
 * digits at a time. The cell must lie in a block, since up to sixteen bytes past it are read. Where these
 * succeed they agree with parse/text/number.h; where they fail, ask that.
 */
#ifndef UMSCOPE_PARSE_TEXT_PLAIN_NUMBER_H
#define UMSCOPE_PARSE_TEXT_PLAIN_NUMBER_H

#include "parse/text/cell.h"

#include <endian.h>
#include <stdint.h>
#include <string.h>

#ifdef __x86_64__
#include <emmintrin.h>
#endif

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* The first character is the lowest byte. */
static inline uint64_t eight_characters(const char *text)
{
    uint64_t word;
    memcpy(&word, text, sizeof word);
    return le64toh(word);
}

/* One to eight digits of ASCII. A top bit is set in `*invalid` for anything else. */
static inline uint64_t digits_of_word(uint64_t word, size_t count, uint64_t *invalid)
{
    uint64_t digits = (word ^ EACH_BYTE('0')) << (64 - 8 * count);
    *invalid |= digits + EACH_BYTE(0x7f - 9);
    /* Neighbours join into pairs, then fours, then all eight. */
    digits = (digits * (10 << 8 | 1) >> 8) & UINT64_C(0x00ff00ff00ff00ff);
    digits = (digits * (100 << 16 | 1) >> 16) & UINT64_C(0x0000ffff0000ffff);
    return digits * (UINT64_C(10000) << 32 | 1) >> 32;
}

static inline uint64_t decimal_digits(const char *text, size_t count, uint64_t *invalid)
{
    return digits_of_word(eight_characters(text), count, invalid);
}

/* Up to eight characters, with a point anywhere among the digits, times a scale below 2^32, and rounded. */
static inline bool plain_short_number(struct cell cell, int64_t scale, int64_t *value)
{
    static const uint32_t POWERS[] = {1, 10, 100, 1000, 10000, 100000, 1000000};
    if (cell.length - 1 >= 8)
        return false;
    uint64_t word = eight_characters(cell.text);
    uint64_t others = (word ^ EACH_BYTE('.')) + EACH_BYTE(0x7f);
    uint64_t points = ~others & EACH_BYTE(0x80);
    size_t point = points ? (size_t)__builtin_ctzll(points) / 8 : 8;
    size_t count = cell.length;
    uint64_t divisor = 1;
    if (point < count) {
        if (!point || point + 1 == count)
            return false;
        divisor = POWERS[--count - point];
        uint64_t before = (UINT64_C(1) << 8 * point) - 1;
        word = (word & before) | (word >> 8 & ~before);
    }
    uint64_t invalid = 0;
    *value = (int64_t)((digits_of_word(word, count, &invalid) * (uint64_t)scale + divisor / 2) / divisor);
    return !(invalid & EACH_BYTE(0x80));
}

static inline bool plain_integer(struct cell cell, int64_t *value)
{
    uint64_t invalid = 0;
    if (cell.length - 1 < 8)
        *value = (int64_t)decimal_digits(cell.text, cell.length, &invalid);
    else if (cell.length - 1 < 16)
        *value = (int64_t)(decimal_digits(cell.text, cell.length - 8, &invalid) * 100000000 +
                           decimal_digits(cell.text + cell.length - 8, 8, &invalid));
    else
        return false;
    return !(invalid & EACH_BYTE(0x80));
}

/* The number times `scale`, rounded, if that is below 2^60. The scale is from 1 to 2^40. */
static inline bool plain_number(struct cell cell, int64_t scale, int64_t *value)
{
    enum {
        DECIMALS = 6,
        MILLION = 1000000,
        MOST_DIGITS = 19 /* number_read() drops any more */
    };
    uint64_t invalid = 0;
    uint64_t fraction = 0;
    if (cell.length > DECIMALS + 1 && cell.text[cell.length - DECIMALS - 1] == '.') {
        const char *decimals = cell.text + cell.length - DECIMALS;
        if ((eight_characters(decimals) ^ EACH_BYTE('0')) << 16) {
            fraction =
                (decimal_digits(decimals, DECIMALS, &invalid) * (uint64_t)scale + MILLION / 2) / MILLION;
            if ((invalid & EACH_BYTE(0x80)) || cell.length > MOST_DIGITS + 1)
                return false;
        }
        cell.length -= DECIMALS + 1;
    }
    int64_t whole;
    if (!plain_integer(cell, &whole) || __builtin_mul_overflow(whole, scale, &whole) || whole >> 59)
        return false;
    *value = whole + (int64_t)fraction;
    return true;
}

#ifdef __x86_64__
/* One to sixteen lower-case hexadecimal digits. */
static inline bool hex_value(const char *text, size_t count, uint64_t *value)
{
    __m128i bytes = _mm_loadu_si128((const __m128i *)text);
    __m128i digits = _mm_sub_epi8(bytes, _mm_set1_epi8('0'));
    __m128i letters = _mm_sub_epi8(bytes, _mm_set1_epi8('a'));
    __m128i is_digit = _mm_cmpeq_epi8(digits, _mm_min_epu8(digits, _mm_set1_epi8(9)));
    __m128i is_letter = _mm_cmpeq_epi8(letters, _mm_min_epu8(letters, _mm_set1_epi8(5)));
    __m128i nibbles = _mm_or_si128(_mm_and_si128(digits, is_digit),
                                   _mm_and_si128(_mm_add_epi8(letters, _mm_set1_epi8(10)), is_letter));
    __m128i pairs = _mm_srli_epi16(_mm_mullo_epi16(nibbles, _mm_set1_epi16(1 << 12 | 1)), 8);
    *value =
        __builtin_bswap64((uint64_t)_mm_cvtsi128_si64(_mm_packus_epi16(pairs, pairs))) >> (64 - 4 * count);
    return (size_t)__builtin_ctz(~(unsigned)_mm_movemask_epi8(_mm_or_si128(is_digit, is_letter))) >= count;
}
#else
/* As decimal_digits(), for lower-case hexadecimal. */
static inline uint64_t hex_digits(const char *text, size_t count, uint64_t *invalid)
{
    uint64_t word = (eight_characters(text) ^ EACH_BYTE('0')) << (64 - 8 * count);
    /* A letter is now 0x51 to 0x56. A nibble must be under 16, and over 9 just where there was a letter. */
    uint64_t letters = word >> 6 & EACH_BYTE(1);
    uint64_t nibbles = (word ^ letters * 0x50) + letters * 9;
    *invalid |= (nibbles + EACH_BYTE(0x70)) | ((nibbles + EACH_BYTE(0x7f - 9)) ^ letters << 7);
    nibbles = (nibbles * (1 << 12 | 1) >> 8) & UINT64_C(0x00ff00ff00ff00ff);
    nibbles = (nibbles * (1 << 24 | 1) >> 16) & UINT64_C(0x0000ffff0000ffff);
    return nibbles * (UINT64_C(1) << 48 | 1) >> 32;
}

static inline bool hex_value(const char *text, size_t count, uint64_t *value)
{
    uint64_t invalid = 0;
    if (count <= 8)
        *value = hex_digits(text, count, &invalid);
    else
        *value = hex_digits(text, count - 8, &invalid) << 32 | hex_digits(text + count - 8, 8, &invalid);
    return !(invalid & EACH_BYTE(0x80));
}
#endif

/* Up to fifteen digits, so that the value is far from the end of the address space. */
static inline bool plain_hex(struct cell cell, uint64_t *value)
{
    size_t count = cell.length - 2;
    return count - 1 < 15 && memcmp(cell.text, "0x", 2) == 0 && hex_value(cell.text + 2, count, value);
}

#endif
