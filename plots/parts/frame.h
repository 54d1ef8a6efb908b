/* What every figure has around its drawing: its size, title, key and footnotes, and the caveats about its
 * runs. */
#ifndef UMSCOPE_PLOTS_PARTS_FRAME_H
#define UMSCOPE_PLOTS_PARTS_FRAME_H

#include "plots/figure.h"
#include "plots/parts/canvas.h"
#include "plots/parts/naming.h"

/* Some runs, of which the first few are named. Starts as {0}. */
struct roll {
    const struct run *first[MOST_LISTED];
    size_t count;
};

void roll_add(struct roll *roll, const struct run *run);
/* Adds the footnote "LEAD: a, b, c and others.", unless the roll is empty. */
void roll_footnote(struct canvas *canvas, const struct roll *roll, const char *lead);

/* Starts as {0}. Add every run that the figure draws on. */
struct caveats {
    struct roll synthetic, incomplete, limited;
    bool any_measured, any_whole;
};

void caveats_add(struct caveats *caveats, const struct run *run);

/* How to draw one subject. `draw` may be called several times, and is false if it is too wide. */
struct layouts {
    bool (*draw)(struct canvas *canvas, void *subject);
    void *subject;
    const char *advice;     /* what to leave out if it does not fit, as an order without a capital */
    bool has_second_choice; /* see the canvas's `second_choice` */
};

/* Whether it is a screen figure with room for remarks beside its bars. */
bool style_is_roomy(const struct figure_style *style);

/* Makes the figure of the first layout that fits the width and can be stretched to a fitting height. */
bool frame_compose(struct figure *figure, const struct figure_style *style, struct layouts layouts,
                   struct error *error);

/* Sets the title and how to read the figure, and stamps synthetic data. Both texts may be any bytes. */
void frame_open(struct canvas *canvas, const struct caveats *caveats, const char *title, const char *guide);

/* For a guide. */
void describe_whiskers(struct text *guide, bool over_repeats, bool of_estimates);

struct key_entry {
    const char *text;
    const char *colour;
    enum shape shape;
    bool marked; /* a line that has markers */
};

/* Draws a key on as many lines as it takes: from `left`, unless it then takes more. */
void frame_key(struct canvas *canvas, double left, const struct key_entry *entries, size_t count);

/* A label of any bytes, with a note if it has to be shortened to the label's width. */
void frame_name(struct canvas *canvas, struct label label, const char *raw);

/* For the figure's reader, so it names no command. Each is kept once. */
PRINTF_LIKE(2) void frame_footnote(struct canvas *canvas, const char *format, ...);
/* For whoever asked for the figure: what was left out, and how to get it. */
PRINTF_LIKE(2) void frame_note(struct canvas *canvas, const char *format, ...);

#endif
