/* The profilers on this machine, and which of them works on its GPU. Asking allocates nothing on a GPU. */
#ifndef UMSCOPE_COLLECT_PROFILER_H
#define UMSCOPE_COLLECT_PROFILER_H

#include "collect/gpu.h"
#include "trace/error.h"

enum route_kind {
    ROUTE_NVPROF,
    ROUTE_NSYS,
    ROUTE_CUPTI,
    ROUTE_AUTO
};

/* "nvprof", "nsys", "cupti", "auto", NULL: indexed by kind. */
extern const char *const ROUTE_NAMES[];

struct chosen_profiler {
    enum route_kind kind; /* never ROUTE_AUTO */
    char *path;           /* of the tool, or of the recorder's library */
    char *description; /* which tool on which GPU, and why others were passed over: one line for the user */
    char *gpu;         /* the name of the newest GPU here, or NULL */
    char *platform;    /* from gpu_platform_words() */
    char *gpu_problem; /* why no GPU can be used on this machine, or NULL */
};

struct profiler_wish {
    enum route_kind kind;
    const char *path;   /* of that tool, or NULL to look for it */
    const char *output; /* with ROUTE_AUTO, a tool that writes what this name's extension says goes first;
                           or NULL */
};

/*
 * ROUTE_AUTO needs a usable GPU. A tool asked for by name does not, since the program may be a launcher
 * that runs elsewhere. Nothing needs freeing after a failure.
 */
bool profiler_choose(const struct profiler_wish *wish, struct chosen_profiler *profiler, struct error *error);
void profiler_free(struct chosen_profiler *profiler);
/* ".csv" or ".sqlite". */
const char *profiler_extension(const struct chosen_profiler *profiler);

struct local_profiler {
    bool asked; /* the wish left it in */
    bool usable;
    struct chosen_profiler chosen; /* if usable */
    struct error objection;        /* if not */
    char *version;                 /* or NULL */
};

/* Numbers are UNKNOWN where the system does not say. */
struct machine {
    struct gpu_survey survey;
    int64_t page_size;
    char driver[32];     /* its version, or empty */
    int64_t may_profile; /* 0 if the driver keeps profiling for administrators, and this user is none */
    int64_t may_sample;  /* 0 if the kernel refuses the sampling that nsys needs for call chains */
    struct local_profiler profilers[ROUTE_AUTO];
    enum route_kind preferred; /* what `record` would take; ROUTE_AUTO if nothing */
};

void machine_examine(struct machine *machine, const struct profiler_wish *wish);
void machine_free(struct machine *machine);

#endif
