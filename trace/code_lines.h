/* The `frame:`, `call:` and `recorded:` lines of a recording, which docs/formats.md describes. */
#ifndef UMSCOPE_TRACE_CODE_LINES_H
#define UMSCOPE_TRACE_CODE_LINES_H

#include "trace/run.h"
#include "trace/text.h"

/* Takes one KEY: VALUE line. False if the key is neither of those. */
bool code_line_read(struct run *run, const char *key, size_t key_length, const char *value, size_t length);
/* Adds whole lines, with `shift` added to every time. */
void code_lines_write(const struct run *run, int64_t shift, struct text *lines);

/* The words with which a recording says what it traced. */
struct recorded_word {
    const char *word;
    unsigned kinds, details;
};

enum {
    RECORDED_WORD_COUNT = 11
};
extern const struct recorded_word RECORDED_WORDS[RECORDED_WORD_COUNT];

#endif
