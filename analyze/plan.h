/*
 * The findings merged into the fewest changes, in program order, with the time that the run should then take.
 * Only prefetches and explicit copies are timed: what a hint does depends on accesses that no trace shows.
 */
#ifndef UMSCOPE_ANALYZE_PLAN_H
#define UMSCOPE_ANALYZE_PLAN_H

#include "analyze/findings.h"

/* CUDA 13 names a processor by cudaMemLocation, where earlier versions take an int. */
enum {
    CUDA_12 = 12,
    CUDA_13 = 13
};

enum plan_verdict {
    PLAN_NO_CHANGE,
    PLAN_LITTLE_GAIN, /* at best, less than one run differs from the next */
    PLAN_FASTER,      /* even at worst */
    PLAN_UNTIMED,     /* only a measurement can tell, though there may be bounds */
};

enum step_position {
    AT_ALLOCATION,
    AFTER_FILLING,
    BEFORE_WORK,
    AFTER_WORK,
    THROUGHOUT, /* a change to the program's logic */
};

struct step_place {
    enum step_position position;
    bool repeats;             /* at each launch or hand-over, and not once */
    bool on_each_gpu;         /* the kernel's first launch on the array's GPU, which is not the only one */
    int64_t time;             /* of the first record that the step removes */
    enum event_kind work;     /* a kernel, or the copy or memset that faulted */
    uint32_t kernel;          /* NAME_NONE if it is not known */
    int64_t launch, launches; /* its number from 1, and how many that kernel had; 0 if not known */
    struct code_place code;   /* of the first launch, the CPU's access or the allocation */
};

/* One line to add, or one change to make. */
struct plan_step {
    struct hint hint;
    enum finding_kind finding;
    const struct array *array; /* NULL without addresses, and for a step about the whole program */
    int64_t offset, size;      /* within the array; UNKNOWN where only the program knows which part */
    int64_t bytes;             /* the traffic that it is meant to remove or speed up; may be UNKNOWN */
    bool timed;                /* the plan's figures take it into account */
    struct step_place place;
};

struct change_plan {
    enum plan_verdict verdict;
    struct plan_step *steps;
    size_t count, capacity;
    int cuda_major;       /* the version to write calls for */
    bool several_streams; /* so that a call needs the kernel's own */

    /* With the timed steps applied. Each may be UNKNOWN; bounds, low then high, leave out noise between runs.
     */
    int64_t kernel_ns, kernel_bounds_ns[2];
    int64_t active_ns, active_bounds_ns[2];
    int64_t saving_ns, saving_bounds_ns[2];
    int64_t bytes; /* migrated, and copied in place of that */
};

/* The result borrows from the attribution's arrays. It needs the run's events, if it had any. */
struct change_plan plan_make(const struct attribution *attribution, const struct findings *findings);
void plan_free(struct change_plan *plan);
bool plan_needs_demand_paging(const struct change_plan *plan);

/* "no_change", "little_gain", "faster" or "untimed". */
const char *plan_verdict_id(enum plan_verdict verdict);

#endif
