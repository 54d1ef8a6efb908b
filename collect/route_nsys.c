/* nsys writes one report for the whole process tree, which is then exported to SQLite. */
#include "collect/nsys_filter.h"
#include "collect/route.h"
#include "os/files.h"
#include "os/interrupt.h"

#include <stdlib.h>
#include <string.h>

static const char *const FLAGS[] = {
    "profile",
    "--trace=cuda,nvtx",
    "--cpuctxsw=none",
    "--cuda-memory-usage=true",
};

/*
 * nsys takes call chains only while it samples, and by default only of calls that last 80 µs. Given a list of
 * kinds with thresholds, 2025.3 heeds at most the first.
 */
static const char *const CALL_CHAIN_FLAGS[] = {"--sample=process-tree", "--cudabacktrace=all:0"};

/* Passed only if this nsys's help names them: old releases and the edition for Jetson lack some. */
static const struct {
    const char *flag;
    const char *lost; /* without it, or NULL */
} OPTIONAL_FLAGS[] = {
    {"--cuda-um-cpu-page-faults=true", "CPU page faults"},
    {"--cuda-um-gpu-page-faults=true", "GPU page faults"},
    {"--cuda-graph-trace=node", NULL},  /* or a graph's kernels and copies have no rows */
    {"--cuda-event-trace=false", NULL}, /* it makes streams wait for each other */
};

static void add_optional_flags(struct record_job *job, struct words *flags)
{
    const char *arguments[] = {job->profiler->path, "profile", "--help", NULL};
    struct process_result help = {0};
    process_run(&(struct process){.arguments = arguments, .capture = true}, &help);
    for (size_t i = 0; help.output && i < COUNT_OF(OPTIONAL_FLAGS); i++) {
        const char *flag = OPTIONAL_FLAGS[i].flag;
        if (memmem(help.output, strlen(help.output), flag, strcspn(flag, "=")))
            words_add(flags, flag);
        else if (OPTIONAL_FLAGS[i].lost)
            job_warn(job, "this nsys cannot record %s", OPTIONAL_FLAGS[i].lost);
    }
    free(help.output);
}

static bool profile(struct record_job *job)
{
    struct words prefix = {0};
    words_add(&prefix, job->profiler->path);
    for (size_t i = 0; i < COUNT_OF(FLAGS); i++)
        words_add(&prefix, FLAGS[i]);
    for (size_t i = 0; job->request->call_chains && i < COUNT_OF(CALL_CHAIN_FLAGS); i++)
        words_add(&prefix, CALL_CHAIN_FLAGS[i]);
    if (!job->request->call_chains)
        words_add(&prefix, "--sample=none");
    add_optional_flags(job, &prefix);
    words_add(&prefix, "--output");
    words_take(&prefix, job_pattern(job, "report"));

    struct nsys_filter filter = {0};
    struct process_result ended;
    if (!job->request->unattended)
        nsys_filter_begin(&filter);
    bool ran = job_run(job, words_vector(&prefix), NULL, &ended);
    nsys_filter_end(&filter);
    words_free(&prefix);
    return ran;
}

/* The path of the report with this extension, or NULL if nsys wrote none. */
static char *find_report(const struct record_job *job, const char *extension)
{
    char *path = string_format("%s/report%s", job->raw_folder, extension);
    if (path_is_regular(path))
        return path;
    free(path);
    return NULL;
}

static bool export_report(struct record_job *job, const char *report)
{
    const char *stem = job_stem(job, -1, 0);
    const char *own_extension = strrchr(report, '.');
    char *database = string_format("%s/report.sqlite", job->raw_folder);
    const char *arguments[] = {job->profiler->path, "export", "--type", "sqlite",
                               "--output",          database, report,   NULL};
    bool exported = job_convert(job, arguments, database);
    if (exported)
        job_mark_failure(job, database);
    exported = exported && job_keep(job, database, stem, job->extension);
    if (!exported)
        job_keep(job, report, stem, own_extension);
    else if (job->profiler->gpu_problem)
        job_warn(job, "the profile has no CUDA activity from this machine: %s", job->profiler->gpu_problem);
    if (exported && (job->result->status > STATUS_SIGNALLED || interrupt_received()))
        job_warn(job, "the program was killed, so nsys may lack its last kernels and copies");
    free(database);
    return exported;
}

static bool report_nothing(struct record_job *job)
{
    char *stream = find_report(job, ".qdstrm");
    if (!stream)
        return job_found_nothing(job, NULL);
    job_keep(job, stream, job_stem(job, -1, 0), ".qdstrm");
    free(stream);
    return error_set(
        job->error,
        "nsys recorded the program but could not make a report of it. Its QdstrmImporter is missing, or "
        "lacks a library such as libdw; run one that works on the stream that was kept, or use --with cupti");
}

bool route_nsys(struct record_job *job)
{
    if (!profile(job))
        return false;
    char *report = find_report(job, ".nsys-rep");
    if (!report)
        report = find_report(job, ".qdrep");
    bool recorded = report ? export_report(job, report) : report_nothing(job);
    free(report);
    return recorded;
}
