/* The processes that a log speaks of. One becomes a run when a table gives it a row. */
#ifndef UMSCOPE_PARSE_LOG_PROCESS_H
#define UMSCOPE_PARSE_LOG_PROCESS_H

#include "parse/log/gaps.h"
#include "trace/sink.h"

struct log_process;

/* The program whose output a run was read from. */
struct log_tool {
    enum profiler profiler;
    /* Called once the whole log is read, to settle `recorded` and the like. May be NULL. */
    void (*finish)(struct log_process *process);
};

/* The latest of nvprof's headings, which says what the tables below it cover. */
enum heading {
    HEADING_NONE,
    HEADING_RESULT,
    HEADING_API,
    HEADING_NVTX,  /* tables that repeat, range by range, what the main one holds */
    HEADING_OTHER, /* OpenACC, OpenMP or system samples */
};

/* How well a message explains why a process has no results. */
enum failure_weight {
    FAILURE_REMARK,
    FAILURE_ERROR,
    FAILURE_CAUSE, /* of which a program's error may be a mere effect */
};

struct log_process {
    int64_t pid; /* or UNKNOWN */
    int rank;    /* or -1 */
    char *command;
    char *synthetic;
    struct notes notes; /* they join the run's at the end */
    struct run *run;    /* or NULL */
    const struct log_tool *tool;
    unsigned parts; /* the tool's bits for the tables seen */
    unsigned signs; /* the tool's bits for the messages seen */
    int64_t rows;   /* of a trace */
    struct gaps gaps;
    struct trace_flow *postponed; /* see parse/nvprof/trace_flow.h */

    enum heading heading;
    int64_t heading_line;
    char *heading_device; /* the GPU that a `Device "NAME"` heading named, or NULL */
    bool announced;       /* a heading has promised another table */
    bool running;         /* it has started, and its results have not */
    bool warned;          /* nvprof has printed a warning or an error for it */
    bool concurrent;      /* it ran beside another process of its stream */

    /* Why it has no results, if a message says so. */
    char *failure;
    int64_t failure_line;
    enum failure_weight failure_weight;
};

/* Starts as {0}. */
struct log_processes {
    struct log_process **items;
    size_t count, capacity;
    struct names keys;
    struct log_process **latest; /* by key */
    size_t latest_capacity;
    char *synthetic; /* what the log has said of itself so far */
    int64_t kilo;    /* the bytes in a KB, as the latest of its traces to show that had it; or 0 */
    size_t postponed_rows;
};

NEVER_NULL struct log_process *process_new(struct log_processes *processes, int rank, int64_t pid);
void process_identify(struct log_processes *processes, struct log_process *process, int64_t pid);
/* The latest with this id, or else a new one. */
NEVER_NULL struct log_process *process_find(struct log_processes *processes, int rank, int64_t pid);
/* Keeps the first reason, unless a later one weighs more. Takes over `reason`. */
void process_fail(struct log_process *process, int64_t line, enum failure_weight weight, char *reason);

/* Completes and ends every run. False if there is none, with the error set if a message says why. */
bool processes_finish(struct log_processes *processes, struct error *error);
void processes_free(struct log_processes *processes);

#endif
