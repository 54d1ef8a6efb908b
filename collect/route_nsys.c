/* nsys writes one report for the whole process tree, which is then exported to SQLite. */
#include "collect/route.h"
#include "os/files.h"
#include "os/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    PIPE_BYTES = 1 << 16, /* a whole pipe at a time, so that no single write of nsys's is split */
    POLL_MS = 20
};

/*
 * nsys passes on the program's standard output and then writes its own progress to the same place, with no
 * option to stop it. While a filter is active, our standard output is a pipe from which only the program's
 * part goes on.
 */
struct nsys_filter {
    bool active; /* if the pipe could not be set up, output simply goes unfiltered */
    atomic_bool ending;
    int source;
    int destination;
    pthread_t thread;
};

/* Where "Generating '/tmp/nsys-report-1a2b.qdstrm'" starts, or NULL. All from there on is nsys's. */
static const char *find_trailer(const char *block, size_t length)
{
    static const char opening[] = "Generating '";
    static const char closing[] = ".qdstrm'\n";
    static const char greeting[] = "Collecting data...\n"; /* sits in nsys's stdio buffer until then */
    const char *end = memmem(block, length, closing, strlen(closing));
    const char *start = NULL;
    for (const char *at = block;
         end && (at = memmem(at, (size_t)(end - at), opening, strlen(opening))) != NULL; at++)
        start = at;
    if (start && (size_t)(start - block) >= strlen(greeting) &&
        memcmp(start - strlen(greeting), greeting, strlen(greeting)) == 0)
        start -= strlen(greeting);
    return start;
}

static bool write_all(int descriptor, const char *bytes, size_t length)
{
    while (length) {
        ssize_t written = write(descriptor, bytes, length);
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0) {
            bytes += written;
            length -= (size_t)written;
        }
    }
    return true;
}

/* SIGPIPE is blocked, so a reader that has gone away does not cost the profile. */
static void *forward(void *context)
{
    struct nsys_filter *filter = context;
    char block[PIPE_BYTES];
    bool passing = true;
    for (;;) {
        /* End of file cannot be waited for: nsys's agent process may outlive it and hold the pipe. */
        bool last_look = filter->ending;
        if (poll(&(struct pollfd){.fd = filter->source, .events = POLLIN}, 1, last_look ? 0 : POLL_MS) <= 0) {
            if (last_look)
                return NULL;
            continue;
        }
        ssize_t length = read(filter->source, block, sizeof block);
        if (length <= 0)
            return NULL;
        const char *trailer = find_trailer(block, (size_t)length);
        passing = passing &&
                  write_all(filter->destination, block, (size_t)(trailer ? trailer - block : length)) &&
                  !trailer;
    }
}

static void nsys_filter_begin(struct nsys_filter *filter)
{
    int ends[2];
    *filter = (struct nsys_filter){.destination = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)};
    if (filter->destination < 0)
        return;
    if (pipe2(ends, O_CLOEXEC) == 0) {
        filter->source = ends[0];
        filter->active = pthread_create(&filter->thread, NULL, forward, filter) == 0;
        if (filter->active)
            dup2(ends[1], STDOUT_FILENO);
        else
            close(ends[0]);
        close(ends[1]);
    }
    if (!filter->active)
        close(filter->destination);
}

static void nsys_filter_end(struct nsys_filter *filter)
{
    if (!filter->active)
        return;
    dup2(filter->destination, STDOUT_FILENO);
    filter->ending = true;
    pthread_join(filter->thread, NULL);
    close(filter->source);
    close(filter->destination);
}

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
    words_add_all(&prefix, WORDS(job->profiler->path, "profile", "--trace=cuda,nvtx", "--cpuctxsw=none",
                                 "--cuda-memory-usage=true"));
    /*
     * nsys takes call chains only while it samples, and by default only of calls that last 80 µs. Given a
     * list of kinds with thresholds, 2025.3 heeds at most the first.
     */
    words_add_all(&prefix, job->request->call_chains ? WORDS("--sample=process-tree", "--cudabacktrace=all:0")
                                                     : WORDS("--sample=none"));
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
