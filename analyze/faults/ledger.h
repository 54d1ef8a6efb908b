/* The fault ledger: what each CPU fault moved, and why each byte crossed. docs/faults.md defines it. */
#ifndef UMSCOPE_ANALYZE_FAULTS_LEDGER_H
#define UMSCOPE_ANALYZE_FAULTS_LEDGER_H

#include "analyze/faults/eviction.h"
#include "analyze/faults/match.h"

enum verdict {
    VERDICT_EXACT,
    VERDICT_EXPLAINED,
    VERDICT_MISMATCH,
    VERDICT_NOT_CHECKABLE,
};

/* Why the verdict is what it is. */
enum ledger_reason {
    REASON_EXACT,

    REASON_MATCHED,
    REASON_NOTHING_MOVED,
    REASON_SWEEP,       /* the totals are those of a sweep under the tree rule */
    REASON_TWO_RECORDS, /* per fault */
    REASON_USER_PREFETCH,

    REASON_RULE_CONTRADICTED,
    REASON_FAULTS_MISSING, /* for bytes recorded as fault-driven */

    REASON_FAULTS_NOT_RECORDED,
    REASON_BYTES_NOT_RECORDED,
    REASON_CAUSES_NOT_RECORDED,
    REASON_GPU_FAULTS,    /* may have driven the bytes that no CPU fault did */
    REASON_WITHIN_BOUNDS, /* the totals are consistent with the tree rule */
    REASON_EVICTION,      /* the totals show it, but not how much */
    REASON_NO_RULE_FITS,
    REASON_RECORDS_LOST,
    REASON_WINDOW,
    REASON_ROUNDED,
};

enum ledger_basis {
    BASIS_RECORDS, /* faults were matched to migrations one by one */
    BASIS_TOTALS,
    BASIS_NUMBERS, /* given without a profile */
};

enum fault_rule {
    RULE_NONE,
    RULE_PAGE, /* a fault moves its page */
    RULE_TREE, /* a fault moves its page and what the driver's prefetcher adds */
};

/* Starts as {0}, which leaves everything to the profile. A page size must be page_size_is_valid(). */
struct ledger_options {
    int64_t array_size;
    int64_t page_size;
    enum fault_rule rule;
};

/* The bytes that went one way. */
struct ledger_side {
    int64_t bytes;
    /* These add up to it. CAUSE_UNKNOWN has the remainder, with whatever belongs to an UNKNOWN entry. */
    int64_t by_cause[CAUSE_COUNT];
    bool inferred; /* from totals, or from the records around one; the CPU's matches do not count as that */
};

/* No rule predicts their number, so they are counted and timed. */
struct gpu_faults {
    int64_t groups, faults;
    int64_t pages; /* distinct among the groups' addresses; a group of many faults names only one */
    /* While a GPU had a group open, summed over the GPUs; and the part of that with a migration under way. */
    int64_t ns, copying_ns;
    bool inferred; /* from totals: every migration to a GPU is taken to lie within a fault */
};

/* Any number may be UNKNOWN. The verdict is about the CPU's side. */
struct ledger {
    enum verdict verdict;
    enum ledger_reason reason;
    enum ledger_basis basis;
    enum fault_rule rule; /* the one that `faults_as_predicted` is about */
    bool rule_in_force;   /* otherwise it is only the better fit, and departing from it is no mismatch */
    struct page_size page;
    int64_t array_size;

    int64_t cpu_faults;
    int64_t product_bytes; /* CPU faults × page size */
    int64_t dtoh_records;
    int64_t clock_offset; /* see fault_matches */

    /* These add up to cpu_faults, unless the first two are unknown. */
    int64_t faults_moving_data, faults_moving_nothing, faults_untimed;
    int64_t moving_data_bounds[2];
    /* Of those moving data. */
    int64_t faults_as_predicted, faults_on_thrashing_pages;

    struct ledger_side to_cpu, to_gpu;
    bool causes_recorded;

    struct gpu_faults gpu;
    int64_t batches, batches_as_predicted; /* of records that served GPU faults in one block */
};

/* The other parts of the run's analysis. The matches are at the ledger's page size, with their services. */
struct ledger_evidence {
    const struct platform *platform;
    const uint8_t *causes; /* from causes_infer() */
    const struct eviction *eviction;
    const struct fault_matches *matches;
};

struct ledger ledger_of_run(const struct run *run, const struct ledger_options *options,
                            const struct ledger_evidence *evidence);
/* `dtoh_bytes` may be UNKNOWN. The page rule is in force unless the options name the other. */
struct ledger ledger_of_numbers(int64_t cpu_faults, int64_t dtoh_bytes, const struct ledger_options *options);

/* As outputs spell them: "not-checkable", "faults_not_recorded", "totals", "tree". RULE_NONE gives NULL. */
const char *verdict_id(enum verdict verdict);
const char *ledger_reason_id(enum ledger_reason reason);
const char *ledger_basis_id(enum ledger_basis basis);
const char *fault_rule_id(enum fault_rule rule);

#endif
