/*
 * What a profile says of the program's own code: where it allocated, launched and faulted, what it called its
 * memory, and the arguments of its hints. Strings are ids in the run's names. No window applies.
 */
#ifndef UMSCOPE_TRACE_CODE_H
#define UMSCOPE_TRACE_CODE_H

#include "trace/window.h"

struct run;

/* Past these, a run gets a note and the rest go unnamed; its totals stand. */
enum {
    CODE_ACTION_LIMIT = 200000,
    CODE_FRAME_LIMIT = 200000,
    CODE_CHAIN_DEPTH = 64
};

/* Zero in a field means that it is not known. */
struct code_place {
    uint32_t function, file, line;
    uint32_t module;  /* the executable or library */
    uint32_t build;   /* its build id */
    uint64_t address; /* of an instruction, or within a call */
    bool relative;    /* the address is as the module's file has it, rather than as it was loaded */
};

struct code_chain {
    size_t first, depth;     /* in `frames`, innermost first */
    struct code_place place; /* the frame that a user would edit; all zero if none can be told */
    uint32_t variable;       /* what that line calls the memory that it allocates */
};

enum action_kind {
    ACTION_ALLOCATE,
    ACTION_NAME,     /* NVTX named these addresses: an allocation, or a part of a pool */
    ACTION_LAUNCH,   /* the first of the kernel `name` */
    ACTION_FAULT,    /* untimed: `address` is an instruction, as in a CPU fault's `pc` */
    ACTION_PREFETCH, /* to `location` */
    ACTION_ADVISE,
    ACTION_DISCARD,
    ACTION_KIND_COUNT
};

/* CUDA's numbers. */
enum memory_advice {
    MEMORY_ADVICE_NONE,
    SET_READ_MOSTLY,
    UNSET_READ_MOSTLY,
    SET_PREFERRED_LOCATION,
    UNSET_PREFERRED_LOCATION,
    SET_ACCESSED_BY,
    UNSET_ACCESSED_BY,
    MEMORY_ADVICE_COUNT
};

/* A location is CUDA's number for a GPU, or one of these. */
enum {
    LOCATION_CPU = -1,
    LOCATION_NONE = -2
};

struct code_action {
    enum action_kind kind;
    struct span when; /* of the call, on the events' clock; both ends are inside it */
    uint64_t address;
    int64_t bytes;
    uint32_t thread;     /* or 0 */
    uint32_t name;       /* of the memory or the kernel */
    uint32_t nvtx_range; /* the innermost around an allocation; set only where events are kept */
    uint32_t chain;      /* from 1; 0 for none */
    int location;
    enum memory_advice advice;
};

/* Starts as {0}. Once the run has ended, actions are in order of kind, then address (or kernel) and time. */
struct code_log {
    struct code_action *actions;
    size_t action_count, action_capacity;
    struct code_chain *chains;
    size_t chain_count, chain_capacity;
    struct code_place *frames;
    size_t frame_count, frame_capacity;
    bool hints_recorded; /* so that no prefetch or advice among the actions means none was given */
    bool incomplete;     /* a limit was passed, or a line damaged */

    struct event *outside_ranges; /* until the run ends: those that its window left out */
    size_t outside_count, outside_capacity;
};

/* Any part may be zero. */
struct allocation_origin {
    uint32_t name; /* the program's own: from NVTX, a static variable's, or else the allocating line's */
    uint32_t nvtx_range;
    struct code_place place;
};

struct allocation_origin code_allocation(const struct run *run, const struct event *allocation);
/* Where the kernel of this name was first launched. */
struct code_place code_first_launch(const struct run *run, uint32_t kernel);
/* For a CPU fault's `pc` and `name`. With no more than the name to go by, that is given as the function. */
struct code_place code_fault(const struct run *run, uint64_t pc, uint32_t name);
struct code_place code_action_place(const struct run *run, const struct code_action *action);
/* The actions of one kind. */
const struct code_action *code_actions(const struct run *run, enum action_kind kind, size_t *count);
/* "gemm.cu:61", or else the function, or else NULL. Raw text, which the caller frees. */
char *code_place_text(const struct run *run, struct code_place place);

/* For readers. A chain's number is 0 past the limit. */
uint32_t code_add_chain(struct run *run, const struct code_place *frames, size_t depth);
/* To the outer end of the latest chain, unless that is full. */
bool code_add_frame(struct run *run, struct code_place frame);
void code_add_action(struct run *run, const struct code_action *action);
void code_add_fault(struct run *run, uint64_t pc, struct code_place frame);
/* For actions that are added after the run has ended. */
void code_sort(struct code_log *log);
/* For the sink, which ends a run's log once its events are in order. */
void code_keep_range(struct run *run, const struct event *range);
void code_end(struct run *run);
void code_log_free(struct code_log *log);

#endif
