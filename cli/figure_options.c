#include "cli/figure_options.h"

#include "cli/console.h"
#include "trace/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SHORTEST_SIDE POINTS_PER_INCH
#define LONGEST_SIDE (50 * POINTS_PER_INCH)
#define SMALLEST_FONT 4.0
#define LARGEST_FONT 48.0

const struct option FIGURE_OPTIONS[] = {
    {.name = "theme",
     .type = OPTION_CHOICE,
     .value = "screen|paper|grey",
     .help =
         "paper and grey leave the title and footnotes to NAME.caption.txt; grey needs no colour [screen]"},
    {.name = "width",
     .type = OPTION_TEXT,
     .value = "LENGTH",
     .help = "of a figure, in in, cm, mm or pt, such as 3.3in for one column [12.5in on screen, else 7in]"},
    {.name = "height", .type = OPTION_TEXT, .value = "LENGTH", .help = "of a figure [what its data needs]"},
    {.name = "font-size",
     .type = OPTION_TEXT,
     .value = "PT",
     .help = "of the text in a figure [8; 10.5 on a wide screen figure]"},
    {.name = "gap-whiskers",
     .type = OPTION_FLAG,
     .help = "where a ratio has no uncertainty to draw, show how it depends on --gap"},
    {0},
};

const struct option SWEEP_OPTIONS[] = {
    {.name = "x",
     .type = OPTION_TEXT,
     .value = "FACTOR",
     .help = "what a sweep runs along [the factor with most numbers]"},
    {.name = "y",
     .type = OPTION_CHOICE,
     .value = "value|ratio|speedup|weak",
     .help =
         "what a sweep shows of the metric; weak is the efficiency of weak scaling [ratio with --baseline, "
         "else speedup against GPUs, else value]"},
    {.name = "lines",
     .type = OPTION_TEXT,
     .value = "FACTOR",
     .help = "a line of a sweep for each of its values"},
    {.name = "panels",
     .type = OPTION_TEXT,
     .value = "FACTOR",
     .help = "a panel of a sweep for each of its values"},
    {.name = "log",
     .type = OPTION_CHOICE,
     .value = "none|x|y|xy",
     .help = "which axes of a sweep are logarithmic [as the data need]"},
    {.name = "x-title",
     .type = OPTION_TEXT,
     .value = "TEXT",
     .help = "the title under a sweep, with its unit [the factor's name]"},
    {0},
};

/* NaN unless it is a number with one of the units. A bare number counts in `bare` points. */
static double points_of(const char *text, double bare)
{
    static const struct {
        const char *name;
        double points;
    } UNITS[] = {
        {"in", POINTS_PER_INCH}, {"cm", POINTS_PER_INCH / 2.54}, {"mm", POINTS_PER_INCH / 25.4}, {"pt", 1}};
    char *unit;
    double number = strtod(text, &unit);
    unit += strspn(unit, " ");
    for (size_t i = 0; i < COUNT_OF(UNITS); i++)
        if (strcmp(unit, UNITS[i].name) == 0)
            return number * UNITS[i].points;
    return *unit ? NAN : number * bare;
}

static int read_side(const struct arguments *arguments, const char *name, double *points)
{
    const char *text = option_text(arguments, name);
    *points = text ? points_of(text, NAN) : 0;
    if (!text || (*points >= SHORTEST_SIDE && *points <= LONGEST_SIDE))
        return STATUS_OK;
    return refuse_usage(arguments,
                        "--%s takes a length from 1in to 50in with its unit, such as 3.3in, 8.4cm, 84mm or "
                        "240pt, not '%s'.",
                        name, text);
}

int read_figure_options(const struct arguments *arguments, struct figure_style *style)
{
    const char *font = option_text(arguments, "font-size");
    *style = (struct figure_style){.theme = (enum theme)option_number(arguments, "theme", THEME_SCREEN),
                                   .font_size = font ? points_of(font, 1) : 0,
                                   .gap_whiskers = option_given(arguments, "gap-whiskers")};
    if (font && !(style->font_size >= SMALLEST_FONT && style->font_size <= LARGEST_FONT))
        return refuse_usage(arguments,
                            "--font-size takes points from %g to %g, such as 8 or 7.5pt, not '%s'.",
                            SMALLEST_FONT, LARGEST_FONT, font);
    int status = read_side(arguments, "width", &style->width);
    return status == STATUS_OK ? read_side(arguments, "height", &style->height) : status;
}

const char *sweep_option_given(const struct arguments *arguments)
{
    const struct option *option = SWEEP_OPTIONS;
    while (option->name && !option_given(arguments, option->name))
        option++;
    return option->name;
}

static int read_factor(const struct arguments *arguments, const struct run_table *table, const char *option,
                       size_t *factor)
{
    const char *name = option_text(arguments, option);
    *factor = name ? run_table_factor(table, name) : NOT_IN_TABLE;
    if (!name || (*factor != NOT_IN_TABLE && !(table->within_runs & FACTOR_BIT(*factor))))
        return STATUS_OK;
    struct text names = {0};
    for (size_t i = 0; i < table->factor_count; i++)
        if (!(table->within_runs & FACTOR_BIT(i)))
            text_join(&names, ", ", table->factors[i].name);
    int status =
        refuse("--%s %s: a sweep of these runs can take %s. --pattern gives factors from the files' names",
               option, name, names.length ? names.data : "no factor");
    text_free(&names);
    return status;
}

int read_sweep_options(const struct arguments *arguments, const struct run_table *table,
                       struct sweep_request *request, struct sweep_axes *axes)
{
    *axes = (struct sweep_axes){option_text(arguments, "x-title"),
                                (enum log_axes)option_number(arguments, "log", LOG_AS_NEEDED)};
    request->y = (enum sweep_y)(SWEEP_METRIC + option_number(arguments, "y", SWEEP_CHOSEN - SWEEP_METRIC));
    int status = read_factor(arguments, table, "x", &request->x);
    if (status == STATUS_OK)
        status = read_factor(arguments, table, "lines", &request->lines);
    return status == STATUS_OK ? read_factor(arguments, table, "panels", &request->panels) : status;
}
