/* How far each measure may go in a candidate. */
#ifndef UMSCOPE_ANALYZE_GATE_BUDGETS_H
#define UMSCOPE_ANALYZE_GATE_BUDGETS_H

#include "analyze/measures.h"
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
    bool if_recorded; /* a default that many formats cannot meet: it lapses if the baseline lacks the measure
                       */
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

#endif
