#include "parse/text/blocks.h"

#include <string.h>

static enum encoding encoding_of(const char *head, size_t length)
{
    if (length >= 2 && memcmp(head, "\xff\xfe", 2) == 0)
        return ENCODING_UTF16_LITTLE;
    if (length >= 2 && memcmp(head, "\xfe\xff", 2) == 0)
        return ENCODING_UTF16_BIG;
    /* Without a mark, ASCII text in UTF-16 shows as a NUL in every other byte. */
    size_t little = 0;
    size_t big = 0;
    for (size_t at = 0; at + 1 < length; at += 2) {
        little += head[at] && !head[at + 1];
        big += !head[at] && head[at + 1];
    }
    size_t most = length / 2 - length / 20;
    if (length < 8 || (little < most && big < most))
        return ENCODING_BYTES;
    return little > big ? ENCODING_UTF16_LITTLE : ENCODING_UTF16_BIG;
}

bool looks_like_text(const char *head, size_t length)
{
    /* Random bytes are a tenth controls; a program may print a few into its log. */
    size_t controls = 0;
    for (size_t at = 0; at < length; at++)
        controls += (unsigned char)head[at] < ' ' && !(head[at] && strchr("\t\n\r\b\f\033", head[at]));
    return controls <= length / 32 || encoding_of(head, length) != ENCODING_BYTES;
}

struct block_reader blocks_open(struct source *source, size_t size)
{
    size_t length;
    const char *head = source_head(source, &length);
    return (struct block_reader){
        .source = source, .size = size + size % 2, .encoding = encoding_of(head, length)};
}

static char *put_utf8(char *out, unsigned code)
{
    static const unsigned LEADS[] = {0, 0xc0, 0xe0, 0xf0};
    int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *out++ = (char)(LEADS[following] | code >> (6 * following));
    while (following--)
        *out++ = (char)(0x80 | (code >> (6 * following) & 0x3f));
    return out;
}

static size_t decode_utf16(struct block_reader *blocks, const unsigned char *in, size_t length, char *out)
{
    const char *start = out;
    bool big = blocks->encoding == ENCODING_UTF16_BIG;
    for (size_t at = 0; at + 1 < length; at += 2) {
        unsigned unit = (unsigned)in[at + !big] << 8 | in[at + big];
        unsigned high = blocks->high_surrogate;
        blocks->high_surrogate = (unit & 0xfc00) == 0xd800 ? unit : 0;
        if ((unit & 0xfc00) == 0xdc00)
            out = put_utf8(out, high ? 0x10000 + ((high & 0x3ff) << 10) + (unit & 0x3ff) : 0xfffd);
        else if (!blocks->high_surrogate)
            out = put_utf8(out, unit);
    }
    return (size_t)(out - start);
}

/* Returns the number of bytes read from the source, or -1. */
static ssize_t extend(struct block_reader *blocks, struct line_block *block, struct error *error)
{
    /* UTF-16 is read in behind the room that its UTF-8 may take. */
    size_t room = blocks->encoding == ENCODING_BYTES ? 0 : 2 * blocks->size;
    block->data =
        memory_reserve(block->data, &block->capacity, block->length + room + blocks->size + BLOCK_PADDING, 1);
    char *end = block->data + block->length;
    ssize_t got = source_read(blocks->source, end + room, blocks->size, error);
    if (got > 0)
        block->length +=
            room ? decode_utf16(blocks, (unsigned char *)end + room, (size_t)got, end) : (size_t)got;
    return got;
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
    text_free(&blocks->rest);
}
