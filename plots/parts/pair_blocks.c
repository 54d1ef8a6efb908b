#include "plots/parts/pair_blocks.h"

#include "plots/parts/naming.h"

#include <math.h>
#include <stdlib.h>

#define WIDEST_SIDE_LABEL 170.0

struct placed_pair {
    const struct comparison *pair;
    /* Its section; then the first pairs of its program and of its block; then its own position. */
    size_t keys[4];
};

static int by_keys(const void *a, const void *b)
{
    const size_t *first = ((const struct placed_pair *)a)->keys;
    const size_t *second = ((const struct placed_pair *)b)->keys;
    size_t at = 0;
    while (at < 3 && first[at] == second[at])
        at++;
    return (first[at] > second[at]) - (first[at] < second[at]);
}

static struct placed_pair place(const struct study *study, size_t at, bool by_basis)
{
    static const size_t SECTIONS[] = {
        [BASIS_RANGE] = 0, [BASIS_TRACE] = 1, [BASIS_SUMMARY] = 2, [BASIS_NONE] = 3};
    const struct comparison *pair = &study->pairs[at];
    struct placed_pair placed = {pair, {by_basis ? SECTIONS[pair->basis] : 0, at, at, at}};
    for (size_t i = at; i-- > 0;) {
        const struct comparison *other = &study->pairs[i];
        if (!same_text(other->name, pair->name))
            continue;
        placed.keys[1] = i;
        if (other->baseline.run == pair->baseline.run && same_text(other->group, pair->group) &&
            (!by_basis || other->baseline.time.total == pair->baseline.time.total))
            placed.keys[2] = i;
    }
    return placed;
}

size_t pair_blocks_group(const struct pair_blocks *blocks, const char *group)
{
    for (size_t i = 0; i < blocks->group_count; i++)
        if (same_text(blocks->groups[i], group))
            return i;
    return 0;
}

static void take_pair(struct pair_blocks *blocks, const struct comparison *pair)
{
    blocks->pairs[blocks->pair_count++] = pair;
    blocks->items[blocks->count - 1].count++;
    if (pair->group && !same_text(blocks->groups[pair_blocks_group(blocks, pair->group)], pair->group))
        blocks->groups[blocks->group_count++] = pair->group;
    const struct side *sides[] = {&pair->baseline, &pair->candidate};
    for (size_t side = 0; side < COUNT_OF(sides); side++)
        for (size_t i = 0; i < sides[side]->run_count; i++)
            caveats_add(&blocks->caveats, sides[side]->runs[i]->run);
}

struct pair_blocks pair_blocks_of(const struct study *study, bool by_basis)
{
    size_t all = study ? study->pair_count : 0;
    size_t count = all < PAIR_LIMIT ? all : PAIR_LIMIT;
    struct placed_pair placed[PAIR_LIMIT];
    for (size_t i = 0; i < count; i++)
        placed[i] = place(study, i, by_basis);
    qsort(placed, count, sizeof *placed, by_keys);
    struct pair_blocks blocks = {.items = memory_zeroed(count, sizeof *blocks.items),
                                 .pairs = memory_zeroed(count, sizeof *blocks.pairs),
                                 .groups = memory_zeroed(count, sizeof *blocks.groups),
                                 .left_out = all - count};
    for (size_t i = 0; i < count; i++) {
        const size_t *keys = placed[i].keys;
        bool starts_program = !i || keys[0] != placed[i - 1].keys[0] || keys[1] != placed[i - 1].keys[1];
        if (starts_program || keys[2] != placed[i - 1].keys[2])
            blocks.items[blocks.count++] = (struct pair_block){blocks.pairs + i, 0, starts_program};
        take_pair(&blocks, placed[i].pair);
    }
    if (blocks.group_count == 1)
        blocks.group_count = 0;
    return blocks;
}

void pair_blocks_free(struct pair_blocks *blocks)
{
    free(blocks->items);
    free((void *)blocks->pairs);
    free((void *)blocks->groups);
}

size_t pair_blocks_in_program(const struct pair_blocks *blocks, size_t first)
{
    size_t end = first + 1;
    while (end < blocks->count && !blocks->items[end].starts_program)
        end++;
    return end - first;
}

bool pair_blocks_have_one_variant(const struct pair_blocks *blocks)
{
    for (size_t i = 1; i < blocks->pair_count; i++)
        if (!same_text(blocks->pairs[i]->candidate.variant, blocks->pairs[0]->candidate.variant))
            return false;
    return true;
}

double pair_blocks_label_width(const struct pair_blocks *blocks)
{
    double width = 1;
    for (size_t i = 0; i < blocks->pair_count; i++) {
        width =
            fmax(width, lettering_width(name_of_text(blocks->pairs[i]->baseline.variant).text, TEXT_MUTED));
        width =
            fmax(width, lettering_width(name_of_text(blocks->pairs[i]->candidate.variant).text, TEXT_MUTED));
    }
    return fmin(ceil(width) + 1, WIDEST_SIDE_LABEL);
}

void pair_blocks_footnote(struct canvas *canvas, const struct pair_blocks *blocks)
{
    if (blocks->left_out)
        frame_footnote(
            canvas, "Only the first %d of %zu pairs are drawn; `umscope plot --only NAME` draws any program.",
            PAIR_LIMIT, PAIR_LIMIT + blocks->left_out);
}

const struct warning *pair_doubt(const struct comparison *pair)
{
    for (size_t i = 0; i < pair->warning_count; i++)
        if (pair->warnings[i].unlike_work)
            return &pair->warnings[i];
    return NULL;
}

void name_program(struct canvas *canvas, double width, const char *name, const char *group,
                  const struct run *run)
{
    struct text details = {0};
    text_add(&details, run->synthetic ? "synthetic" : "");
    if (group)
        text_join(&details, ", ", group);
    struct name gpus = name_of_gpus(run);
    if (*gpus.text)
        text_join(&details, ", ", gpus.text);
    double middle = canvas->y + BAR_PITCH;
    if (name)
        canvas_label(
            canvas, (struct label){PAGE_LEFT, middle - (details.length ? 9 : 0), TEXT_STRONG, .width = width},
            "%s", name);
    if (details.length && (name || group))
        canvas_label(canvas, (struct label){PAGE_LEFT, middle + 8, TEXT_MUTED, .width = width}, "%s",
                     details.data);
    text_free(&details);
}

void name_section(struct canvas *canvas, const char *heading)
{
    canvas_section(canvas, "%s", heading);
    canvas_label(canvas, (struct label){PAGE_LEFT, canvas->y + 12, .style = TEXT_SECTION}, "%s", heading);
    canvas_line(canvas, (struct box){PAGE_LEFT, canvas->y + 23, PAGE_RIGHT, canvas->y + 23}, LINE_RULE);
    canvas->y += 30;
}
