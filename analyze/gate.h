/* The regression gate: a pair held to budgets. Missing data never passes. */
#ifndef UMSCOPE_ANALYZE_GATE_H
#define UMSCOPE_ANALYZE_GATE_H

#include "analyze/study.h"
#include "trace/error.h"

/* Budgets are numbered as measures are, with the slowdown after them. */
enum {
    BUDGET_SLOWDOWN = MEASURE_COUNT,
    BUDGET_COUNT
};

enum budget_kind {
    BUDGET_OFF,
    BUDGET_ABSOLUTE, /* `amount` */
    BUDGET_INCREASE, /* the baseline plus `amount` */
    BUDGET_RELATIVE, /* the baseline times `ratio` */
};

struct budget {
    enum budget_kind kind;
    int64_t amount;
    double ratio;
    bool if_recorded; /* a default that many formats cannot meet: it lapses if the baseline lacks it */
};

/* {0} holds nothing. */
struct budgets {
    struct budget items[BUDGET_COUNT];
};

/* Bytes and CPU faults, which repeat from run to run. Time and GPU faults do not. */
struct budgets budgets_default(void);
const char *budget_key(size_t number);
/* BUDGET_COUNT if there is none of that key. */
size_t budget_find(const char *key);
/* "+5%", "1.2x", "+1MiB", "0", "20ms" or "off". */
bool budget_parse(struct budget *budget, size_t number, const char *text, struct error *error);
/* The most that the candidate may have; UNKNOWN if that depends on an unknown baseline. */
int64_t budget_limit(const struct budget *budget, int64_t baseline);
/* "+5%", "+1 MiB", "0". */
struct formatted budget_format(const struct budget *budget, size_t number);

/* What changed in a pair's migrations, in terms that hold from run to run. Addresses do not. */
enum change_topic {
    CHANGE_CAUSE,
    CHANGE_CLASS,
    CHANGE_KERNEL,
    CHANGE_ARRAY,
    CHANGE_TOPIC_COUNT
};

struct change {
    char *name;       /* a cause's id, a class's key, a kernel's bare name ("" for none) or an array's */
    enum route route; /* ROUTE_COUNT for a class, which covers all */
    int64_t baseline, candidate; /* bytes; they differ */
};

struct changes {
    bool recorded;        /* by both sides */
    struct change *items; /* largest rise first */
    size_t count;
};

/* Over the ranks of each side's median repeat. */
struct changes changes_find(const struct comparison *pair, enum change_topic topic);
/* Without causes, evictions count as repeats: not if only one side records causes. */
bool classes_mean_the_same(const struct comparison *pair);
void changes_free(struct changes *changes);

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

#define NOTABLE_SLOWDOWN 1.2

struct gate {
    const struct comparison *pair;
    /*
     * Inconclusive if the runs cannot be trusted to be alike, whatever the lines say. Otherwise one line over
     * is a regression, even if another is missing.
     */
    enum gate_verdict verdict;
    struct gate_line lines[BUDGET_COUNT];
    size_t line_count;
    /* Reasons not to trust any of the lines, with the pair's warnings that gate_heeds(). */
    const struct run *without_kernels, *without_unified_memory; /* a candidate that lacks them; or NULL */
    bool unlike_windows;
    bool ungated_slowdown;    /* nothing is over budget, but time has none and is past NOTABLE_SLOWDOWN */
    int64_t outside_bytes[2]; /* of the baseline and the candidate: see MEASURE_OUTSIDE_BYTES */
    size_t standings[STANDING_COUNT]; /* how many lines have each */
    struct changes changes[CHANGE_TOPIC_COUNT];
};

/* Whether the line holds the times that `compare` gives. */
static inline bool gate_line_is_timed(const struct gate_line *line)
{
    return line->number == BUDGET_SLOWDOWN || line->number == MEASURE_ACTIVE_NS;
}

/* Whether it is about lost data or unlike machines. */
bool gate_heeds(const struct warning *warning);
/* The pair's runs need their digests with traffic, where they are traces. */
struct gate gate_apply(const struct comparison *pair, const struct budgets *budgets);
void gate_free(struct gate *gate);

/* All the pairs of a study. */
struct check {
    const struct study *study;
    struct gate *gates; /* one for each pair */
    size_t count;
    enum gate_verdict verdict;
    bool has_leftovers; /* a file or run that could not be checked might have held the regression */
};

struct check check_study(const struct study *study, const struct budgets *budgets);
void check_free(struct check *check);

/* "pass", "inconclusive", "regression"; and "within", "over", "missing", "not_gated", "undecided". */
const char *gate_verdict_id(enum gate_verdict verdict);
const char *standing_id(enum standing standing);

#endif
