/* What the three ways of recording share. Private to collect/. */
#ifndef UMSCOPE_COLLECT_ROUTE_H
#define UMSCOPE_COLLECT_ROUTE_H

#include "collect/record.h"
#include "os/process.h"
#include "os/staging.h"
#include "trace/error.h"

/* One recording in progress. */
struct record_job {
    const struct chosen_profiler *profiler;
    const struct record_request *request;
    struct record_result *result;
    struct error *error;
    struct staging staging;
    char *raw_folder;      /* for what the tool writes; absolute, and never published */
    char *stem;            /* the output's name, without folder or extension */
    const char *extension; /* with its dot; may be empty */
    long rank;             /* of umscope itself, or -1 */
    struct words stems;    /* handed out so far */
};

/* Each runs the program and leaves its outputs at paths from job_output(). */
bool route_nvprof(struct record_job *job);
bool route_nsys(struct record_job *job);
bool route_cupti(struct record_job *job);

/*
 * Runs the program after `prefix` (a tool and its flags, or NULL), and fills in the result's output
 * and status.
 */
bool job_run(struct record_job *job, const char *const *prefix, const char *const *environment,
             struct process_result *ended);

/* Runs a tool's conversion step, which must create `product`. */
bool job_convert(struct record_job *job, const char *const *arguments, const char *product);

/* The status of a program that failed or was interrupted, or 0. */
int job_failure(const struct record_job *job);
/* Neither tool's database says that the program failed, so this adds a table that does. */
void job_mark_failure(struct record_job *job, const char *database);

/* The stem for one process's files, owned by the job. `rank` is -1 if the process does not say. */
const char *job_stem(struct record_job *job, long rank, long pid);

/* The caller frees the path, at which it must create the file. */
char *job_output(const struct record_job *job, const char *stem, const char *extension);

/* Moves a file to job_output(). */
bool job_keep(struct record_job *job, const char *path, const char *stem, const char *extension);

/* A path in the raw folder for a tool that expands `%` patterns, which only `pattern` is allowed to hold. */
char *job_pattern(const struct record_job *job, const char *pattern);

/*
 * Fails the job because the tool wrote nothing, giving the likeliest reason. `said` is the tool's, or NULL.
 */
bool job_found_nothing(struct record_job *job, const char *said);

PRINTF_LIKE(2) void job_warn(struct record_job *job, const char *format, ...);

#endif
