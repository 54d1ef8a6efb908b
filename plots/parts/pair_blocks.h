/* A study's pairs in the order that figures list them: by program, then folder, each baseline drawn once. */
#ifndef UMSCOPE_PLOTS_PARTS_PAIR_BLOCKS_H
#define UMSCOPE_PLOTS_PARTS_PAIR_BLOCKS_H

#include "analyze/study.h"
#include "plots/parts/frame.h"
#include "plots/remarks.h"

#define BAR_PITCH 20.0
#define NAME_WIDTH 165.0

enum {
    PAIR_LIMIT = 150 /* in a figure */
};

/* The pairs that share a baseline. */
struct pair_block {
    const struct comparison *const *pairs;
    size_t count;
    bool starts_program;
};

struct pair_blocks {
    struct pair_block *items;
    size_t count;
    const struct comparison **pairs; /* in the order of the blocks */
    size_t pair_count, left_out;
    const char **groups; /* the folders, in order of first appearance; none unless there are several */
    size_t group_count;
    struct caveats caveats;
};

/* `by_basis` first sorts the pairs by how they were timed. The study may be NULL. */
struct pair_blocks pair_blocks_of(const struct study *study, bool by_basis);
void pair_blocks_free(struct pair_blocks *blocks);

/* The number of blocks from `first` on that belong to its program. */
size_t pair_blocks_in_program(const struct pair_blocks *blocks, size_t first);
/* Whether all the candidates are of one variant. */
bool pair_blocks_have_one_variant(const struct pair_blocks *blocks);
/* The width that the sides' labels need, within reason. */
double pair_blocks_label_width(const struct pair_blocks *blocks);
/* The position of a folder among `groups`, or 0. */
size_t pair_blocks_group(const struct pair_blocks *blocks, const char *group);
void pair_blocks_footnote(struct canvas *canvas, const struct pair_blocks *blocks);

/* The gravest reason to think that the two sides did different work, or NULL. */
const struct warning *pair_doubt(const struct comparison *pair);

/* Writes a program's name, or none if NULL, over its folder and GPU, in the next two rows. */
void name_program(struct canvas *canvas, double width, const char *name, const char *group,
                  const struct run *run);
/* A heading over a rule, across the page. */
void name_section(struct canvas *canvas, const char *heading);

#endif
