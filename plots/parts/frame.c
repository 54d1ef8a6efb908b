#include "plots/parts/frame.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define CSS_PX_PER_POINT (96 / POINTS_PER_INCH)
#define SCREEN_WIDTH (12.5 * POINTS_PER_INCH)
#define SCREEN_FONT 10.5
#define PRINT_WIDTH (7 * POINTS_PER_INCH)
#define PRINT_FONT 8.0
/* With its caption, a figure in a column takes about half a page at most, and a wider one a page. */
#define WIDEST_COLUMN (4.5 * POINTS_PER_INCH)
#define TALLEST_IN_A_COLUMN (4.9 * POINTS_PER_INCH)
#define TALLEST_ON_A_PAGE (8 * POINTS_PER_INCH)
#define NARROWEST 18.0 /* em */
#define ROOMY 70.0
#define KEY_GAP 1.0

enum {
    FITTING_ROUNDS = 6
};

void roll_add(struct roll *roll, const struct run *run)
{
    for (size_t i = 0; i < roll->count && i < MOST_LISTED; i++)
        if (roll->first[i] == run)
            return;
    if (roll->count < MOST_LISTED)
        roll->first[roll->count] = run;
    roll->count++;
}

void roll_footnote(struct canvas *canvas, const struct roll *roll, const char *lead)
{
    struct text names = {0};
    for (size_t i = 0; i < roll->count && i < MOST_LISTED; i++)
        text_join(&names, ", ", name_of_run(roll->first[i]).text);
    if (roll->count)
        frame_footnote(canvas, "%s: %s%s.", lead, names.data, roll->count > MOST_LISTED ? " and others" : "");
    text_free(&names);
}

void caveats_add(struct caveats *caveats, const struct run *run)
{
    if (run->synthetic)
        roll_add(&caveats->synthetic, run);
    else
        caveats->any_measured = true;
    if (notes_loss(&run->notes))
        roll_add(&caveats->incomplete, run);
    if (run->window.limited)
        roll_add(&caveats->limited, run);
    else
        caveats->any_whole = true;
}

static void paragraph(struct canvas *canvas, const char *text, enum text_style style, double width)
{
    double line = lettering_height(style) * 1.12;
    while (*text) {
        size_t length = lettering_break(text, style, width);
        canvas_label(canvas, (struct label){canvas->left, canvas->y + line / 2, .style = style},
                     named("%.*s", (int)length, text).text);
        canvas->y += line;
        text += length + strspn(text + length, " ");
    }
}

static void note_window(struct canvas *canvas, const struct caveats *caveats)
{
    if (!caveats->limited.count)
        return;
    const char *range = caveats->limited.first[0]->window.range;
    struct name lead = range ? named("Limited to the range '%s'", name_of_text(range).text)
                             : named("Limited to the records that start in a chosen stretch of time");
    if (caveats->any_whole)
        roll_footnote(canvas, &caveats->limited, lead.text);
    else
        frame_footnote(canvas, "%s.", lead.text);
}

/* Returns how far right the title may go. */
static double stamp_synthetic(struct canvas *canvas, const struct caveats *caveats)
{
    if (!caveats->synthetic.count)
        return canvas->right;
    if (caveats->any_measured)
        roll_footnote(canvas, &caveats->synthetic, "Synthetic data, not measured");
    else
        frame_footnote(canvas, "Synthetic data, not measured.");
    struct label label = {canvas->right, canvas->y + LINE / 2, TEXT_WARNING, .align = ALIGN_RIGHT};
    struct box stamp =
        canvas_label(canvas, label, caveats->any_measured ? "PARTLY SYNTHETIC" : "SYNTHETIC DATA");
    if (on_wide_screen(canvas))
        return stamp.left - 1;
    canvas->y += LINE;
    return canvas->right;
}

void frame_open(struct canvas *canvas, const struct caveats *caveats, const char *title, const char *guide)
{
    canvas_section(canvas, "Title");
    double right = stamp_synthetic(canvas, caveats);
    roll_footnote(canvas, &caveats->incomplete, "Incomplete profile, so what is drawn may be too little");
    note_window(canvas, caveats);
    canvas->title = text_clean(title, 0);
    char *clean_guide = text_clean(guide, 0);
    text_add(&canvas->caption, clean_guide);
    if (on_screen(canvas)) {
        paragraph(canvas, canvas->title, canvas_is_narrow(canvas) ? TEXT_STRONG : TEXT_TITLE,
                  right - canvas->left);
        paragraph(canvas, clean_guide, TEXT_MUTED, canvas->right - canvas->left);
        canvas->y += 0.7;
    }
    free(clean_guide);
}

void describe_whiskers(struct text *guide, bool over_repeats, bool of_estimates)
{
    if (over_repeats || of_estimates)
        text_addf(guide, "Whiskers: %s%s%s. ", over_repeats ? "95% bootstrap interval" : "",
                  over_repeats && of_estimates ? ", or " : "",
                  of_estimates ? "the bounds of the estimate" : "");
}

static double swatch_width(const struct key_entry *entry)
{
    return entry->shape == SHAPE_LINE ? 2.4 : entry->shape == SHAPE_MARKER ? 1 : 1.3;
}

static double entry_width(const struct key_entry *entry)
{
    char *text = text_clean(entry->text, 0);
    double width = swatch_width(entry) + LABEL_GAP + lettering_width(text, TEXT_SMALL);
    free(text);
    return width;
}

static void draw_swatch(struct canvas *canvas, const struct key_entry *entry, double x, double y)
{
    double right = x + swatch_width(entry);
    if (entry->shape < SHAPE_LINE)
        canvas_add(canvas, entry->shape, on_page(x, right), on_page(y + 0.42, y - 0.42), entry->colour,
                   "key");
    if (entry->shape == SHAPE_MARKER || entry->marked)
        canvas_add(canvas, SHAPE_MARKER, on_page((x + right) / 2, 0), on_page(y, 0), entry->colour, "key");
    for (int end = 0; end < 2 && entry->shape == SHAPE_LINE; end++)
        canvas_add(canvas, SHAPE_LINE, on_page(end ? right : x, 0), on_page(y, 0), entry->colour, "key");
    canvas_break_line(canvas);
}

void frame_key(struct canvas *canvas, double left, const struct key_entry *entries, size_t count)
{
    if (!count)
        return;
    canvas_section(canvas, "Key");
    double whole = -KEY_GAP;
    for (size_t i = 0; i < count; i++)
        whole += entry_width(&entries[i]) + KEY_GAP;
    left = fmax(canvas->left, fmin(left, canvas->right - whole - 0.01));
    double x = left;
    for (const struct key_entry *entry = entries; entry < entries + count; entry++) {
        if (x > left && x + entry_width(entry) > canvas->right) {
            x = left;
            canvas->y += LINE;
        }
        double y = canvas->y + LINE / 2;
        draw_swatch(canvas, entry, x, y);
        struct label label = {x + swatch_width(entry) + LABEL_GAP, y, .style = TEXT_SMALL};
        x = canvas_label(canvas, label, entry->text).right + KEY_GAP;
    }
    canvas->y += LINE + 0.3;
}

__attribute__((format(printf, 2, 0))) static void add_line(struct text *lines, const char *format,
                                                           va_list arguments)
{
    char *raw = string_vformat(format, arguments);
    char *clean = text_clean(raw, 0);
    if (!lines->length || !strstr(lines->data, clean))
        text_join(lines, "\n", clean);
    free(clean);
    free(raw);
}

void frame_footnote(struct canvas *canvas, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_line(&canvas->footnotes, format, arguments);
    va_end(arguments);
}

void frame_note(struct canvas *canvas, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_line(&canvas->note, format, arguments);
    va_end(arguments);
}

void frame_name(struct canvas *canvas, struct label label, const char *raw)
{
    struct name name = name_of_text(raw);
    if (lettering_width(name.text, label.style) > label.width + 1e-6)
        frame_note(canvas,
                   "some names are shortened to fit; give shorter ones with --label, or raise --width");
    canvas_label(canvas, label, name.text);
}

static void close_frame(struct canvas *canvas)
{
    if (canvas->footnotes.length && on_screen(canvas)) {
        canvas_section(canvas, "Footnotes");
        canvas->y += 0.6;
    }
    for (char *rest = canvas->footnotes.data, *note; (note = strsep(&rest, "\n")) && *note;) {
        if (on_screen(canvas))
            paragraph(canvas, note, TEXT_MUTED, canvas->right - canvas->left);
        text_join(&canvas->caption, " ", note);
    }
    canvas->y += 0.6 * canvas->left;
    if (canvas->rare_letters)
        frame_note(canvas,
                   "a name has letters that Arial lacks, and a PDF or PNG is blotted unless some installed "
                   "font has them; install one, such as Noto, or rename it with --label");
}

static struct figure_style settled(struct figure_style style)
{
    bool screen = style.theme == THEME_SCREEN;
    if (!style.width)
        style.width = screen ? SCREEN_WIDTH : PRINT_WIDTH;
    if (!style.font_size)
        style.font_size = screen && style.width >= 0.8 * SCREEN_WIDTH ? SCREEN_FONT : PRINT_FONT;
    return style;
}

bool style_is_roomy(const struct figure_style *style)
{
    struct figure_style whole = settled(*style);
    return whole.theme == THEME_SCREEN && whole.width > ROOMY * whole.font_size;
}

/* Replaces what the canvas holds. Its height is then `y`, or infinite if the layout is too wide. */
static double attempt(struct canvas *canvas, const struct layouts *layouts, size_t layout, double stretch)
{
    struct figure_style style = canvas->style;
    canvas_free(canvas);
    double width = style.width / style.font_size;
    *canvas = (struct canvas){style, width, .stretch = stretch, .second_choice = layout, .whisker_cap = 0.25};
    canvas->left = on_wide_screen(canvas) ? 1.4 : 0.3;
    canvas->right = width - canvas->left;
    canvas->y = 0.6 * canvas->left;
    if (!layouts->draw(canvas, layouts->subject))
        return INFINITY;
    close_frame(canvas);
    return canvas->y;
}

/* Heights are nearly linear in the stretch. Returns the least height, which is over `target` on failure. */
static double fit(struct canvas *canvas, const struct layouts *layouts, size_t layout, double target,
                  bool fill)
{
    double natural = attempt(canvas, layouts, layout, 1);
    if (isinf(natural) || (natural <= target && !fill))
        return natural;
    double least = attempt(canvas, layouts, layout, 0);
    if (least > target || natural <= least)
        return least;
    double stretch = 1;
    double height = natural;
    for (int round = 0; round < FITTING_ROUNDS; round++) {
        stretch *= (target - least) / (height - least) * (1 - 0.002 * pow(2, round));
        height = attempt(canvas, layouts, layout, stretch);
        if (height <= least || (height <= target && (height > 0.98 * target || round >= FITTING_ROUNDS / 2)))
            return least;
    }
    return attempt(canvas, layouts, layout, 0);
}

static void finish(struct canvas *canvas, struct figure *figure)
{
    static const char COLOUR[] = {
#include "plots/script/colour.gp.inc"
    };
    static const char GREY[] = {
#include "plots/script/grey.gp.inc"
    };
    static const char SETUP[] = {
#include "plots/script/setup.gp.inc"
    };
    static const char DRAWING[] = {
#include "plots/script/drawing.gp.inc"
    };
    const struct figure_style *style = &canvas->style;
    double height = style->height ? style->height : ceil(canvas->y * style->font_size);
    *figure = (struct figure){.title = string_copy(canvas->title),
                              .caption = text_take(&canvas->caption),
                              .note = canvas->note.length ? text_take(&canvas->note) : NULL,
                              .needs_caption = !on_screen(canvas),
                              .width = (int)lround(style->width * CSS_PX_PER_POINT),
                              .height = (int)lround(height * CSS_PX_PER_POINT)};
    text_addf(&figure->script,
              "\nwidth = %g    # inches\nheight = %g\nfont_size = %g    # points\nface = 'Arial'\n"
              "dpi = %d    # of a PNG\n\n"
              "# What the labels were laid out for. Places on the page count in this font size, from the top "
              "left.\n"
              "across = %.3f;  down = %.3f;  planned_font_size = %g\n\n%s\n%s",
              ceil(style->width / POINTS_PER_INCH * 1e3 - 1e-6) / 1e3,
              ceil(height / POINTS_PER_INCH * 1e3 - 1e-6) / 1e3, style->font_size,
              on_screen(canvas) ? 192 : 300, canvas->width, height / style->font_size, style->font_size,
              style->theme == THEME_GREY ? GREY : COLOUR, SETUP);
    canvas_write(canvas, &figure->script, &figure->data);
    text_add(&figure->script, DRAWING);
}

static double tallest(const struct figure_style *style)
{
    if (style->height)
        return style->height;
    if (style->theme == THEME_SCREEN && style->width > 1.2 * PRINT_WIDTH)
        return INFINITY;
    return style->width <= WIDEST_COLUMN ? TALLEST_IN_A_COLUMN : fmax(TALLEST_ON_A_PAGE, style->width);
}

bool frame_compose(struct figure *figure, const struct figure_style *style, struct layouts layouts,
                   struct error *error)
{
    struct canvas canvas = {.style = settled(*style)};
    double width = canvas.style.width / POINTS_PER_INCH;
    double em = canvas.style.font_size / POINTS_PER_INCH;
    if (width < NARROWEST * em)
        return error_set(
            error, "%g pt text needs a figure at least %.1f in wide; lower --font-size, or raise --width",
            canvas.style.font_size, ceil(NARROWEST * em * 10) / 10);
    double target = fmin(tallest(&canvas.style) / canvas.style.font_size, DBL_MAX);
    double least = INFINITY;
    size_t lowest = 0;
    for (size_t i = 0; i <= layouts.has_second_choice && least > target; i++) {
        double height = fit(&canvas, &layouts, i, target, style->height > 0);
        lowest = height < least ? i : lowest;
        least = fmin(least, height);
    }
    /* A screen scrolls. */
    if (least > target && isfinite(least) && style->theme == THEME_SCREEN && !style->height)
        target = attempt(&canvas, &layouts, lowest, 0.5);
    if (least <= target)
        finish(&canvas, figure);
    else if (isinf(least))
        error_record(error, 0, "the figure cannot fit in a width of %.3g in: %s; or raise --width", width,
                     layouts.advice);
    else
        error_record(error, 0, "the figure cannot fit in %.3g × %.3g in: %s; or give --height %.1fin", width,
                     target * em, layouts.advice, ceil(least * em * 10) / 10);
    canvas_free(&canvas);
    return least <= target;
}
