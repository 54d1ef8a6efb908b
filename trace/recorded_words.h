/* The words with which a recording says what it traced. See docs/formats.md. */
#ifndef UMSCOPE_TRACE_RECORDED_WORDS_H
#define UMSCOPE_TRACE_RECORDED_WORDS_H

struct recorded_word {
    const char *word;
    unsigned kinds, details;
};

enum {
    RECORDED_WORD_COUNT = 11
};
extern const struct recorded_word RECORDED_WORDS[RECORDED_WORD_COUNT];

#endif
