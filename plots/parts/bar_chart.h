/* A lineup's bars in one or two panels: as rows or as columns, whichever suits the page. */
#ifndef UMSCOPE_PLOTS_PARTS_BAR_CHART_H
#define UMSCOPE_PLOTS_PARTS_BAR_CHART_H

#include "plots/parts/axis.h"
#include "plots/parts/lineup.h"

enum {
    PIECE_LIMIT = 6,
    BAR_KEY_LIMIT = 12
};

struct bar_value {
    double ends[PIECE_LIMIT]; /* of its pieces, which follow each other from 0, or from 1 for a ratio */
    const char *colours[PIECE_LIMIT];
    size_t piece_count;
    double low, high;   /* of its whisker; equal for none */
    struct name text;   /* after the bar; may be "", as may the next */
    struct name remark; /* a phrase, beside the panel where there is room and otherwise in a footnote */
};

struct bar_panel {
    struct name title;
    enum axis_quantity quantity;
    struct bar_value *values; /* one for each bar of the lineup */
};

/* Starts as {0} but for its lineup. */
struct bar_chart {
    struct lineup lineup;
    struct bar_panel panels[2];
    size_t panel_count;
    struct key_entry key[BAR_KEY_LIMIT];
    size_t key_count;
    bool keyed; /* colours tell the bars of a group apart, in place of labels */
    struct name title;
    struct text guide, footnotes; /* the latter has one on each line */
};

/* Returns its values, to be filled in. */
struct bar_value *bar_chart_add_panel(struct bar_chart *chart, const char *title,
                                      enum axis_quantity quantity);
/* Nothing is added for an amount of zero. */
void bar_add_piece(struct bar_value *value, double amount, const char *colour);
/* Adds a mark after a bar's text, and the footnote that explains it. */
void bar_chart_mark(struct bar_chart *chart, struct bar_value *value, const char *mark, const char *footnote);
/* Puts in the key those of the entries whose colour some bar of the last panel has. */
void bar_chart_key(struct bar_chart *chart, const struct key_entry *entries, size_t count);
bool bar_chart_compose(struct figure *figure, const struct figure_style *style, struct bar_chart *chart,
                       struct error *error);
void bar_chart_free(struct bar_chart *chart);

#endif
