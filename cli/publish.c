#include "cli/publish.h"

#include "cli/console.h"
#include "cli/output.h"
#include "cli/seal.h"
#include "os/files.h"
#include "parse/read.h"
#include "trace/digest.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

int output_begin(struct staging *staging, const char *folder)
{
    int failure = staging_begin(staging, folder);
    return failure ? refuse("cannot write in %s: %s", folder, strerror(failure)) : STATUS_OK;
}

int output_begin_beside(struct staging *staging, const char *path)
{
    *staging = (struct staging){0};
    const char *name = path_base(path);
    if (!*name || path_is_folder(path))
        return refuse("%s is a folder; give the name of a file to write", path);
    if (*name == '.')
        return refuse("%s would be a hidden file; give a name that does not start with a dot", path);
    char *folder = name == path ? string_copy(".") : string_slice(path, (size_t)(name - path));
    int status = output_begin(staging, folder);
    free(folder);
    return status;
}

/* An output replaces one that has a bit in common with it. */
enum output_kind {
    OUTPUT_BASELINE = 1 << 0,
    OUTPUT_EXPORT = 1 << 1,
    OUTPUT_REWRITTEN_TRACE = 1 << 2, /* format 1, from `export` or `simulate` rather than from the recorder */
};

#define FORMAT_1 "======== umscope: format 1\n"

static unsigned kind_of(const char *path)
{
    static const struct {
        const char *start, *within;
        unsigned kind;
    } SIGNS[] = {
        {"{", "\"" BASELINE_FORMAT "\"", OUTPUT_BASELINE},
        {"{\"traceEvents\":[\n{\"ph\":\"M\",\"pid\":1,", "", OUTPUT_EXPORT},
        {"\"run\",\"event\",\"part\",\"kind\",", "", OUTPUT_EXPORT},
        {"SQLite format 3", "CREATE TABLE events (run INTEGER, event INTEGER, part INTEGER", OUTPUT_EXPORT},
        {FORMAT_1, "umscope: written by: ", OUTPUT_EXPORT | OUTPUT_REWRITTEN_TRACE},
        {FORMAT_1, "umscope: tool: umscope recorder", 0},
        {FORMAT_1, "", OUTPUT_REWRITTEN_TRACE}, /* version 0.1 did not sign them */
    };
    char head[4096];
    size_t length = file_read_part(path, 0, head, sizeof head);
    for (size_t i = 0; i < COUNT_OF(SIGNS); i++)
        if (length >= strlen(SIGNS[i].start) && memcmp(head, SIGNS[i].start, strlen(SIGNS[i].start)) == 0 &&
            memmem(head, length, SIGNS[i].within, strlen(SIGNS[i].within)))
            return SIGNS[i].kind;
    return 0;
}

static const struct picture_format {
    const char *extension, *last_words;
} PICTURES[] = {{".svg", "</svg>"}, {".png", "IEND"}, {".pdf", "%%EOF"}};

static const struct picture_format *picture_format_of(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(PICTURES); i++)
        if (path_ends_with(path, PICTURES[i].extension))
            return &PICTURES[i];
    return NULL;
}

/* A picture is one of ours if the script that draws it lies beside it. */
static bool is_figure(const char *path)
{
    static const char OPENING[] = "# A figure by umscope";
    if (!picture_format_of(path))
        return false;
    char *script = string_format("%.*s.gp", (int)(strrchr(path, '.') - path), path);
    char head[sizeof OPENING] = "";
    file_read_part(script, 0, head, sizeof head - 1);
    free(script);
    return strcmp(head, OPENING) == 0;
}

/* gnuplot reports success when the disk fills up under it. */
static bool is_cut_short(const char *staged)
{
    const struct picture_format *format = is_figure(staged) ? picture_format_of(staged) : NULL;
    char tail[16];
    return format && !memmem(tail, file_read_part(staged, -(long)sizeof tail, tail, sizeof tail),
                             format->last_words, strlen(format->last_words));
}

static bool is_profile(const char *path)
{
    struct sink sink = {0};
    bool read = read_profile(path, &(struct read_options){0}, &sink, &(struct error){0});
    sink_free(&sink);
    return read;
}

struct publishing {
    const struct arguments *arguments;
    char *const *inputs;
    size_t input_count;
};

static bool is_input(const struct publishing *publishing, const char *path)
{
    const struct arguments *arguments = publishing->arguments;
    bool found = false;
    for (size_t i = 0; i < publishing->input_count && !found; i++)
        found = path_is_same(path, publishing->inputs[i]);
    for (size_t i = 0; i < arguments->operand_count && !found; i++)
        found = path_is_same(path, arguments->operands[i]);
    for (size_t i = 0; i < arguments->given_count && !found; i++) {
        const struct option *option = arguments->given[i].option;
        found = option->type == OPTION_PATH && strcmp(option->name, "output") != 0 &&
                strcmp(option->name, "save") != 0 && path_is_same(path, arguments->given[i].text);
    }
    return found;
}

static enum fate judge(const void *context, const char *staged, const char *target)
{
    const struct publishing *publishing = context;
    if (is_input(publishing, target)) {
        refuse("nothing written: the output would replace %s, which is an input", target);
        return FATE_REFUSE;
    }
    if ((kind_of(staged) & kind_of(target)) || (is_figure(staged) && is_figure(target)) ||
        seal_is_intact(target))
        return FATE_REPLACE;
    if (!is_profile(target))
        return FATE_KEEP_BESIDE;
    if (option_given(publishing->arguments, "force"))
        return FATE_REPLACE;
    refuse(
        "nothing written: the output would replace %s, which is a profile. Name another file, or add --force",
        target);
    return FATE_REFUSE;
}

static void say_kept(const char *first_backup, size_t count)
{
    char *more = string_format(" and %zu more", count - 1);
    say("note: what was in the way is not as this umscope wrote it, and is kept as %s%s", first_backup,
        count > 1 ? more : "");
    free(more);
}

static enum fate judge_recording(const void *context, const char *staged, const char *target)
{
    (void)context;
    (void)staged;
    return is_profile(target) ? FATE_REPLACE : FATE_KEEP_BESIDE;
}

const struct staging_guard RECORDING_GUARD = {judge_recording, say_kept, NULL};

static int refuse_cut_figures(const struct staging *staging)
{
    struct listing files;
    int status = STATUS_OK;
    folder_list(staging->folder, &files);
    for (size_t i = 0; i < files.count && status == STATUS_OK; i++) {
        char *staged = string_format("%s/%s", staging->folder, files.names[i]);
        if (is_cut_short(staged))
            status = refuse("nothing written: gnuplot could not finish %s. Is the disk that holds %s full?",
                            files.names[i], staging->destination);
        free(staged);
    }
    listing_free(&files);
    return status;
}

int output_publish(struct staging *staging, const struct arguments *arguments, char *const *inputs,
                   size_t input_count)
{
    if (refuse_cut_figures(staging) != STATUS_OK)
        return STATUS_UNUSABLE;
    int failure = seal_folder(staging->folder);
    struct staging_guard guard = {judge, say_kept, &(struct publishing){arguments, inputs, input_count}};
    if (!failure)
        failure = staging_publish(staging, &guard);
    const char *obstacle = staging->obstacle;
    if (obstacle && !path_is_regular(obstacle))
        refuse("nothing written: the output would replace %s, which is not a regular file", obstacle);
    else if (failure && !obstacle)
        refuse("cannot write in %s: %s", staging->destination, strerror(failure));
    return failure ? STATUS_UNUSABLE : STATUS_OK;
}

static bool export_to(const char *path, export_writer *write, const struct analysis *const *runs,
                      size_t count, struct error *error)
{
    if (!write)
        return export_sqlite(path, runs, count, error);
    FILE *file = fopen(path, "we");
    if (file)
        write(file, runs, count);
    int failure = file_close(file, file && ferror(file) ? errno : 0);
    return !failure || error_set(error, "cannot write it: %s", strerror(failure));
}

int output_runs(const struct arguments *arguments, export_writer *write, const struct analysis *const *runs,
                size_t count, char *const *inputs, size_t input_count)
{
    const char *path = option_text(arguments, "output");
    if (write && strcmp(path, "-") == 0) {
        progress_step(NULL);
        write(stdout, runs, count);
        return fflush(stdout) != 0 || ferror(stdout) ? refuse_output(errno) : STATUS_OK;
    }
    struct staging staging;
    int status = output_begin_beside(&staging, path);
    if (status == STATUS_OK) {
        struct error error = {0};
        char *staged = string_format("%s/%s", staging.folder, path_base(path));
        progress_step("Writing");
        bool written = export_to(staged, write, runs, count, &error);
        progress_step(NULL);
        status =
            written ? output_publish(&staging, arguments, inputs, input_count) : refuse_error(path, &error);
        free(staged);
    }
    staging_end(&staging);
    return status;
}

char *leftovers_find(const struct staging *staging)
{
    enum {
        MOST_NAMED = 4
    };
    struct listing files;
    struct text names = {0};
    size_t count = 0;
    folder_list(staging->destination, &files);
    for (size_t i = 0; i < files.count; i++) {
        char *earlier = string_format("%s/%s", staging->destination, files.names[i]);
        char *staged = string_format("%s/%s", staging->folder, files.names[i]);
        bool ours = fnmatch("page-[0-9]*.html", files.names[i], 0) == 0 || is_figure(earlier);
        if (ours && !path_exists(staged) && count++ < MOST_NAMED)
            text_join(&names, ", ", files.names[i]);
        free(staged);
        free(earlier);
    }
    if (count > MOST_NAMED)
        text_addf(&names, " and %zu more", count - MOST_NAMED);
    listing_free(&files);
    return names.data;
}
