/* A source as blocks of whole lines in UTF-8. A byte-order mark may say that it was saved as UTF-16. */
#ifndef UMSCOPE_PARSE_TEXT_BLOCKS_H
#define UMSCOPE_PARSE_TEXT_BLOCKS_H

#include "parse/bytes/source.h"
#include "trace/text.h"

#include <iconv.h>

enum {
    LINE_LIMIT = 1 << 20,
    BLOCK_PADDING = 192 /* NULs after a block's end, so that vector loads may run past it */
};

/* Starts as {0}; free `data`. Only the last block, or one with a line over the limit, ends inside a line. */
struct line_block {
    char *data;
    size_t length, capacity;
};

struct block_reader {
    struct source *source;
    size_t size; /* of a block, roughly */
    bool utf16;
    iconv_t converter; /* or NULL */
    struct text unconverted;
    struct text rest; /* the unfinished line after the previous block */
};

/* The first control character or byte beyond ASCII, or else `end`. */
const char *skip_printable(const char *at, const char *end);
/* Whether the start of a file is text rather than binary data. */
bool looks_like_text(const char *head, size_t length);

struct block_reader blocks_open(struct source *source, size_t size);
/* The block is empty at the end. */
bool blocks_next(struct block_reader *blocks, struct line_block *block, struct error *error);
void blocks_close(struct block_reader *blocks);

#endif
