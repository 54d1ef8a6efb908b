#include "parse/text/blocks.h"

#include "parse/text/plain_number.h"

#include <errno.h>
#include <string.h>

static bool is_utf16(const char *head, size_t length)
{
    return length >= 2 && (memcmp(head, "\xff\xfe", 2) == 0 || memcmp(head, "\xfe\xff", 2) == 0);
}

const char *skip_printable(const char *at, const char *end)
{
    for (; end - at >= 8; at += 8) {
        uint64_t word = eight_characters(at);
        uint64_t unprintable = ((word - EACH_BYTE(' ')) | word) & EACH_BYTE(0x80);
        if (unprintable)
            return at + __builtin_ctzll(unprintable) / 8;
    }
    while (at < end && (signed char)*at >= ' ')
        at++;
    return at;
}

bool looks_like_text(const char *head, size_t length)
{
    /* Random bytes are a tenth controls; a program may print a few into its log. */
    size_t controls = 0;
    for (const char *at = head; (at = skip_printable(at, head + length)) < head + length; at++)
        controls += (unsigned char)*at < ' ' && *at != '\n' && !(*at && strchr("\t\r\b\f\033", *at));
    return controls <= length / 32 || is_utf16(head, length);
}

struct block_reader blocks_open(struct source *source, size_t size)
{
    size_t length = source->head_length;
    /* A study is thousands of small logs, and large buffers would churn the heap. */
    size = length < SOURCE_HEAD && length < size ? length + 1 : size;
    return (struct block_reader){.source = source, .size = size, .utf16 = is_utf16(source->head, length)};
}

/* Replaces the block's bytes from `start` on by their UTF-8, and keeps half a character for the next time. */
static bool convert(struct block_reader *blocks, struct line_block *block, size_t start, struct error *error)
{
    struct text *pending = &blocks->unconverted;
    text_add_bytes(pending, block->data + start, block->length - start);
    size_t left = pending->length;
    size_t room = 2 * left;
    block->data = memory_reserve(block->data, &block->capacity, start + room + BLOCK_PADDING, 1);
    char *in = pending->data;
    char *out = block->data + start;
    if (!blocks->converter)
        blocks->converter = iconv_open("UTF-8", "UTF-16");
    if (iconv(blocks->converter, &in, &left, &out, &room) == (size_t)-1 && errno != EINVAL)
        return error_set(error, "cannot read it as UTF-16 (%s); save it as UTF-8", strerror(errno));
    memmove(pending->data, in, left);
    pending->length = left;
    block->length = (size_t)(out - block->data);
    return true;
}

/* Returns the number of bytes read from the source, or -1. */
static ssize_t extend(struct block_reader *blocks, struct line_block *block, struct error *error)
{
    size_t start = block->length;
    block->data = memory_reserve(block->data, &block->capacity, start + blocks->size + BLOCK_PADDING, 1);
    ssize_t got = source_read(blocks->source, block->data + start, blocks->size, error);
    block->length += got > 0 ? (size_t)got : 0;
    return got > 0 && blocks->utf16 && !convert(blocks, block, start, error) ? -1 : got;
}

/* The length up to the last line end at or after `from`, or 0. A final CR may be half of a CRLF. */
static size_t whole_lines(const struct line_block *block, size_t from)
{
    const char *end = memrchr(block->data + from, '\n', block->length - from);
    if (!end && block->length > from)
        end = memrchr(block->data + from, '\r', block->length - from - 1);
    return end ? (size_t)(end + 1 - block->data) : 0;
}

bool blocks_next(struct block_reader *blocks, struct line_block *block, struct error *error)
{
    block->length = blocks->rest.length;
    block->data =
        memory_reserve(block->data, &block->capacity, block->length + blocks->size + BLOCK_PADDING, 1);
    if (block->length)
        memcpy(block->data, blocks->rest.data, block->length);
    size_t whole = 0;
    while (!whole) {
        size_t searched = block->length ? block->length - 1 : 0;
        ssize_t got = extend(blocks, block, error);
        if (got < 0)
            return false;
        whole = got ? whole_lines(block, searched) : 0;
        if (!whole && (!got || block->length > LINE_LIMIT + 1)) {
            whole = block->length;
            break;
        }
    }
    blocks->rest.length = 0;
    text_add_bytes(&blocks->rest, block->data + whole, block->length - whole);
    block->length = whole;
    memset(block->data + whole, 0, BLOCK_PADDING);
    return true;
}

void blocks_close(struct block_reader *blocks)
{
    if (blocks->converter)
        iconv_close(blocks->converter);
    text_free(&blocks->unconverted);
    text_free(&blocks->rest);
}
