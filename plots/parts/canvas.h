/*
 * A figure under construction: the generated part of its script, its data, and the space that is taken.
 * Lengths are in em, the size of the body text, from the top left corner. Colours are names from
 * plots/script/.
 */
#ifndef UMSCOPE_PLOTS_PARTS_CANVAS_H
#define UMSCOPE_PLOTS_PARTS_CANVAS_H

#include "plots/figure.h"
#include "plots/parts/lettering.h"
#include "trace/units.h"

#define LINE 1.25       /* from one line of text to the next */
#define SMALL_LINE 1.05 /* the least for small text */
#define LABEL_GAP 0.45  /* between a label and what it names */
#define TICK 0.3
#define NARROW 45.0

struct box {
    double left, top, right, bottom;
};

/* In the order that they are drawn. */
enum shape {
    SHAPE_AREA, /* neighbours join without a seam */
    SHAPE_BAR,
    SHAPE_WHISKER,
    SHAPE_LINE,
    SHAPE_MARKER,
    SHAPE_COUNT
};

/* frame_compose() makes one for each attempt at a layout. */
struct canvas {
    struct figure_style style; /* with its width and font size settled */
    double width, left, right; /* of the page, and inside its margins */
    double y;                  /* the top of what is still blank */
    double stretch;            /* see canvas_stretched() */
    bool second_choice;        /* of layout, as the first did not fit */
    double whisker_cap;        /* half its width */

    struct text layout, scales, tables[SHAPE_COUNT];
    struct text line_colours, marker_colours;
    bool in_line;      /* the next point goes on from the last */
    bool rare_letters; /* in some label */
    size_t scale_count;
    struct box *taken;
    size_t taken_count, taken_capacity;
    char *title;
    struct text caption, footnotes, note;
};

/* Whether the title and footnotes are drawn, and there is room for remarks. */
static inline bool on_screen(const struct canvas *canvas)
{
    return canvas->style.theme == THEME_SCREEN;
}

/* A height that gives way, down to `least`, or grows, so that the figure is as tall as it must be. */
static inline double canvas_stretched(const struct canvas *canvas, double least, double natural)
{
    return least + (natural - least) * canvas->stretch;
}

/* Whether it is about as wide as one column of a paper. */
static inline bool canvas_is_narrow(const struct canvas *canvas)
{
    return canvas->width < NARROW;
}

static inline bool on_wide_screen(const struct canvas *canvas)
{
    return on_screen(canvas) && !canvas_is_narrow(canvas);
}

void canvas_free(struct canvas *canvas);

enum align {
    ALIGN_LEFT,
    ALIGN_CENTRE,
    ALIGN_RIGHT
};

struct label {
    double x, y; /* y is the middle of the text */
    enum text_style style;
    enum align align;
    double width; /* longer text is shortened; 0 for as much as the page has */
    bool upright; /* it reads upwards, aligned at y, and x is its middle */
};

enum line_style {
    LINE_AXIS,
    LINE_FRAME,
    LINE_REFERENCE,
    LINE_RULE,
    LINE_GRID
};

/* The text may be any bytes. Returns the space that it takes. */
struct box canvas_label(struct canvas *canvas, struct label label, const char *raw);
/* Draws the label only if all of it fits its width, is on the page, and touches nothing taken. */
bool canvas_try_label(struct canvas *canvas, struct label label, const char *raw);
/* Keeps canvas_try_label() away from something drawn. */
void canvas_take(struct canvas *canvas, struct box box);

void canvas_line(struct canvas *canvas, struct box from_to, enum line_style style);
/* From side to side of a box: level at the height `at`, or else upright there. */
void canvas_rule(struct canvas *canvas, struct box box, bool level, double at, enum line_style style);
void canvas_outline(struct canvas *canvas, struct box box, enum line_style style);
/* Behind the data. */
void canvas_fill(struct canvas *canvas, struct box box, const char *colour);
/* Starts a part of the script. The comment is our own text, never a profile's. */
void canvas_section(struct canvas *canvas, const char *comment);

/* Takes values in a real unit to places on the page. {0} is the page itself. */
struct scale {
    size_t number;
    double start, step;
    bool logarithmic;
};

/* Some values on a scale. */
struct reach {
    struct scale scale;
    double from, to;
};

/* The scale that puts `values` at `places`, each as {from, to}. `unit` is our own text. */
struct scale canvas_scale(struct canvas *canvas, const double values[2], const double places[2],
                          bool logarithmic, const char *unit);
double scale_place(struct scale scale, double value);

static inline struct reach on_page(double from, double to)
{
    return (struct reach){.from = from, .to = to};
}

/*
 * Adds a row to the data. Lines and markers use only `from`; a line goes on from the row before, until
 * canvas_break_line(). `about`, a comment on the row, may be any bytes or NULL.
 */
void canvas_add(struct canvas *canvas, enum shape shape, struct reach x, struct reach y, const char *colour,
                const char *about);
void canvas_break_line(struct canvas *canvas);
/* Says what the next rows are about, in any bytes. */
void canvas_comment(struct canvas *canvas, enum shape shape, const char *about);

/* The scales, the layout and the list of tables, for a script; and the tables, for its data. */
void canvas_write(const struct canvas *canvas, struct text *script, struct text *data);

/* The unit of time in all data. */
static inline double in_ms(int64_t ns)
{
    return (double)ns / MILLISECOND;
}

#endif
