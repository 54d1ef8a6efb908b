/* Profiles an unmodified program under nvprof, nsys or umscope's own recorder. */
#ifndef UMSCOPE_COLLECT_RECORD_H
#define UMSCOPE_COLLECT_RECORD_H

#include "collect/profiler.h"
#include "collect/words.h"
#include "os/staging.h"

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
