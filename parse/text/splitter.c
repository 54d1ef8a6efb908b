#include "parse/text/splitter.h"

#include "parse/text/blocks.h"
#include "parse/text/plain_number.h"
#include "parse/text/row_shapes.h"
#include "trace/text.h"

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__) && defined(__AARCH64EL__)
#define HAVE_NEON
#include <arm_neon.h>
#endif

#define INLINE static inline __attribute__((always_inline))

enum {
    STRIDE = MARKED_BYTES,
    USUAL_STRIDES = 3, /* they cover a row of Unified Memory */
    MOST_STRIDES = SHAPE_ROW_LIMIT / STRIDE
};

_Static_assert(BLOCK_PADDING >= USUAL_STRIDES * STRIDE, "so much is read from the start of any row");

/* One bit for each of 64 bytes. */
struct masks {
    uint64_t delimiters, quotes;
    uint64_t unprintable; /* control characters, line ends among them, and bytes beyond ASCII */
};

typedef struct masks classifier(const char *text, char delimiter, char quote);

/* The search for a row's first unprintable byte. Starts with `open` all ones. */
struct row_end_search {
    uint64_t open, stop;
    size_t strides_passed;
};

/* It does without branches, since the length of a row is hard to predict. */
INLINE struct row_marks mark_stride(struct row_end_search *scan, struct masks masks)
{
    uint64_t inside = (masks.unprintable ^ (masks.unprintable - 1)) & scan->open;
    scan->stop |= masks.unprintable & scan->open;
    scan->open = -(uint64_t)!scan->stop;
    scan->strides_passed -= scan->open;
    return (struct row_marks){masks.delimiters & inside, masks.quotes & inside};
}

/* Moves `*text` to the next row, if this one is regular. */
INLINE const struct row_shape *take_row(struct row_shapes *shapes, const char **text,
                                        struct row_end_search scan, const struct row_marks *marks,
                                        size_t strides)
{
    size_t length = scan.strides_passed * STRIDE + (size_t)__builtin_ctzll(scan.stop);
    const char *end = *text + length;
    if (*end != '\n' && (*end != '\r' || *++end != '\n'))
        return NULL;
    const struct row_shape *shape =
        row_shapes_find(shapes, (struct marked_row){*text, length, marks, strides});
    if (shape)
        *text = end + 1;
    return shape;
}

INLINE const struct row_shape *split_row(classifier *classify, char delimiter, char quote,
                                         struct row_shapes *shapes, const char **text,
                                         struct row_marks marks[MOST_STRIDES])
{
    struct row_end_search scan = {.open = UINT64_MAX};
    size_t strides = 0;
#pragma GCC unroll 3
    for (; strides < USUAL_STRIDES; strides++)
        marks[strides] = mark_stride(&scan, classify(*text + strides * STRIDE, delimiter, quote));
    /* A call of its own, for which the loops over the marks are unrolled. */
    if (__builtin_expect(scan.stop != 0, 1))
        return take_row(shapes, text, scan, marks, USUAL_STRIDES);
    for (; !scan.stop && strides < MOST_STRIDES; strides++)
        marks[strides] = mark_stride(&scan, classify(*text + strides * STRIDE, delimiter, quote));
    return scan.stop ? take_row(shapes, text, scan, marks, strides) : NULL;
}

/* Open MPI tags each write, so another tag may stand anywhere in a line. */
static bool holds_a_tag(const char *text, const char *end)
{
    for (; (text = memchr(text, '<', (size_t)(end - text))); text++)
        if (text[-1] == ']' && string_starts(text, "<std"))
            return true;
    return false;
}

INLINE size_t split_with(classifier *classify, struct row_shapes *shapes, const char *text, bool ranked,
                         struct split_row *rows)
{
    const char delimiter = shapes->delimiter;
    const char quote = delimiter == ALIGNED ? '-' : '"';
    struct row_marks marks[MOST_STRIDES];
    for (struct split_row *row = rows;; row++) {
        row->line = text;
        row->text = text = ranked ? rank_skip(text, &row->rank) : text;
        if (row == rows + SPLIT_ROWS ||
            !(row->shape = split_row(classify, delimiter, quote, shapes, &text, marks)) ||
            (ranked && row->rank != NO_RANK && holds_a_tag(row->text, text)))
            return (size_t)(row - rows);
    }
}

/* The top bits of eight bytes, as eight bits. */
INLINE uint64_t gather(uint64_t word)
{
    return (word & EACH_BYTE(0x80)) * UINT64_C(0x0002040810204081) >> 56;
}

/* Bytes beyond ASCII may match wrongly, but they end the regular rows in any case. */
INLINE uint64_t bytes_equal(uint64_t ascii, char byte)
{
    return gather(~((ascii ^ EACH_BYTE((unsigned char)byte)) + EACH_BYTE(0x7f)));
}

INLINE struct masks classify_portable(const char *text, char delimiter, char quote)
{
    struct masks masks = {0};
#pragma GCC unroll 8
    for (int at = 0; at < STRIDE; at += 8) {
        uint64_t word = eight_characters(text + at);
        uint64_t ascii = word & EACH_BYTE(0x7f);
        masks.delimiters |= bytes_equal(ascii, delimiter) << at;
        masks.quotes |= bytes_equal(ascii, quote) << at;
        masks.unprintable |= gather(word | ~(ascii + EACH_BYTE(0x80 - ' '))) << at;
    }
    return masks;
}

static size_t split_portable(struct row_shapes *shapes, const char *text, bool ranked, struct split_row *rows)
{
    return split_with(classify_portable, shapes, text, ranked, rows);
}

#if defined(__x86_64__)
#define AVX2 __attribute__((target("avx2,bmi")))

INLINE uint64_t equal_sse2(__m128i bytes, char byte)
{
    return (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(byte)));
}

INLINE struct masks classify_sse2(const char *text, char delimiter, char quote)
{
    struct masks masks = {0};
#pragma GCC unroll 4
    for (int at = 0; at < STRIDE; at += 16) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)(text + at));
        masks.delimiters |= equal_sse2(bytes, delimiter) << at;
        masks.quotes |= equal_sse2(bytes, quote) << at;
        masks.unprintable |= (uint64_t)_mm_movemask_epi8(_mm_cmpgt_epi8(_mm_set1_epi8(' '), bytes)) << at;
    }
    return masks;
}

static size_t split_sse2(struct row_shapes *shapes, const char *text, bool ranked, struct split_row *rows)
{
    return split_with(classify_sse2, shapes, text, ranked, rows);
}

AVX2 INLINE uint64_t bits_of(__m256i low, __m256i high)
{
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)(uint32_t)_mm256_movemask_epi8(high) << 32;
}

AVX2 INLINE uint64_t equal_avx2(__m256i low, __m256i high, char byte)
{
    return bits_of(_mm256_cmpeq_epi8(low, _mm256_set1_epi8(byte)),
                   _mm256_cmpeq_epi8(high, _mm256_set1_epi8(byte)));
}

AVX2 INLINE struct masks classify_avx2(const char *text, char delimiter, char quote)
{
    __m256i low = _mm256_loadu_si256((const __m256i *)text);
    __m256i high = _mm256_loadu_si256((const __m256i *)text + 1);
    __m256i blanks = _mm256_set1_epi8(' ');
    return (struct masks){equal_avx2(low, high, delimiter), equal_avx2(low, high, quote),
                          bits_of(_mm256_cmpgt_epi8(blanks, low), _mm256_cmpgt_epi8(blanks, high))};
}

AVX2 static size_t split_avx2(struct row_shapes *shapes, const char *text, bool ranked,
                              struct split_row *rows)
{
    return split_with(classify_avx2, shapes, text, ranked, rows);
}

/* AVX-512 is no faster here. */
static const struct splitter SPLITTERS[] = {
    {"AVX2", split_avx2}, {"SSE2", split_sse2}, {"portable", split_portable}};

static size_t first_supported(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") ? 0 : 1;
}

#else
#ifdef HAVE_NEON
/* NEON has no instruction for this: each byte keeps the bit of its place, and neighbours are added up. */
INLINE uint64_t bits_of(uint8x16_t a, uint8x16_t b, uint8x16_t c, uint8x16_t d)
{
    const uint8x16_t places = vreinterpretq_u8_u64(vdupq_n_u64(UINT64_C(0x8040201008040201)));
    uint8x16_t sums = vpaddq_u8(vpaddq_u8(vandq_u8(a, places), vandq_u8(b, places)),
                                vpaddq_u8(vandq_u8(c, places), vandq_u8(d, places)));
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
}

INLINE uint64_t equal_neon(int8x16x4_t bytes, char byte)
{
    int8x16_t wanted = vdupq_n_s8((int8_t)byte);
    return bits_of(vceqq_s8(bytes.val[0], wanted), vceqq_s8(bytes.val[1], wanted),
                   vceqq_s8(bytes.val[2], wanted), vceqq_s8(bytes.val[3], wanted));
}

INLINE struct masks classify_neon(const char *text, char delimiter, char quote)
{
    const int8_t *at = (const int8_t *)text;
    int8x16x4_t bytes = {{vld1q_s8(at), vld1q_s8(at + 16), vld1q_s8(at + 32), vld1q_s8(at + 48)}};
    int8x16_t blanks = vdupq_n_s8(' ');
    return (struct masks){equal_neon(bytes, delimiter), equal_neon(bytes, quote),
                          bits_of(vcltq_s8(bytes.val[0], blanks), vcltq_s8(bytes.val[1], blanks),
                                  vcltq_s8(bytes.val[2], blanks), vcltq_s8(bytes.val[3], blanks))};
}

static size_t split_neon(struct row_shapes *shapes, const char *text, bool ranked, struct split_row *rows)
{
    return split_with(classify_neon, shapes, text, ranked, rows);
}

static const struct splitter SPLITTERS[] = {{"NEON", split_neon}, {"portable", split_portable}};
#else
static const struct splitter SPLITTERS[] = {{"portable", split_portable}};
#endif

static size_t first_supported(void)
{
    return 0;
}
#endif

const struct splitter *splitter_available(size_t index)
{
    index += first_supported();
    return index < sizeof SPLITTERS / sizeof *SPLITTERS ? &SPLITTERS[index] : NULL;
}
