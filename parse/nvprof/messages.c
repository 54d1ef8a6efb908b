/* What nvprof's warnings and errors mean for the results, and what to do about them. */
#include "parse/nvprof/nvprof.h"

#include <stdlib.h>
#include <string.h>

#define USE_ANOTHER_PROFILER                                                                                 \
    "Use `umscope record`, or `nsys profile` with both --cuda-um-*-page-faults options."

static const struct note_type NOTE_PROFILER_ERROR = {"profiler_error", NOTE_PROFILER_LOSS,
                                                     "The profile may be incomplete."};
static const struct note_type NOTE_UNSUPPORTED_GPU = {"unsupported_gpu", NOTE_PROFILER_LOSS,
                                                      USE_ANOTHER_PROFILER};
static const struct note_type NOTE_UNIFIED_FAILED = {
    "unified_memory_failed", NOTE_PROFILER_LOSS,
    "Make a single GPU visible with CUDA_VISIBLE_DEVICES, or use `umscope record`."};
static const struct note_type NOTE_PLATFORM_UNTRACED = {
    "um_not_traced", NOTE_INFO,
    "This platform, such as Jetson or WSL, has no Unified Memory tracing; the other figures stand."};
static const struct note_type NOTE_NO_PERMISSION = {
    "no_permission", NOTE_PROFILER_LOSS,
    "Profile as root, or have the driver loaded with NVreg_RestrictProfilingToAdminUsers=0."};
static const struct note_type NOTE_NOT_FLUSHED = {
    "not_flushed", NOTE_PROFILER_LOSS,
    "Totals are lower bounds; call cudaDeviceSynchronize() and cudaProfilerStop() before the program exits."};
static const struct note_type NOTE_COUNTER_OVERFLOW = {"counter_overflow", NOTE_PROFILER_LOSS,
                                                       "Collect the counters over shorter kernels."};
static const struct note_type NOTE_KERNELS_REPLAYED = {
    "kernels_replayed", NOTE_INFO, "Take times and migrations from a run without --metrics or --events."};
static const struct note_type NOTE_AUTO_BOOST = {"auto_boost", NOTE_INFO,
                                                 "Fix the GPU's clocks for times that repeat."};
static const struct note_type NOTE_COARSE_API_CLOCK = {
    "coarse_api_clock", NOTE_INFO, "Only the times of very short API calls are affected."};

struct message {
    const char *words;
    const struct note_type *note; /* NULL if it says nothing about results that exist */
    unsigned signs;
    const char *remedy; /* when there are no results; NULL for the note's advice */
};

static const struct message MESSAGES[] = {
    {"invalid timestamps", &NOTE_DROPPED_RECORDS, SIGN_RECORDS_DROPPED,
     "Raise the buffer size that the message names."},
    {"invalid records", &NOTE_DROPPED_RECORDS, SIGN_RECORDS_DROPPED,
     "Check that the kernels run without errors."},
    {"This can happen if", NULL, 0, NULL},
    {"data are not recorded", &NOTE_NOT_FLUSHED, SIGN_RECORDS_DROPPED,
     "Call cudaDeviceSynchronize() and cudaProfilerStop() before the program exits."},
    {"returned non-zero", &NOTE_PROGRAM_FAILED, 0, "The program failed: get it to run without nvprof first."},
    {"received signal", &NOTE_PROGRAM_FAILED, 0,
     "The program was killed: get it to run without nvprof first."},
    {"Execution timeout", &NOTE_PROGRAM_FAILED, 0, "Raise nvprof's --timeout."},
    {"not supported on the underlying platform", &NOTE_PLATFORM_UNTRACED,
     SIGN_UNIFIED_FAILED | SIGN_PLATFORM_UNTRACED, NULL},
    {"unified memory profiling", &NOTE_UNIFIED_FAILED, SIGN_UNIFIED_FAILED, NULL},
    {"compute capability", &NOTE_UNSUPPORTED_GPU, SIGN_GPU_SKIPPED, NULL},
    {"GPU profiling skipped", &NOTE_UNSUPPORTED_GPU, SIGN_GPU_SKIPPED, NULL},
    {"ERR_NVGPUCTRPERM", &NOTE_NO_PERMISSION, SIGN_GPU_SKIPPED, NULL},
    {"overflowed", &NOTE_COUNTER_OVERFLOW, 0, NULL},
    {"will be replayed", &NOTE_KERNELS_REPLAYED, 0, NULL},
    {"Auto boost", &NOTE_AUTO_BOOST, 0, NULL},
    {"same start and end", &NOTE_COARSE_API_CLOCK, 0, NULL},
    {"no application specified", NULL, 0, "Put the program after nvprof's options."},
    {"application not found", NULL, 0, "Give the program's path, as in ./program."},
    {"unable to locate profiling library", NULL, 0,
     "Add the CUDA toolkit's lib64 folder to LD_LIBRARY_PATH."},
    {"Unable to import", &NOTE_PROFILER_ERROR, 0,
     "Check that the program exits normally and that TMPDIR has room, then profile it again."},
    {"No CUDA application", NULL, 0,
     "If a script or mpirun starts the CUDA program, add --profile-child-processes."},
    {"No profile data", NULL, 0, "Check that the program's CUDA calls succeed."},
    {"Generated result file", NULL, 0, "Give umscope that file instead of this log."},
};

static const struct message OTHER_ERROR = {"", &NOTE_PROFILER_ERROR, 0, "Mend that, and profile again."};
static const struct message OTHER_WARNING = {"", &NOTE_PROFILER_WARNING, 0, NULL};

static const struct message *classify(struct cell text, bool is_error)
{
    for (size_t i = 0; i < COUNT_OF(MESSAGES); i++)
        if (cell_contains(text, MESSAGES[i].words))
            return &MESSAGES[i];
    return is_error ? &OTHER_ERROR : &OTHER_WARNING;
}

/* "2 records have ...", "Found 5 invalid records". */
static int64_t records_lost(struct cell text)
{
    int64_t count;
    cell_take_prefix(&text, "Found");
    return number_read_count(cell_take_until(&text, ' '), '.', &count) && count ? count : 1;
}

void message_read(struct log_process *process, int64_t line, bool is_error, struct cell text)
{
    enum {
        LONGEST_QUOTE = 300
    };
    const struct message *message = classify(text, is_error);
    const struct note_type *note = message->note;
    char *raw = string_slice(text.text, text.length);
    char *quote = text_clean(raw, LONGEST_QUOTE);
    process->signs |= message->signs | (is_error ? SIGN_ENDED : 0);
    process->warned = true;
    if (note == &NOTE_UNSUPPORTED_GPU && !known(process->pid) && !cell_contains(text, "on device "))
        process->signs |= SIGN_REFUSED_UNNAMED;
    if (note)
        notes_add(&process->notes, note, note == &NOTE_DROPPED_RECORDS ? records_lost(text) : 1, line,
                  "nvprof says: %s", quote);
    const char *remedy = message->remedy;
    if (!remedy && note && note->severity != NOTE_INFO)
        remedy = note->advice;
    enum failure_weight weight = is_error ? FAILURE_ERROR : FAILURE_REMARK;
    if (remedy)
        process_fail(process, line, message->signs & SIGN_GPU_SKIPPED ? FAILURE_CAUSE : weight,
                     string_format("nvprof gave no results: \"%s\"%s %s", quote,
                                   *quote && quote[strlen(quote) - 1] == '.' ? "" : ".", remedy));
    free(quote);
    free(raw);
}

bool message_starts_a_run(struct cell text)
{
    return cell_contains_any(text, ANY_OF("compute capability", "GPU profiling skipped",
                                          "no application specified", "application not found",
                                          "unable to locate profiling library", "No CUDA application"));
}

void message_forget_earlier_refusal(struct log_process *process)
{
    if (!(process->signs & SIGN_REFUSED_UNNAMED) || !run_shows(process->run, KINDS_GPU_ACTIVITY))
        return;
    process->signs &= ~(unsigned)SIGN_GPU_SKIPPED;
    notes_remove(&process->run->notes, NOTE_UNSUPPORTED_GPU.id);
}

const struct note_type *message_note_type(struct cell id)
{
    for (size_t i = 0; i < COUNT_OF(MESSAGES); i++)
        if (MESSAGES[i].note && cell_is(id, MESSAGES[i].note->id))
            return MESSAGES[i].note;
    return NULL;
}
