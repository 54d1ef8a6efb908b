/*
 * Finds regular rows and their shapes, 64 bytes at a time. A row is regular if it is printable ASCII, ends in
 * LF or CRLF, has the expected number of cells, and in CSV has quotes only around whole cells. The general
 * reader takes the rest.
 */
#ifndef UMSCOPE_PARSE_TEXT_SPLITTER_H
#define UMSCOPE_PARSE_TEXT_SPLITTER_H

#include "parse/text/rank.h"

struct row_shapes;

enum {
    SPLIT_ROWS = 64 /* at a call, so that their text is still in the first-level cache afterwards */
};

struct split_row {
    const char *line, *text; /* the second is past the prefix of its rank */
    const struct row_shape *shape;
    int rank; /* only where ranks were asked for */
};

struct splitter {
    const char *name;
    /*
     * Returns how many regular rows start at `text`, which must end as a block does. The entry after them has
     * the line that follows. The shapes must be prepared for SPLIT_ROWS more.
     */
    size_t (*split)(struct row_shapes *shapes, const char *text, bool ranked,
                    struct split_row rows[SPLIT_ROWS + 1]);
};

/* Those that this CPU can run, fastest first. NULL past the last, which is portable C. */
const struct splitter *splitter_available(size_t index);

#endif
