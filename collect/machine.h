/* What this machine can do and record. Asking allocates nothing on a GPU. */
#ifndef UMSCOPE_COLLECT_MACHINE_H
#define UMSCOPE_COLLECT_MACHINE_H

#include "collect/record.h"
#include "trace/error.h"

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
