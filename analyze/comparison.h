/* One baseline against one candidate: the slowdown, where it went, and the reasons to doubt it. */
#ifndef UMSCOPE_ANALYZE_COMPARISON_H
#define UMSCOPE_ANALYZE_COMPARISON_H

#include "analyze/sample.h"

/* Ratios this near to 1 are no difference. */
#define NO_DIFFERENCE 0.02

enum basis {
    BASIS_NONE,    /* the runs' times cannot be compared, though a metric may be: see `obstacle` */
    BASIS_TRACE,   /* active time */
    BASIS_SUMMARY, /* an estimate from totals, on both sides */
    BASIS_RANGE,   /* the wall time of a named range */
};

/* What `low` and `high` are. */
enum spread {
    SPREAD_NONE,      /* NaN */
    SPREAD_GAP_CAPS,  /* the ratios under gap caps of 0, 100 µs and 1 ms */
    SPREAD_ESTIMATE,  /* all that the two estimates' bounds allow, widened by the interval over any repeats */
    SPREAD_BOOTSTRAP, /* a 95% interval over the repeats */
};

enum reading {
    READING_NONE,
    READING_SLOWER, /* or more, of a metric that is no time */
    READING_FASTER,
    READING_NO_DIFFERENCE, /* wholly within 2% of 1 */
    READING_UNCLEAR,       /* otherwise spanning 1, or an estimate's bound is within noise of it */
};

/* What the slower side of a large change spent its time on. */
enum mechanism {
    MECHANISM_NONE,
    MECHANISM_FEWER_GPUS,
    MECHANISM_EVICTION,
    MECHANISM_THRASHING,
    MECHANISM_REMOTE_ACCESS,
    MECHANISM_GPU_FAULTS,
    MECHANISM_MIGRATION,
    MECHANISM_STALLED_KERNELS, /* longer kernels and far more migrations, where faults are not recorded */
    MECHANISM_KERNELS,
    MECHANISM_COPIES,
    MECHANISM_CPU_FAULTS,
    MECHANISM_IDLE,
    MECHANISM_INFERRED_IDLE,
    MECHANISM_COUNT
};

struct side {
    char *variant; /* "explicit"; the run's title if file names do not tell the sides apart */
    /* The one to draw: the median repeat, and its slowest rank. Never NULL. */
    const struct run *run;
    const struct analysis *analysis; /* of that run */
    const struct run_row **runs;     /* all of them, in order of repeat and rank */
    size_t run_count;
    size_t repeat_count;
    const struct run_row **ranks; /* those of the median repeat: `rank_count` entries within `runs` */
    size_t rank_count;            /* in the median repeat; 1 for a lone process */
    struct sample times;          /* of the repeats, in whole ns; none under BASIS_NONE */
    struct sample sample;         /* what is compared: the metric, or else the same as `times` */

    /* Of `run`; with an even number of repeats, the mean of the middle two. Zero under BASIS_NONE. */
    struct active_time time;
    size_t gpus;                       /* that ran kernels; 0 if the profile cannot tell */
    bool gpus_inferred, may_be_serial; /* see struct time_estimate */
    int64_t warm_up_ns;                /* see struct timing; UNKNOWN for an estimate */
    bool part_recorded[PART_COUNT];    /* false: write "not recorded", not 0 */

    /* These are summed over the ranks of the median repeat, and may be UNKNOWN. */
    int64_t measures[MEASURES_IN_TOTALS]; /* as in MEASURES */
    int64_t kernel_ns;                    /* durations summed, stalls and overlaps included */
    int64_t bytes[ROUTE_COUNT];           /* copied and migrated together; ROUTE_OTHER is GPU to GPU */
};

enum obstacle {
    OBSTACLE_NONE,
    OBSTACLE_UNLIKE_WINDOWS, /* the run and the first baseline run are limited to different ranges */
    OBSTACLE_EMPTY_WINDOW,
    OBSTACLE_ONLY_COUNTERS,
    OBSTACLE_KERNELS_UNTIMED,
    OBSTACLE_ONLY_CALLS,
    OBSTACLE_KERNELS_NOT_RECORDED,
    OBSTACLE_NO_KERNEL,
    OBSTACLE_CAP_NOT_SAVED,
    OBSTACLE_METRIC_NOT_RECORDED,
};

enum {
    ENOUGH_REPEATS = 5
};

/* Gravest first. */
enum warning_kind {
    WARNING_SAME_FILE,
    WARNING_DIFFERENT_PARTS,
    WARNING_DIFFERENT_GPUS,
    WARNING_DIFFERENT_GPU_COUNTS,
    WARNING_DIFFERENT_RANK_COUNTS,
    WARNING_DIFFERENT_KERNELS,
    WARNING_DIFFERENT_LAUNCH_COUNTS,
    WARNING_DIFFERENT_ARGUMENTS,
    WARNING_WORK_GROWS,
    WARNING_READS_BACK_LESS,
    WARNING_UNLIKE_REPEATS, /* this and those above: the two may not have done the same work */
    WARNING_INCOMPLETE,
    WARNING_SYNTHETIC,
    WARNING_EXCEEDS_LINK,
    WARNING_MIGRATIONS_NOT_RECORDED,
    WARNING_COPIES_NOT_RECORDED,
    WARNING_MEMSETS_NOT_RECORDED,
    WARNING_COARSE_STARTS,
    WARNING_KERNELS_REPLAYED,
    WARNING_WARM_UP,
    WARNING_DEPENDS_ON_GAPS,
    WARNING_FEW_REPEATS,
    WARNING_GPUS_MAY_BE_SERIAL,
    WARNING_FAULTS_NOT_RECORDED,
    WARNING_ESTIMATE,
    WARNING_TRACE_REDUCED,
    WARNING_COPY_SIZES_NOT_RECORDED,
    WARNING_KIND_COUNT
};

struct kernel_change;

struct warning {
    enum warning_kind kind;
    bool of_candidate; /* for one that is about a single side */
    bool unlike_work;
    const struct run *run;              /* the one that is incomplete, or unlike its side's other repeats */
    const struct kernel_change *kernel; /* the first that differs */
    int64_t count;                      /* of the kernels that only this side ran */
    enum event_kind transfers;          /* those that exceed the link */
};

struct gpu_change {
    unsigned candidate_processor;
    int64_t baseline_ns, candidate_ns; /* active time on that GPU alone */
};

/* A kernel that only one side ran has no launches and no time on the other. */
struct kernel_change {
    char *name;                                    /* raw */
    int64_t baseline_launches, candidate_launches; /* may be UNKNOWN */
    int64_t baseline_ns, candidate_ns;
};

/* A hardware counter's mean per launch, over all of a side's runs. Strings are raw, and lent by the runs. */
struct counter_change {
    const char *baseline_kernel, *candidate_kernel, *name, *unit;
    uint32_t kernel;            /* the same for the counters of one kernel */
    double baseline, candidate; /* NaN where the profiler gave no value */
    double ratio;               /* NaN also for levels, and from a baseline of zero */
    bool rescaled;              /* the candidate was printed in another unit: see counter_convert() */
    double baseline_launches, candidate_launches;
};

/* What told a run's partner from the other runs of its file. */
enum match_clue {
    MATCHED_BY_ARGUMENTS = 1 << 0,
    MATCHED_BY_LAUNCHES = 1 << 1,
    MATCHED_BY_ORDER = 1 << 2,
    /* Runs with the same command and launch count were taken as repeats: */
    REPEATS_IN_ONE_FILE = 1 << 3,
    REPEATS_OF_SAME_FACTORS = 1 << 4,
};

struct comparison {
    char *group;    /* or NULL */
    char *name;     /* of the program */
    char *program;  /* those two together */
    char *title;    /* distinct within a study: the name, with the group and variant where they are needed */
    unsigned clues; /* by which its runs were picked; 0 if there was no choice */
    struct side baseline, candidate;
    const struct run_row *baseline_row, *candidate_row; /* the first of each side, for its factors */
    bool synthetic;                                     /* any run of either side */

    struct metric metric; /* active time, unless `by_metric` */
    bool by_metric;
    enum basis basis;
    enum obstacle obstacle;            /* why there is no result; the basis is then BASIS_NONE */
    const struct analysis *obstructed; /* the run that it lies in */
    int64_t gap_cap;                   /* under BASIS_TRACE */
    double slowdown;                   /* the ratio of the samples; NaN with an obstacle, or from 0 */
    enum spread spread;
    double low, high;
    double cap_low, cap_high; /* under BASIS_TRACE, SPREAD_GAP_CAPS even where there are repeats; or NaN */
    enum reading reading;
    bool within_noise; /* slower or faster, but with one run a side, and by less than runs usually differ */
    enum mechanism mechanism;
    int64_t delta[PART_COUNT]; /* candidate less baseline; they add up to the difference of the totals */

    struct warning *warnings; /* gravest first */
    size_t warning_count;
    struct gpu_change *gpus; /* only if both sides are traces on several GPUs */
    size_t gpu_count;
    struct kernel_change *kernels; /* largest change first */
    size_t kernel_count;
    struct counter_change *counters; /* by kernel, then largest change first; also under BASIS_NONE */
    size_t counter_count;
    size_t lone_counters; /* that only one side has */
    /* Each rank against the rank of the same number: least, median and greatest ratio. Otherwise NaN. */
    double rank_ratios[3];
};

struct comparison_options {
    int64_t gap_cap;
    const struct metric *metric; /* or NULL for time */
    /* The factors in which the sides differ by design, and their table: what those account for is no doubt.
     */
    uint32_t intended_factors;
    const struct run_table *table;
};

/* The rows must outlive the result. The caller sets its names and those of its sides. */
struct comparison comparison_make(const struct row_set *baseline, const struct row_set *candidate,
                                  const struct comparison_options *options);
void comparison_free(struct comparison *comparison);

/* 1 if the candidate is slower beyond bounds and noise, -1 if faster, otherwise 0. */
int comparison_direction(const struct comparison *comparison);
/* Whether a warning says that the two sides may not have done the same work. */
bool comparison_is_doubtful(const struct comparison *comparison);
/* "trace", "summary", "range"; NULL for none. */
const char *basis_id(enum basis basis);
/* "remote_access"; NULL for none. */
const char *mechanism_id(enum mechanism mechanism);
/* As JSON spells it: "different_gpus". */
const char *warning_id(enum warning_kind kind);
/* Whether the times cannot be compared, but both sides record transfers, which can. */
bool comparison_has_only_transfers(const struct comparison *comparison);
/* Summed over the ranks of the median repeat. A copy counts as the kind that it really was. */
struct tally side_tally(const struct side *side, unsigned kinds);
/* An end of the bounds of an estimated time: 0 for the low one, 1 for the high. */
static inline int64_t side_bound_ns(const struct side *side, int end)
{
    return (int64_t)(end ? side->times.bounds.high : side->times.bounds.low);
}
/* Whether summed kernel time grew so much with so many times the GPUs that it is no strong scaling. */
bool side_work_grows(const struct side *side, const struct side *other, double more_gpus);

/* The function's own name: "saxpy" from "void ns::saxpy<float>(int, float*)". */
NEVER_NULL char *kernel_bare_name(const char *name);
/* What follows the program's name in the run's command; NULL if no command is recorded. */
const char *run_arguments(const struct run *run);

#endif
