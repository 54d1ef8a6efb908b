#include "cli/figure_options.h"

#include "cli/console.h"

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
