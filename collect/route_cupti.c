/*
 * The driver loads umscope's recorder into each process that uses CUDA, and each writes a file of its own,
 * which is rewritten here into the one that the user gets.
 */
#include "collect/recorder/environment.h"
#include "collect/route.h"
#include "os/files.h"
#include "parse/code/resolve.h"
#include "trace/code_lines.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct raw_row {
    uint64_t start;
    const char *text; /* ends in a newline */
};

struct raw_recording {
    const char *text; /* the mapped file */
    size_t size;
    struct raw_row *rows;
    size_t row_count;
    struct words keys;  /* each "KEY: VALUE", but for the closing line and the code log */
    struct words table; /* the banner, column names and units */
    struct run *code;   /* holds only the code log, and the notes on looking it up */
    bool has_managed_memory;
    char *closing; /* NULL if the process never got to write it */
};

/* What follows `prefix` in `text`, or NULL if it does not start so. */
static const char *after_prefix(const char *text, const char *prefix)
{
    return string_starts(text, prefix) ? text + strlen(prefix) : NULL;
}

static void add_other_line(struct raw_recording *recording, const char *text, size_t length)
{
    char *line = string_slice(text, length);
    const char *key = after_prefix(line, RECORDING_KEY_PREFIX);
    if (!key) {
        words_take(&recording->table, line);
        return;
    }
    size_t key_length = strcspn(key, ":");
    const char *value = key + key_length + strspn(key + key_length, ": ");
    if (after_prefix(key, "end:") && !recording->closing)
        recording->closing = string_copy(key);
    else if (!code_line_read(recording->code, key, key_length, value, strlen(value)))
        words_add(&recording->keys, key);
    free(line);
}

static void index_lines(struct raw_recording *recording)
{
    size_t capacity = 0;
    const char *end = recording->text + recording->size;
    for (const char *at = recording->text, *newline; (newline = memchr(at, '\n', (size_t)(end - at))) != NULL;
         at = newline + 1) {
        if (!isdigit((unsigned char)*at)) {
            add_other_line(recording, at, (size_t)(newline - at));
            continue;
        }
        APPEND(recording->rows, recording->row_count, capacity, (struct raw_row){strtoull(at, NULL, 10), at});
    }
}

/* Returns 0 or an errno value. A line that was cut short is left out. Close the recording in either case. */
static int raw_recording_open(struct raw_recording *recording, const char *path)
{
    struct stat status;
    *recording = (struct raw_recording){.code = run_new("")};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    int failure = fstat(descriptor, &status) == 0 ? 0 : errno;
    if (!failure && status.st_size > 0) {
        void *text = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        if (text == MAP_FAILED) {
            failure = errno;
        } else {
            recording->text = text;
            recording->size = (size_t)status.st_size;
            recording->has_managed_memory =
                memmem(text, recording->size, ",\"Managed\",", strlen(",\"Managed\","));
            index_lines(recording);
        }
    }
    close(descriptor);
    return failure;
}

/* Ties keep the order of the file. */
static int compare_rows(const void *left, const void *right)
{
    const struct raw_row *a = left;
    const struct raw_row *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->text, b->text);
}

static size_t row_length(const struct raw_recording *recording, const struct raw_row *row)
{
    const char *newline = memchr(row->text, '\n', (size_t)(recording->text + recording->size - row->text));
    return (size_t)(newline - row->text) + 1;
}

static void write_cell(const char *text, FILE *file)
{
    char *clean = text_clean(text, 0);
    char *escaped = string_escaped(clean, "\"", '"');
    fprintf(file, "\"%s\",", escaped);
    free(escaped);
    free(clean);
}

/* A CPU fault's row ends in Function, which is MODULE+0xOFFSET, and six blanks: File, Line and four more. */
static void write_row(const struct run *code, const char *row, size_t length, FILE *file)
{
    static const char PC[] = ",\"PC 0x";
    static const char ROW_END[] = "\",,,,,,\n";
    const char *end = row + length - strlen(ROW_END);
    const char *pc = length > strlen(ROW_END) && memcmp(end, ROW_END, strlen(ROW_END)) == 0
                         ? memmem(row, length, PC, strlen(PC))
                         : NULL;
    struct code_place place =
        pc ? code_fault(code, strtoull(pc + strlen(PC), NULL, 16), NAME_NONE) : (struct code_place){0};
    const char *function = place.line ? memrchr(row, '"', (size_t)(end - row)) : NULL;
    if (!function || function[-1] != ',') {
        fwrite(row, 1, length, file);
        return;
    }
    fwrite(row, 1, (size_t)(function - row), file);
    write_cell(names_text(&code->names, place.function), file);
    write_cell(names_text(&code->names, place.file), file);
    fprintf(file, "%u,,,,\n", (unsigned)place.line);
}

static void write_code(struct run *code, FILE *file)
{
    struct text lines = {0};
    code_resolve_here(code);
    code_sort(&code->code);
    code_lines_write(code, 0, &lines);
    if (lines.length)
        fputs(lines.data, file);
    text_free(&lines);
}

/* Puts the keys first and the rows in order of time, and looks up source lines. Returns 0 or an errno value.
 */
static int raw_recording_rewrite(struct raw_recording *recording, const char *path)
{
    FILE *file = fopen(path, "we");
    if (!file)
        return errno;
    for (size_t i = 0; i < recording->keys.count; i++)
        fprintf(file, RECORDING_KEY_PREFIX "%s\n", recording->keys.items[i]);
    write_code(recording->code, file);
    for (size_t i = 0; i < recording->table.count; i++)
        fprintf(file, "%s\n", recording->table.items[i]);
    if (recording->row_count)
        qsort(recording->rows, recording->row_count, sizeof *recording->rows, compare_rows);
    for (size_t i = 0; i < recording->row_count && !ferror(file); i++)
        write_row(recording->code, recording->rows[i].text, row_length(recording, &recording->rows[i]), file);
    if (recording->closing)
        fprintf(file, RECORDING_KEY_PREFIX "%s\n", recording->closing);
    return file_close(file, ferror(file) ? errno : 0);
}

static void raw_recording_close(struct raw_recording *recording)
{
    if (recording->text)
        munmap((void *)recording->text, recording->size);
    run_free(recording->code);
    free(recording->rows);
    free(recording->closing);
    words_free(&recording->keys);
    words_free(&recording->table);
}

/* What became of the processes so far. */
struct harvest {
    struct process_result ended;
    size_t profiles;
    char *refusal; /* why a process recorded nothing at all */
};

static bool profile(struct record_job *job, struct process_result *ended)
{
    struct words environment = {0};
    words_addf(&environment, "CUDA_INJECTION64_PATH=%s", job->profiler->path);
    words_addf(&environment, "NVTX_INJECTION64_PATH=%s", job->profiler->path);
    words_addf(&environment, RECORDER_FOLDER_VARIABLE "=%s", job->raw_folder);
    bool ran = job_run(job, NULL, words_vector(&environment), ended);
    words_free(&environment);
    return ran;
}

/* The value of the first line that starts with `key`, or NULL. */
static const char *value_of(const struct raw_recording *recording, const char *key)
{
    const char *value = NULL;
    for (size_t i = 0; i < recording->keys.count && !value; i++)
        value = after_prefix(recording->keys.items[i], key);
    return value;
}

static const char *advice_for(const char *reason)
{
    static const char *const advice[][2] = {
        {"INSUFFICIENT_PRIVILEGES", " (no permission to profile: an administrator can load the nvidia module "
                                    "with NVreg_RestrictProfilingToAdminUsers=0)"},
        {"MULTIPLE_SUBSCRIBERS", " (another profiler is attached to the program)"},
        {"NON_P2P_DEVICES", " (the GPUs lack peer access: choose one with CUDA_VISIBLE_DEVICES)"},
    };
    for (size_t i = 0; i < COUNT_OF(advice); i++)
        if (strstr(reason, advice[i][0]))
            return advice[i][1];
    return "";
}

static void warn_of_gaps(struct record_job *job, const struct raw_recording *recording, const char *name)
{
    unsigned long long dropped = 0;
    for (size_t i = 0; i < recording->keys.count; i++) {
        const char *key = recording->keys.items[i];
        const char *count = after_prefix(key, "dropped: ");
        const char *warning = after_prefix(key, "warning: ");
        if (count)
            dropped += strtoull(count, NULL, 10);
        else if (warning || after_prefix(key, "not recorded: "))
            job_warn(job, "%s: %s%s", name, warning ? warning : key, advice_for(key));
    }
    if (dropped)
        job_warn(job, "%s: records lost, or unfinished when the program exited: %llu", name, dropped);
    if (!recording->closing)
        job_warn(job,
                 "%s: the process was killed or skipped its exit handlers, so its last records are missing",
                 name);
}

static bool keep_recording(struct record_job *job, struct raw_recording *recording, const char *path,
                           const struct harvest *harvest)
{
    const char *rank = value_of(recording, "rank: ");
    long pid = strtol(path_base(path) + strlen(RECORDER_FILE_PREFIX), NULL, 10);
    const char *stem = job_stem(job, rank ? strtol(rank, NULL, 10) : -1, pid);
    char *output = job_output(job, stem, job->extension);
    warn_of_gaps(job, recording, path_base(output));
    /* The recorder cannot ask the driver: it runs inside the driver's calls. */
    if (job->profiler->platform)
        words_addf(&recording->keys, "platform: %s", job->profiler->platform);
    const struct process_result *ended = &harvest->ended;
    words_addf(&recording->keys, "exit %s: %d", ended->signal ? "signal" : "status",
               ended->signal ? ended->signal : ended->status);
    int failure = raw_recording_rewrite(recording, output);
    if (failure)
        job_warn(job, "%s: rows are not in order of time, because a sorted copy could not be written: %s",
                 path_base(output), strerror(failure));
    /* Lines matter for managed arrays, which are what findings are about. */
    for (size_t i = 0; recording->has_managed_memory && i < recording->code->notes.count; i++)
        job_warn(job, "%s: %s", path_base(output), recording->code->notes.items[i].message);
    free(output);
    return !failure || job_keep(job, path, stem, job->extension);
}

static bool harvest_file(struct record_job *job, const char *name, struct harvest *harvest)
{
    struct raw_recording recording;
    char *path = string_format("%s/%s", job->raw_folder, name);
    int failure = raw_recording_open(&recording, path);
    const char *refusal = value_of(&recording, "not recorded: ");
    bool kept = true;
    if (failure) {
        kept = error_set(job->error, "cannot read %s: %s", path, strerror(failure));
    } else if (value_of(&recording, "recorded: kernels")) {
        kept = keep_recording(job, &recording, path, harvest);
        harvest->profiles++;
    } else if (!harvest->refusal) {
        const char *reason = refusal ? strrchr(refusal, ' ') + 1 : "the process ended as CUDA was starting";
        harvest->refusal = string_format("%s%s", reason, advice_for(reason));
    }
    raw_recording_close(&recording);
    path_remove(path);
    free(path);
    return kept;
}

bool route_cupti(struct record_job *job)
{
    struct harvest harvest = {0};
    struct listing files;
    if (!profile(job, &harvest.ended))
        return false;
    bool kept = true;
    folder_list(job->raw_folder, &files);
    for (size_t i = 0; i < files.count; i++)
        if (after_prefix(files.names[i], RECORDER_FILE_PREFIX))
            kept = harvest_file(job, files.names[i], &harvest) && kept;
    if (!harvest.profiles)
        kept = job_found_nothing(job, harvest.refusal);
    else if (harvest.refusal)
        job_warn(job, "a process was not recorded: %s", harvest.refusal);
    listing_free(&files);
    free(harvest.refusal);
    return kept;
}
