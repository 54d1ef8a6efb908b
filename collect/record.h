/* Profiles an unmodified program under nvprof, nsys or umscope's own recorder. */
#ifndef UMSCOPE_COLLECT_RECORD_H
#define UMSCOPE_COLLECT_RECORD_H

#include "collect/gpu.h"
#include "collect/words.h"
#include "os/staging.h"

#include <stdint.h>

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
/* The same in two steps, for trying several tools on one answer from the driver. */
void profiler_survey(const struct profiler_wish *wish, struct gpu_survey *gpu);
bool profiler_choose_for(const struct gpu_survey *gpu, const struct profiler_wish *wish,
                         struct chosen_profiler *profiler, struct error *error);
void profiler_free(struct chosen_profiler *profiler);
/* ".csv" or ".sqlite". */
const char *profiler_extension(const struct chosen_profiler *profiler);

struct record_request {
    const char *const *arguments; /* the program and its arguments, ending in NULL */
    const char *output; /* further processes get STEM.rankN.EXT or STEM.pidN.EXT; nvprof adds STEM.nvvp */
    bool unattended; /* collect its output, and stop it on a signal or after `timeout_ns`, keeping no profile
                      */
    int64_t timeout_ns;                /* 0 for none */
    bool call_chains;                  /* have nsys collect them, as the recorder always does */
    const struct staging_guard *guard; /* judges the files in the way; NULL replaces them */
};

struct record_result {
    int status;            /* the program's, as a shell reports it; 0 if it never ran */
    bool stopped;          /* an unattended program was */
    char *output;          /* of an unattended program; see struct process_result. NULL if it never ran */
    struct words files;    /* what was written */
    struct words warnings; /* what the profile lacks, for the user */
};

/*
 * True if a profile was written, whatever the program's status: a crash or Ctrl-C keeps what had been flushed
 * (see interrupt_received()). After a failure `output` is untouched; a raw profile that could not be
 * converted is kept beside it and listed in `files`. Free the result in either case.
 */
bool record_program(const struct chosen_profiler *profiler, const struct record_request *request,
                    struct record_result *result, struct error *error);
/* An unattended program's last line, which is most often why it stopped. The caller frees it. */
char *record_last_words(const struct record_result *result);
void record_result_free(struct record_result *result);

#endif
