#include "plots/figure.h"

#include "os/files.h"
#include "os/process.h"
#include "plots/latex_text.h"
#include "plots/parts/lettering.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_COMPLAINT = 400
};

void figure_free(struct figure *figure)
{
    free(figure->title);
    free(figure->caption);
    free(figure->note);
    text_free(&figure->script);
    text_free(&figure->data);
    *figure = (struct figure){0};
}

const char *figure_format_extension(enum figure_format format)
{
    static const char *const EXTENSIONS[FIGURE_FORMAT_COUNT] = {"svg", "png", "pdf"};
    return EXTENSIONS[format];
}

static bool write_file(const struct staging *staging, const char *stem, const char *extension,
                       const struct text *text, struct error *error)
{
    char *name = string_format("%s.%s", stem, extension);
    int failure = staging_write(staging, name, text->data, text->length);
    free(name);
    return !failure || error_set(error, "cannot write %s.%s: %s", stem, extension, strerror(failure));
}

bool figure_write(const struct figure *figure, const struct staging *staging, const char *stem,
                  enum figure_format format, struct error *error)
{
    struct text script = {0};
    text_addf(&script,
              "# A figure by umscope, for gnuplot 5.2 or later. Edit it, then draw it from any folder:\n"
              "#     gnuplot THIS.gp\n"
              "#     gnuplot -e \"format = 'pdf'\" THIS.gp\n\n"
              "if (!exists('format')) { format = '%s' }\n"
              "name = ",
              figure_format_extension(format));
    lettering_quote_bytes(&script, stem);
    text_addf(&script, "\n%s", figure->script.data);
    struct text caption = {0};
    text_addf(&caption, "%s.\n%s\n", figure->title, figure->caption);
    struct text latex = {0};
    text_add(&latex, "\\caption{");
    latex_escape(&latex, caption.data, true);
    latex.data[--latex.length] = '\0'; /* the last line's end */
    text_add(&latex, "}\\label{fig:");
    latex_key(&latex, stem);
    text_add(&latex, "}\n");
    bool written = write_file(staging, stem, "gp", &script, error) &&
                   write_file(staging, stem, "dat", &figure->data, error) &&
                   (!figure->needs_caption || (write_file(staging, stem, "caption.txt", &caption, error) &&
                                               write_file(staging, stem, "caption.tex", &latex, error)));
    text_free(&latex);
    text_free(&caption);
    text_free(&script);
    return written;
}

/* gnuplot echoes the offending command first; the reason comes last. */
static char *last_line(char *output)
{
    size_t length = strlen(output);
    while (length && isspace((unsigned char)output[length - 1]))
        output[--length] = '\0';
    const char *line = strrchr(output, '\n');
    line = line ? line + 1 : output;
    return text_clean(line + strspn(line, " \t"), LONGEST_COMPLAINT);
}

static bool drew(const char *folder, const char *stem, const char *extension, struct process_result *result,
                 struct error *error)
{
    char *picture = string_format("%s/%s.%s", folder, stem, extension);
    bool done = result->status == 0 && path_is_regular(picture);
    if (!done) {
        char *reason = last_line(result->output);
        error_record(error, 0, "gnuplot did not draw %s.%s (exit status %d)%s%s", stem, extension,
                     result->status, *reason ? ": " : "", reason);
        free(reason);
        remove(picture); /* half a picture is worse than none */
    }
    free(picture);
    return done;
}

enum render_result figure_render(const char *folder, const char *stem, enum figure_format format,
                                 struct error *error)
{
    /* Found before the child changes folder, since PATH may hold relative entries. */
    char *found = program_find("gnuplot");
    char *gnuplot = found ? realpath(found, NULL) : NULL;
    free(found);
    if (!gnuplot) {
        error_record(error, 0, "gnuplot is not installed (Debian and Ubuntu: gnuplot-nox)");
        return RENDER_NO_GNUPLOT;
    }
    const char *extension = figure_format_extension(format);
    char *choice = string_format("format = '%s'", extension);
    char *script = string_format("./%s.gp", stem);
    const char *const arguments[] = {gnuplot, "--default-settings", "-e", choice, script, NULL};
    struct process_result result;
    int failure =
        process_run(&(struct process){.arguments = arguments, .folder = folder, .capture = true}, &result);
    bool done = failure ? error_set(error, "cannot run gnuplot: %s", strerror(failure))
                        : drew(folder, stem, extension, &result, error);
    free(result.output);
    free(script);
    free(choice);
    free(gnuplot);
    return done ? RENDER_DONE : RENDER_FAILED;
}
