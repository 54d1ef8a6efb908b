#include "cli/output.h"

#include "cli/console.h"
#include "os/files.h"
#include "report/render/csv.h"
#include "report/render/latex.h"
#include "report/render/markdown.h"
#include "report/render/terminal.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

const struct option TABLE_OPTIONS[] = {
    {.name = "json", .help = "print JSON, in nanoseconds and bytes"},
    {.name = "csv", .help = "print the main table as CSV, in nanoseconds and bytes"},
    {.name = "markdown", .help = "print Markdown, for a pull request or a notebook"},
    {.name = "latex", .help = "print the tables as LaTeX, for a paper that uses booktabs"},
    {0},
};

size_t output_width(void)
{
    enum {
        USUAL = 100,
        NARROWEST = 50
    };
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || !size.ws_col)
        return USUAL;
    return (size_t)max64(NARROWEST, min64(size.ws_col - 1, USUAL));
}

static bool wants_colour(void)
{
    const char *refusal = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    return isatty(STDOUT_FILENO) && !(refusal && *refusal) && terminal && strcmp(terminal, "dumb") != 0;
}

int print_text(struct text *text)
{
    progress_step(NULL);
    bool written =
        (!text->length || fwrite(text->data, 1, text->length, stdout) == text->length) && fflush(stdout) == 0;
    int failure = errno;
    text_free(text);
    return written ? STATUS_OK : refuse("cannot write the output: %s", strerror(failure));
}

int print_document(const struct arguments *arguments, struct document *document)
{
    struct text text = {0};
    if (option_given(arguments, "markdown"))
        markdown_render(&text, document);
    else if (option_given(arguments, "latex"))
        latex_render(&text, document);
    else
        terminal_render(&text, document, (struct terminal){output_width(), wants_colour()});
    document_free(document);
    return print_text(&text);
}

int print_json(json_t *document)
{
    struct text text = {0};
    json_render(&text, document);
    json_decref(document);
    return print_text(&text);
}

int print_csv(struct table *table)
{
    struct text text = {0};
    csv_render(&text, table);
    table_free(table);
    return print_text(&text);
}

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

int output_write(const struct staging *staging, const char *name, struct text *text)
{
    int failure = staging_write(staging, name, text->data, text->length);
    text_free(text);
    return failure ? refuse("cannot write %s in %s: %s", name, staging->destination, strerror(failure))
                   : STATUS_OK;
}

int output_publish(struct staging *staging, const char *const *inputs, size_t input_count)
{
    char *obstacle;
    int failure = staging_publish(staging, inputs, input_count, &obstacle);
    if (obstacle)
        refuse("nothing written: the output would replace %s, which is %s", obstacle,
               path_is_regular(obstacle) ? "an input" : "not a regular file");
    else if (failure)
        refuse("cannot write in %s: %s", staging->destination, strerror(failure));
    free(obstacle);
    return failure ? STATUS_UNUSABLE : STATUS_OK;
}
