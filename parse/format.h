/* What a format supplies to the table in parse/read.c. */
#ifndef UMSCOPE_PARSE_FORMAT_H
#define UMSCOPE_PARSE_FORMAT_H

#include "parse/bytes/source.h"
#include "parse/read.h"

struct format {
    /* Whether the data is of this format, sound or not, going by source_head(). False tries the next one. */
    bool (*sniff)(const char *head, size_t length);
    /* Adds at least one run and ends each, or says what is damaged or missing. No other format is tried. */
    bool (*load)(struct source *source, const struct read_options *options, struct sink *sink,
                 struct error *error);
};

#endif
