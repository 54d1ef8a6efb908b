#include "plots/parts/bar_chart.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SHORTEST_AXIS 3.5
#define PANEL_GAP 0.9
#define THINNEST_COLUMN 0.4
#define WIDEST_COLUMN 4.0
#define LONGEST_UPRIGHT_NAME 9.0
#define SHARED_SCALE_RANGE 12.0 /* groups further apart than this factor each get their own scale */

enum {
    MOST_ROWS_IN_PRINT = 14,      /* more bars take less of a wide page as columns */
    MOST_ROWS_OF_LONG_NAMES = 32, /* which would stand upright under columns */
    MOST_FOOTNOTED_REMARKS = 8,
    MOST_NAMED_IN_A_REMARK = 10
};

struct bar_layout {
    struct canvas *canvas;
    const struct bar_chart *chart;
    const struct lineup *lineup;
    bool upright;
    double start, pitch,
        gap; /* across the bars: where they begin, from one to the next, and between groups */
};

struct bar_value *bar_chart_add_panel(struct bar_chart *chart, const char *title, enum axis_quantity quantity)
{
    struct bar_value *values = memory_zeroed(chart->lineup.count, sizeof *values);
    chart->panels[chart->panel_count++] = (struct bar_panel){named("%s", title), quantity, values};
    return values;
}

static double bar_end(const struct bar_value *value)
{
    return value->piece_count ? value->ends[value->piece_count - 1] : 0;
}

void bar_add_piece(struct bar_value *value, double amount, const char *colour)
{
    if (amount <= 0)
        return;
    value->ends[value->piece_count] = bar_end(value) + amount;
    value->colours[value->piece_count++] = colour;
}

void bar_chart_mark(struct bar_chart *chart, struct bar_value *value, const char *mark, const char *footnote)
{
    value->text = named("%s%s", value->text.text, mark);
    text_addf(&chart->footnotes, "%s %s\n", mark + (*mark == ' '), footnote);
}

void bar_chart_key(struct bar_chart *chart, const struct key_entry *entries, size_t count)
{
    const struct bar_value *values = chart->panels[chart->panel_count - 1].values;
    for (const struct key_entry *entry = entries; entry < entries + count; entry++) {
        bool used = false;
        for (size_t bar = 0; bar < chart->lineup.count; bar++)
            for (size_t piece = 0; piece < values[bar].piece_count; piece++)
                used |= values[bar].colours[piece] == entry->colour;
        if (used)
            chart->key[chart->key_count++] = *entry;
    }
}

static double middle_of(const struct bar_layout *layout, size_t bar)
{
    return layout->start + layout->pitch * ((double)bar + 0.5) +
           layout->gap * ((double)layout->lineup->bars[bar].group + 0.5);
}

static double group_middle(const struct bar_layout *layout, const struct lineup_group *group)
{
    return middle_of(layout, group->first) + layout->pitch * ((double)group->count - 1) / 2;
}

static double end_of_bars(const struct bar_layout *layout)
{
    return middle_of(layout, layout->lineup->count - 1) + (layout->pitch + layout->gap) / 2;
}

static double group_peak(const struct lineup *lineup, const struct bar_panel *panel, size_t bar)
{
    const struct lineup_group *group = &lineup->groups[lineup->bars[bar].group];
    double peak = 0;
    for (size_t i = group->first; i < group->first + group->count; i++)
        peak = fmax(peak, fmax(bar_end(&panel->values[i]), panel->values[i].high));
    return peak;
}

/* In percent if each group needs a scale of its own. */
static struct axis axis_of(const struct bar_layout *layout, const struct bar_panel *panel)
{
    const struct lineup *lineup = layout->lineup;
    double least = INFINITY;
    double most = 0;
    for (size_t i = 0; i < lineup->count; i++) {
        const struct bar_value *value = &panel->values[i];
        double peak = group_peak(lineup, panel, i);
        most = fmax(most, peak);
        if (value->piece_count && panel->quantity == QUANTITY_RATIO)
            least = fmin(least, value->low < value->high ? fmin(value->low, bar_end(value)) : bar_end(value));
        else if (value->piece_count)
            least = fmin(least, peak);
    }
    if (panel->quantity == QUANTITY_RATIO)
        return (struct axis){QUANTITY_RATIO, fmin(1, least) / pow(fmax(2, most / least), 0.03),
                             fmax(most, least < 0.5 ? 1 : 2), true, .upright = layout->upright};
    bool shared = most <= SHARED_SCALE_RANGE * least || lineup->count == lineup->group_count;
    return (struct axis){shared ? panel->quantity : QUANTITY_PERCENT, 0, shared ? most : 100,
                         .upright = layout->upright};
}

static struct name title_of(const struct bar_layout *layout, const struct bar_panel *panel)
{
    struct axis axis = axis_fit(axis_of(layout, panel), SHORTEST_AXIS);
    return axis.quantity == QUANTITY_PERCENT ? named("%s (%% of group's largest)", panel->title.text)
                                             : axis_title(&axis, panel->title.text);
}

static double text_width(const char *raw, enum text_style style)
{
    return lettering_width(name_of_text(raw).text, style);
}

static double widest_value(const struct lineup *lineup, const struct bar_panel *panel)
{
    double width = 0;
    for (size_t i = 0; i < lineup->count; i++)
        width = fmax(width,
                     panel->values[i].piece_count ? text_width(panel->values[i].text.text, TEXT_SMALL) : 0);
    return width;
}

static double widest_label(const struct bar_layout *layout)
{
    double width = 0;
    for (size_t i = 0; i < layout->lineup->count && !layout->chart->keyed; i++)
        width = fmax(width, text_width(layout->lineup->bars[i].label, TEXT_SMALL));
    return width;
}

static void add_shape(const struct bar_layout *layout, enum shape shape, struct reach along,
                      struct reach across, const char *colour, size_t bar)
{
    canvas_add(layout->canvas, shape, layout->upright ? across : along, layout->upright ? along : across,
               colour, lineup_title(layout->lineup, bar).text);
}

/* Writes `text` beyond `end`, on the way to `limit`. */
static void write_value(const struct bar_layout *layout, size_t bar, const struct bar_value *value,
                        double end, double limit, bool level)
{
    double at = middle_of(layout, bar);
    enum text_style style = value->piece_count ? TEXT_SMALL : TEXT_MUTED;
    struct label label = {end + 0.3, at, style, .width = limit - end};
    if (layout->upright && level && text_width(value->text.text, style) < layout->pitch)
        label = (struct label){at, end - 0.65, style, .align = ALIGN_CENTRE};
    else if (layout->upright)
        label = (struct label){at, end - 0.3, style, .width = end - limit, .upright = true};
    if (layout->pitch >= SMALL_LINE)
        canvas_label(layout->canvas, label, value->text.text);
    else if (!value->piece_count)
        frame_footnote(layout->canvas, "%s: %s.", lineup_title(layout->lineup, bar).text, value->text.text);
}

/* The values may go on from the frame as far as `limit`. */
static void draw_panel(const struct bar_layout *layout, const struct bar_panel *panel, struct box frame,
                       double limit)
{
    struct canvas *canvas = layout->canvas;
    const struct lineup *lineup = layout->lineup;
    struct axis axis = axis_fit(axis_of(layout, panel),
                                layout->upright ? frame.bottom - frame.top : frame.right - frame.left);
    canvas_section(canvas, "A panel");
    struct scale scale = axis_scale(canvas, &axis, frame);
    axis_draw(canvas, &axis, scale, frame);
    double origin = panel->quantity == QUANTITY_RATIO;
    canvas_rule(canvas, frame, layout->upright, scale_place(scale, origin), LINE_AXIS);
    double half = layout->pitch * (layout->chart->keyed ? 0.46 : 0.4);
    canvas->whisker_cap = fmin(0.25, 0.6 * half);
    bool level = widest_value(lineup, panel) < layout->pitch;
    for (size_t i = 0; i < lineup->count; i++) {
        const struct bar_value *value = &panel->values[i];
        if (axis.quantity == QUANTITY_PERCENT && i == lineup->groups[lineup->bars[i].group].first)
            scale = axis_scale(
                canvas,
                &(struct axis){panel->quantity, 0, group_peak(lineup, panel, i), .upright = layout->upright},
                frame);
        double at = middle_of(layout, i);
        for (size_t piece = 0; piece < value->piece_count; piece++)
            add_shape(layout, SHAPE_BAR,
                      (struct reach){scale, piece ? value->ends[piece - 1] : origin, value->ends[piece]},
                      on_page(at - half, at + half), value->colours[piece], i);
        if (value->low < value->high)
            add_shape(layout, SHAPE_WHISKER, (struct reach){scale, value->low, value->high}, on_page(at, at),
                      "ink", i);
        if (*value->text.text)
            write_value(layout, i, value, scale_place(scale, fmax(origin, fmax(bar_end(value), value->high))),
                        limit, level);
    }
}

struct group_name {
    struct name lines[2];
    double width;
};

/* A group's name and detail on two lines; or its name, parted nearest its middle if it is wider than `width`.
 */
static struct group_name name_of_group(const struct lineup_group *group, bool two, double width)
{
    struct name name = name_of_text(group->name);
    int length = (int)strlen(name.text);
    int best = length;
    bool parts = two && !*group->detail && lettering_width(name.text, TEXT_BODY) > width;
    for (int at = 1; at < length && parts; at++)
        if (strchr("_- /", name.text[at - 1]) && abs(2 * at - length) < abs(2 * best - length))
            best = at;
    struct name first = named("%.*s", best - (best < length && name.text[best - 1] == ' '), name.text);
    struct name second = name_of_text(*group->detail ? group->detail : name.text + best);
    if (!two) {
        first = joined(first.text, ", ", second.text);
        *second.text = '\0';
    }
    return (struct group_name){{first, second},
                               fmax(text_width(first.text, TEXT_BODY), text_width(second.text, TEXT_BODY))};
}

/* Its lines are `step` apart, and centred on the label's place. */
static void name_group(struct canvas *canvas, const struct lineup_group *group, const struct group_name *name,
                       struct label label, double step)
{
    double *across = label.upright ? &label.x : &label.y;
    *across -= *name->lines[1].text ? step / 2 : 0;
    frame_name(canvas, label, name->lines[0].text);
    *across += step;
    label.style = *group->detail ? TEXT_MUTED : TEXT_BODY;
    frame_name(canvas, label, name->lines[1].text);
}

/* Along a group's labels, so that each line of its name is not read with the label beside it. */
static void bracket_group(const struct bar_layout *layout, const struct lineup_group *group, double at)
{
    double from = middle_of(layout, group->first) - 0.4;
    double to = middle_of(layout, group->first + group->count - 1) + 0.4;
    if (group->count > 1 && widest_label(layout) > 0)
        canvas_rule(layout->canvas, (struct box){from, from, to, to}, layout->upright, at, LINE_AXIS);
}

static bool names_groups(const struct lineup *lineup)
{
    return lineup->group_count > 1 || !*lineup->bars[0].label;
}

/* Returns where the panels may start. */
static double name_rows(const struct bar_layout *layout)
{
    struct canvas *canvas = layout->canvas;
    const struct lineup *lineup = layout->lineup;
    double room = (layout->chart->panel_count > 1 ? 0.42 : 0.52) * canvas->width;
    double names = 0;
    for (size_t i = 0; i < lineup->group_count && names_groups(lineup); i++)
        names =
            fmax(names,
                 name_of_group(&lineup->groups[i], lineup->groups[i].count > 1, 0.14 * canvas->width).width);
    double labels = fmin(widest_label(layout), fmax(room / 2, room - names));
    names = fmin(names, room - labels);
    double left = canvas->left + names + labels + LABEL_GAP * ((names > 0) + (labels > 0));
    for (const struct lineup_group *group = lineup->groups;
         names > 0 && group < lineup->groups + lineup->group_count; group++) {
        struct group_name name = name_of_group(group, group->count > 1, names);
        name_group(canvas, group, &name,
                   (struct label){canvas->left, group_middle(layout, group), .width = names}, 1.17);
        bracket_group(layout, group, canvas->left + names + LABEL_GAP / 2);
        double y = middle_of(layout, group->first) - (layout->pitch + layout->gap) / 2;
        if (group > lineup->groups && lineup->count > lineup->group_count)
            canvas_line(canvas, (struct box){canvas->left, y, canvas->right, y}, LINE_GRID);
    }
    for (size_t i = 0; i < lineup->count && labels > 0; i++)
        frame_name(
            canvas,
            (struct label){left - LABEL_GAP, middle_of(layout, i), TEXT_SMALL, ALIGN_RIGHT, .width = labels},
            lineup->bars[i].label);
    return left;
}

static const char *next_clause(const char *rest)
{
    rest += strcspn(rest, ";");
    return rest + strspn(rest, "; ");
}

static bool has_clause(const struct bar_value *value, const char *clause)
{
    for (const char *rest = value->remark.text; *rest; rest = next_clause(rest))
        if (strcspn(rest, ";") == strlen(clause) && strncmp(rest, clause, strlen(clause)) == 0)
            return true;
    return false;
}

/* Whether it holds for all of a program's bars, or with NULL for all bars; baselines and means aside. */
static bool holds_for(const struct lineup *lineup, const struct bar_panel *panel, const char *clause,
                      const char *program)
{
    for (size_t i = 0; i < lineup->count; i++) {
        const struct lineup_bar *bar = &lineup->bars[i];
        if (bar->side && (!bar->pair || is_candidate(bar)) && !has_clause(&panel->values[i], clause) &&
            (!program || same_text(lineup->groups[bar->group].name, program)))
            return false;
    }
    return true;
}

/* "Mostly warm-up (bfs; nw: managed)." */
static void footnote_clause(const struct bar_layout *layout, const struct bar_panel *panel,
                            const char *clause)
{
    const struct lineup *lineup = layout->lineup;
    struct names places = {0};
    for (size_t i = 0; i < lineup->count; i++) {
        if (!has_clause(&panel->values[i], clause))
            continue;
        const char *program = lineup->groups[lineup->bars[i].group].name;
        bool whole = lineup->group_count > 1 && is_candidate(&lineup->bars[i]) &&
                     holds_for(lineup, panel, clause, program);
        names_intern_string(&places, (whole ? name_of_text(program) : lineup_title(lineup, i)).text);
    }
    struct text list = {0};
    for (uint32_t id = 1; id <= places.count && id <= MOST_NAMED_IN_A_REMARK; id++)
        text_join(&list, "; ", names_text(&places, id));
    bool all = places.count > MOST_LISTED && !lineup->single_count && holds_for(lineup, panel, clause, NULL);
    if (places.count > MOST_NAMED_IN_A_REMARK && !all)
        text_addf(&list, "; and %zu more", places.count - MOST_NAMED_IN_A_REMARK);
    frame_footnote(layout->canvas, "%s (%s).", capitalise(named("%s", clause).text),
                   all ? "every pair" : list.data);
    text_free(&list);
    names_free(&places);
}

/* Each clause of the remarks is said once, with its bars. */
static void footnote_remarks(const struct bar_layout *layout, const struct bar_panel *panel)
{
    struct names clauses = {0};
    for (size_t i = 0; i < layout->lineup->count; i++)
        for (const char *rest = panel->values[i].remark.text; *rest; rest = next_clause(rest))
            names_intern(&clauses, rest, strcspn(rest, ";"));
    for (uint32_t id = 1; id <= clauses.count && id <= MOST_FOOTNOTED_REMARKS; id++)
        footnote_clause(layout, panel, names_text(&clauses, id));
    if (clauses.count > MOST_FOOTNOTED_REMARKS)
        frame_note(layout->canvas, "the caption has %d of %zu remarks; `umscope compare` gives them all",
                   MOST_FOOTNOTED_REMARKS, clauses.count);
    names_free(&clauses);
}

/* Clauses come gravest first, so those that do not fit are dropped from the end. */
static void write_remarks(const struct bar_layout *layout, const struct bar_panel *panel, double left,
                          double width)
{
    for (size_t i = 0; i < layout->lineup->count; i++) {
        char *text = text_clean(panel->values[i].remark.text, 0);
        const char *more = "";
        for (char *last;
             lettering_width(text, TEXT_MUTED) > width - (*more ? 2 : 0) && (last = strrchr(text, ';'));
             more = "; …")
            *last = '\0';
        canvas_label(layout->canvas, (struct label){left, middle_of(layout, i), TEXT_MUTED, .width = width},
                     named("%s%s", text, more).text);
        free(text);
    }
}

static bool draw_rows(struct bar_layout *layout)
{
    struct canvas *canvas = layout->canvas;
    const struct bar_chart *chart = layout->chart;
    frame_key(canvas, canvas->right, chart->key, chart->key_count);
    layout->start = canvas->y;
    bool tight =
        !on_screen(canvas) && !canvas_is_narrow(canvas) && layout->lineup->count > MOST_ROWS_IN_PRINT;
    layout->pitch = fmin(WIDEST_COLUMN, canvas_stretched(canvas, 1.18, on_screen(canvas) ? 1.5 : 1.3));
    if (layout->lineup->count > layout->lineup->group_count || chart->keyed)
        layout->pitch =
            fmin(WIDEST_COLUMN, canvas_stretched(canvas, SMALL_LINE, tight ? 1.1 : layout->pitch));
    layout->gap = canvas_stretched(canvas, layout->lineup->count > layout->lineup->group_count ? 0.2 : 0.12,
                                   tight ? 0.3 : 0.6);
    double left = name_rows(layout);
    double remarks = 0;
    for (size_t i = 0; i < layout->lineup->count && style_is_roomy(&canvas->style); i++)
        remarks = fmax(remarks, lettering_width(chart->panels[0].values[i].remark.text, TEXT_MUTED));
    remarks = fmin(remarks, (canvas->right - left) / (chart->panel_count > 1 ? 4 : 2.2));
    double spare = canvas->right - left - (remarks ? remarks + PANEL_GAP : 0) + PANEL_GAP;
    for (size_t i = 0; i < chart->panel_count; i++)
        spare -= fmax(1.2, widest_value(layout->lineup, &chart->panels[i]) + 0.3) + PANEL_GAP;
    double length = spare / (double)chart->panel_count;
    double bottom = end_of_bars(layout);
    for (const struct bar_panel *panel = chart->panels; panel < chart->panels + chart->panel_count; panel++) {
        double width = length + fmax(1.2, widest_value(layout->lineup, panel) + 0.3);
        struct name title = title_of(layout, panel);
        if (length < SHORTEST_AXIS || width < axis_name_length(title.text))
            return false;
        draw_panel(layout, panel, (struct box){left, layout->start, left + length, bottom}, left + width);
        axis_name(canvas, (struct label){left, bottom + TICK + LINE, .width = width}, title.text);
        canvas->y = fmax(canvas->y, bottom + TICK + LINE + axis_name_depth(title.text, width));
        left += width + PANEL_GAP;
        if (remarks && panel == chart->panels) {
            write_remarks(layout, panel, left, remarks);
            left += remarks + PANEL_GAP;
        }
    }
    if (!remarks)
        footnote_remarks(layout, chart->panels);
    return true;
}

static double room_under(const struct bar_layout *layout, const struct lineup_group *group)
{
    return layout->pitch * (double)group->count + layout->gap - 0.3;
}

static void name_groups_upright(const struct bar_layout *layout)
{
    const struct lineup_group *end = layout->lineup->groups + layout->lineup->group_count;
    double longest = 0;
    for (const struct lineup_group *group = layout->lineup->groups; group < end; group++)
        longest = fmax(longest,
                       name_of_group(group, room_under(layout, group) > 2.2, LONGEST_UPRIGHT_NAME / 2).width);
    longest = fmin(longest, LONGEST_UPRIGHT_NAME);
    for (const struct lineup_group *group = layout->lineup->groups; group < end; group++) {
        struct group_name name = name_of_group(group, room_under(layout, group) > 2.2, longest);
        name_group(layout->canvas, group, &name,
                   (struct label){group_middle(layout, group), layout->canvas->y + 0.2, TEXT_BODY,
                                  ALIGN_RIGHT, longest, true},
                   1.2);
        bracket_group(layout, group, layout->canvas->y);
    }
    layout->canvas->y += longest + 0.3;
}

/* On two lines, or by turns at two depths. False if they fit neither way. */
static bool name_groups_level(const struct bar_layout *layout)
{
    struct canvas *canvas = layout->canvas;
    const struct lineup *lineup = layout->lineup;
    const struct lineup_group *end = lineup->groups + lineup->group_count;
    bool abreast = true;
    bool by_turns = true;
    double depth = 0;
    for (const struct lineup_group *group = lineup->groups; group < end; group++) {
        double room = room_under(layout, group);
        double x = group_middle(layout, group);
        struct group_name name = name_of_group(group, true, room);
        abreast &= name.width <= room;
        by_turns &= name.width <= 2 * fmin(fmin(x - layout->start + 0.5, canvas->width - x) - 0.1,
                                           fmin(room, room / 2 + layout->pitch * 0.5 + layout->gap));
        depth = fmax(depth, *name.lines[1].text ? 2 * LINE : LINE);
    }
    if (!abreast && !by_turns)
        return false;
    for (const struct lineup_group *group = lineup->groups; group < end; group++) {
        double room = room_under(layout, group);
        double x = group_middle(layout, group);
        double turn = !abreast && (group - lineup->groups) % 2 ? depth : 0;
        struct group_name name = name_of_group(group, true, room);
        if (turn && layout->chart->keyed)
            canvas_line(canvas, (struct box){x, canvas->y, x, canvas->y + turn}, LINE_RULE);
        double y = canvas->y + turn + (*name.lines[1].text ? LINE : LINE / 2);
        name_group(canvas, group, &name, (struct label){x, y, TEXT_BODY, ALIGN_CENTRE, .width = 2 * room + 1},
                   LINE);
    }
    canvas->y += abreast ? depth : 2 * depth;
    return true;
}

static void name_columns(const struct bar_layout *layout)
{
    struct canvas *canvas = layout->canvas;
    double width = fmin(widest_label(layout), LONGEST_UPRIGHT_NAME);
    bool level = widest_label(layout) < layout->pitch - 0.3;
    canvas->y += 0.3;
    for (size_t i = 0; i < layout->lineup->count && width > 0; i++)
        frame_name(canvas,
                   (struct label){middle_of(layout, i), canvas->y + (level ? LINE / 2 : 0), TEXT_SMALL,
                                  level ? ALIGN_CENTRE : ALIGN_RIGHT, width, !level},
                   layout->lineup->bars[i].label);
    canvas->y += !width ? 0 : level ? LINE : width + 0.2;
    if (names_groups(layout->lineup) && !name_groups_level(layout))
        name_groups_upright(layout);
}

static bool draw_columns(struct bar_layout *layout)
{
    struct canvas *canvas = layout->canvas;
    const struct bar_chart *chart = layout->chart;
    double count = (double)layout->lineup->count;
    double groups = (double)layout->lineup->group_count;
    double heights[2] = {0};
    for (size_t i = 0; i < chart->panel_count; i++) {
        struct name title = title_of(layout, &chart->panels[i]);
        double least = fmax(SHORTEST_AXIS, axis_name_length(title.text));
        heights[i] = canvas_stretched(canvas, least,
                                      fmax(least + 0.5, on_screen(canvas)        ? 17
                                                        : chart->panel_count > 1 ? 7
                                                                                 : 10));
        struct axis axis = axis_fit(axis_of(layout, &chart->panels[i]), heights[i]);
        layout->start = fmax(layout->start, canvas->left + axis_name_depth(title.text, heights[i]) +
                                                axis_label_width(&axis) + 0.8);
    }
    double length = canvas->right - layout->start;
    /* The gaps give way first, so that the bars can keep their labels. */
    layout->pitch = fmin(WIDEST_COLUMN, length / (count + 0.8 * groups));
    if (layout->pitch < SMALL_LINE && length >= SMALL_LINE * count + 0.2 * groups)
        layout->pitch = SMALL_LINE;
    layout->gap = (length - layout->pitch * count) / groups;
    bool may_be_thin = chart->keyed && !on_screen(canvas);
    if (layout->pitch < (may_be_thin ? THINNEST_COLUMN : SMALL_LINE) ||
        layout->pitch + layout->gap < 0.5 + 0.8 * (count < 2 * groups))
        return false;
    frame_key(canvas, layout->start, chart->key, chart->key_count);
    double first_top = canvas->y;
    for (size_t i = 0; i < chart->panel_count; i++) {
        double values = widest_value(layout->lineup, &chart->panels[i]);
        double limit = canvas->y + (i ? 0.7 : 0);
        double top = limit + (layout->pitch < SMALL_LINE ? 0.6
                              : values < layout->pitch   ? LINE
                                                         : values + 0.3);
        canvas->y = top + heights[i];
        draw_panel(layout, &chart->panels[i], (struct box){layout->start, top, canvas->right, canvas->y},
                   limit);
        axis_name(canvas, (struct label){canvas->left, top, .width = heights[i], .upright = true},
                  title_of(layout, &chart->panels[i]).text);
    }
    name_columns(layout);
    for (size_t i = 1; i < layout->lineup->group_count && layout->gap < layout->pitch / 2 && count > groups;
         i++) {
        double x = middle_of(layout, layout->lineup->groups[i].first) - (layout->pitch + layout->gap) / 2;
        canvas_line(canvas, (struct box){x, first_top, x, canvas->y - 2 * LINE}, LINE_RULE);
    }
    footnote_remarks(layout, chart->panels);
    return true;
}

static void add_footnotes(struct canvas *canvas, const char *lines)
{
    for (; lines && *lines; lines += strcspn(lines, "\n"), lines += *lines != '\0')
        frame_footnote(canvas, "%.*s", (int)strcspn(lines, "\n"), lines);
}

static size_t most_rows(const struct canvas *canvas, const struct lineup *lineup)
{
    double room = canvas->width / (double)lineup->group_count;
    for (size_t i = 0; i < lineup->group_count; i++)
        if (name_of_group(&lineup->groups[i], true, room).width > room)
            return MOST_ROWS_OF_LONG_NAMES;
    return MOST_ROWS_IN_PRINT;
}

static bool draw(struct canvas *canvas, void *subject)
{
    const struct bar_chart *chart = subject;
    const struct lineup *lineup = &chart->lineup;
    bool suits_columns =
        chart->keyed || (!on_wide_screen(canvas) && lineup->count > most_rows(canvas, lineup));
    struct bar_layout layout = {canvas, chart, lineup, .upright = suits_columns != canvas->second_choice};
    char *title = *lineup->selection.text
                      ? string_format("For %s. %s", lineup->selection.text, chart->title.text)
                      : NULL;
    frame_open(canvas, &lineup->caveats, title ? title : chart->title.text, chart->guide.data);
    free(title);
    add_footnotes(canvas, chart->footnotes.data);
    add_footnotes(canvas, lineup->footnotes.data);
    if (lineup->left_out) {
        frame_footnote(canvas, "%zu more are left out for want of room.", lineup->left_out);
        frame_note(
            canvas,
            "a figure takes %d pairs and %d single runs, so %zu are left out; choose with --where or --only",
            PAIR_LIMIT, SINGLE_LIMIT, lineup->left_out);
    }
    return layout.upright ? draw_columns(&layout) : draw_rows(&layout);
}

bool bar_chart_compose(struct figure *figure, const struct figure_style *style, struct bar_chart *chart,
                       struct error *error)
{
    struct name advice =
        named("it has %zu bars; leave out programs or variants with --where or --only%s", chart->lineup.count,
              chart->panel_count > 1 ? ", or draw the ratios alone with `plot ratios`" : "");
    return frame_compose(figure, style, (struct layouts){draw, chart, advice.text, true}, error);
}

void bar_chart_free(struct bar_chart *chart)
{
    for (size_t i = 0; i < chart->panel_count; i++)
        free(chart->panels[i].values);
    text_free(&chart->guide);
    text_free(&chart->footnotes);
    lineup_free(&chart->lineup);
}
