/* Why a gate cannot decide, and what to do about it, in words. */
#ifndef UMSCOPE_REPORT_GATE_DOUBTS_H
#define UMSCOPE_REPORT_GATE_DOUBTS_H

#include "analyze/gate.h"

struct worded_doubts {
    struct {
        const char *id;
        char *message;
    } items[2 * WARNING_KIND_COUNT + BUDGET_COUNT];
    size_t count;
};

/* The gate's doubts, then the lines that could not be judged. */
struct worded_doubts doubts_word(const struct gate *gate);
void doubts_free(struct worded_doubts *doubts);

#endif
