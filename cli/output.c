#include "cli/output.h"

#include "cli/console.h"
#include "cli/inputs.h"
#include "os/threads.h"
#include "report/notes.h"
#include "report/render/csv.h"
#include "report/render/document.h"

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

int refuse_output(int failure)
{
    /* A reader such as `head` has had enough, and main() will die of SIGPIPE in silence. */
    return failure == EPIPE ? STATUS_UNUSABLE : refuse("cannot write the output: %s", strerror(failure));
}

int print_text(struct text *text)
{
    progress_step(NULL);
    bool written =
        (!text->length || fwrite(text->data, 1, text->length, stdout) == text->length) && fflush(stdout) == 0;
    int failure = errno;
    text_free(text);
    return written ? STATUS_OK : refuse_output(failure);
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

enum {
    BATCHES_AT_A_TIME = 16,
    ROWS_AT_A_TIME = 256
};

struct rendered_rows {
    const struct runs_view *view;
    size_t first;
    struct text texts[BATCHES_AT_A_TIME];
};

static void render_batch(void *context, size_t batch)
{
    struct rendered_rows *rows = context;
    size_t count = rows->view->table->row_count;
    size_t first = rows->first + batch * ROWS_AT_A_TIME;
    struct table *table =
        runs_table(rows->view, first, (size_t)min64(ROWS_AT_A_TIME, (int64_t)(count - first)));
    (first ? csv_render_rows : csv_render)(&rows->texts[batch], table);
    table_free(table);
}

static int print_runs_as_csv(const struct runs_view *view, unsigned threads)
{
    int status = STATUS_OK;
    size_t count = view->table->row_count;
    for (size_t first = 0; first < count && status == STATUS_OK;
         first += (size_t)BATCHES_AT_A_TIME * ROWS_AT_A_TIME) {
        struct rendered_rows rows = {.view = view, .first = first};
        size_t batches =
            (size_t)min64(BATCHES_AT_A_TIME, (int64_t)((count - first - 1) / ROWS_AT_A_TIME + 1));
        parallel_for(batches, threads, render_batch, &rows);
        for (size_t i = 0; i < batches; i++) {
            status = status == STATUS_OK ? print_text(&rows.texts[i]) : status;
            text_free(&rows.texts[i]);
        }
    }
    return status;
}

static int print_runs_as_json(const struct runs_view *view)
{
    int status = STATUS_OK;
    struct text text = {0};
    text_add(&text, "{\"schema\": 1, \"runs\": [");
    for (size_t i = 0; i < view->table->row_count && status == STATUS_OK; i++) {
        text_add(&text, i ? ",\n" : "\n");
        json_render_line(&text, runs_row_json(view, i));
        if (i % ROWS_AT_A_TIME == 0)
            status = print_text(&text);
    }
    if (status != STATUS_OK)
        return status;
    text_add(&text, "\n], \"unread\": ");
    json_render_line(&text, unread_json(view->table));
    text_add(&text, "}\n");
    return print_text(&text);
}

int print_runs(const struct arguments *arguments, const struct runs_view *view)
{
    if (option_given(arguments, "csv"))
        return print_runs_as_csv(view, inputs_threads(arguments));
    if (option_given(arguments, "json"))
        return print_runs_as_json(view);
    struct document document = {0};
    runs_describe(&document, view, SIZE_MAX);
    return print_document(arguments, &document);
}
