/* The regression gate: a pair held to budgets. Missing data never passes. */
#ifndef UMSCOPE_ANALYZE_GATE_H
#define UMSCOPE_ANALYZE_GATE_H

#include "analyze/gate/budgets.h"
#include "analyze/gate/changes.h"

/* The greater decides. */
enum gate_verdict {
    GATE_PASS,
    GATE_INCONCLUSIVE,
    GATE_REGRESSION
};

enum standing {
    STANDING_WITHIN,
    STANDING_OVER,
    STANDING_MISSING,
    STANDING_LAPSED,    /* see `if_recorded` */
    STANDING_UNDECIDED, /* the bounds of estimated times allow either, or one repeat is far over */
    STANDING_COUNT
};

/* For the slowdown, the three values are times. Any may be UNKNOWN. */
struct gate_line {
    size_t number;
    struct budget budget;
    int64_t baseline, candidate, limit;
    enum standing standing;
    int64_t greatest[2]; /* among the baseline's repeats and the candidate's; UNKNOWN if it is timed */
};

enum doubt_kind {
    DOUBT_WARNING, /* one of the pair's, about lost data or unlike machines */
    DOUBT_NO_KERNELS,
    DOUBT_UM_NOT_TRACED,
    DOUBT_DIFFERENT_WINDOWS
};

/* A reason not to trust any of the lines. */
struct doubt {
    enum doubt_kind kind;
    const struct warning *warning;
    const struct run *run; /* the candidate that lacks something */
};

enum {
    MOST_DOUBTS = 8
};

struct gate {
    const struct comparison *pair;
    /*
     * Inconclusive if the runs cannot be trusted to be alike, whatever the lines say. Otherwise one line over
     * is a regression, even if another is missing.
     */
    enum gate_verdict verdict;
    struct gate_line lines[BUDGET_COUNT];
    size_t line_count;
    struct doubt doubts[MOST_DOUBTS];
    size_t doubt_count;
    int64_t outside_bytes[2];         /* of the baseline and the candidate: see MEASURE_OUTSIDE_BYTES */
    size_t standings[STANDING_COUNT]; /* how many lines have each */
    struct changes changes[CHANGE_TOPIC_COUNT];
};

/* Whether the line holds the times that `compare` gives. */
static inline bool gate_line_is_timed(const struct gate_line *line)
{
    return line->number == BUDGET_SLOWDOWN || line->number == MEASURE_ACTIVE_NS;
}

/* The pair's runs need their digests with traffic, where they are traces. */
struct gate gate_apply(const struct comparison *pair, const struct budgets *budgets);
void gate_free(struct gate *gate);

/* "pass", "inconclusive", "regression"; and "within", "over", "missing", "not_gated", "undecided". */
const char *gate_verdict_id(enum gate_verdict verdict);
const char *standing_id(enum standing standing);

#endif
