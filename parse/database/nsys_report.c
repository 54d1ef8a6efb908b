/* Nsight Systems' own reports have no public layout, so nsys exports them to scratch space for us. */
#include "os/files.h"
#include "os/process.h"
#include "os/staging.h"
#include "parse/format.h"
#include "trace/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool sniff_nsys_report(const char *head, size_t length)
{
    (void)length;
    return string_starts(head, "NVIDIA Tegra Profiler Report");
}

/* As a shell reads it back. */
static char *quoted_path(const char *path)
{
    static const char PLAIN[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,@";
    bool plain = !path[strspn(path, PLAIN)];
    struct text quoted = {0};
    text_add(&quoted, plain ? "" : "'");
    for (const char *at = path; *at; at++)
        text_add_bytes(&quoted, *at == '\'' ? "'\\''" : at, *at == '\'' ? 4 : 1);
    text_add(&quoted, plain ? "" : "'");
    return text_take(&quoted);
}

static bool refuse_without_nsys(const char *name, struct error *error)
{
    name = name && strcmp(name, "-") != 0 ? name : "report.nsys-rep";
    const char *extension = strrchr(path_base(name), '.');
    char *export =
        string_format("%.*s.sqlite", (int)(extension ? (size_t)(extension - name) : strlen(name)), name);
    char *from = quoted_path(name);
    char *to = quoted_path(export);
    error_record(
        error, 0,
        "it is an Nsight Systems report, and nsys is not on PATH to decode it; where nsys is installed, "
        "run `nsys export --type sqlite -o %s %s`, and give umscope the result",
        to, from);
    free(export);
    free(from);
    free(to);
    return false;
}

/* What nsys said last, without its progress bars. */
static char *last_words(const char *output)
{
    enum {
        KEPT = 400
    };
    const char *bar = strrchr(output, '\r');
    const char *after = bar ? strchr(bar, ']') : NULL;
    const char *start = after && after[1 + strspn(after + 1, " \n")] ? after + 1 : output;
    start += strspn(start, " \n");
    size_t length = strlen(start);
    while (length && strchr(" \n\r", start[length - 1]))
        length--;
    return length > KEPT ? string_slice(start + length - KEPT, KEPT) : string_slice(start, length);
}

/* nsys goes by a report's extension and may write beside it, so it gets a link in the scratch folder. */
static bool export_report(const char *report, const char *folder, const char *export, struct error *error)
{
    char *target = realpath(report, NULL);
    char *link = string_format("%s/report.nsys-rep", folder);
    char *old_link = string_format("%s/report.qdrep", folder);
    int failure = !target || symlink(target, link) != 0 || symlink(target, old_link) != 0 ? errno : 0;
    struct process_result result = {0};
    /* Before 2021.4, nsys knows only the older extension. */
    const char *links[] = {link, old_link};
    char *complaint = NULL;
    bool exported = false;
    for (size_t i = 0; i < COUNT_OF(links) && !failure && !exported; i++) {
        const char *arguments[] = {"nsys", "export", "--type", "sqlite", "--output", export, links[i], NULL};
        unlink(export);
        failure = process_run(&(struct process){.arguments = arguments, .capture = true}, &result);
        exported = !failure && result.status == 0 && path_is_regular(export);
        if (!failure && !complaint)
            complaint = last_words(result.output ? result.output : "");
        free(result.output);
        result.output = NULL;
    }
    if (failure)
        error_record(error, 0, "cannot run `nsys export` on it: %s", strerror(failure));
    else if (!exported)
        error_record(error, 0,
                     "`nsys export` failed; the report is damaged, or from a newer nsys than this one: %s",
                     complaint);
    free(complaint);
    free(target);
    free(link);
    free(old_link);
    return exported;
}

bool load_nsys_report(struct source *source, const struct read_options *options, struct sink *sink,
                      struct error *error)
{
    char *nsys = program_find("nsys");
    if (!nsys)
        return refuse_without_nsys(source->name, error);
    free(nsys);
    const char *report = source_path(source, error);
    if (!report)
        return false;
    struct staging scratch = {0};
    int failure = staging_scratch(&scratch);
    bool loaded = false;
    if (failure) {
        error_record(error, 0, "cannot make a scratch folder for `nsys export`: %s; set TMPDIR",
                     strerror(failure));
    } else {
        char *export = string_format("%s/export.sqlite", scratch.folder);
        loaded = export_report(report, scratch.folder, export, error) &&
                 read_database(export, options, sink, error);
        free(export);
    }
    staging_end(&scratch);
    return loaded;
}
