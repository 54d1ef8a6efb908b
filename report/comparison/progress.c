#include "analyze/progress.h"
#include "report/comparison/parts.h"
#include "report/explain.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_CHANGES_SHOWN = 20
};

static const char *const FATES[FINDING_FATE_COUNT] = {"went", "remains", "new", "cannot tell"};

static void add_side(struct table *table, const struct finding_change *change, int side)
{
    struct text size = {0};
    if (change->bytes[side] > 0)
        text_add(&size, format_bytes(change->bytes[side]).text);
    if (change->found[side] && known(change->at_most_ns[side]))
        text_addf(&size, "%sup to %s", size.length ? ", " : "", format_time(change->at_most_ns[side]).text);
    if (change->found[side] || size.length)
        table_text(table, size.length ? size.data : "seen");
    else
        table_blank(table);
    text_free(&size);
    table_integer(table, change->bytes[side]);
    table_integer(table, change->at_most_ns[side]);
}

static struct table *changes_table(const struct progress *progress, size_t most)
{
    static const struct column COLUMNS[] = {{"fate", "Fate", COLUMN_TEXT},
                                            {"id", NULL, COLUMN_TEXT},
                                            {NULL, "Finding", COLUMN_TEXT},
                                            {NULL, "Array", COLUMN_TEXT},
                                            {"baseline_array", NULL, COLUMN_TEXT},
                                            {"candidate_array", NULL, COLUMN_TEXT},
                                            {NULL, "Before", COLUMN_TEXT},
                                            {"baseline_bytes", NULL, COLUMN_BYTES},
                                            {"baseline_at_most_ns", NULL, COLUMN_TIME},
                                            {NULL, "After", COLUMN_TEXT},
                                            {"candidate_bytes", NULL, COLUMN_BYTES},
                                            {"candidate_at_most_ns", NULL, COLUMN_TIME}};
    struct table *table = table_new(COLUMNS, COUNT_OF(COLUMNS));
    for (size_t i = 0; i < progress->count && i < most; i++) {
        const struct finding_change *change = &progress->changes[i];
        const char *before = change->arrays[0] ? change->arrays[0]->name : NULL;
        const char *after = change->arrays[1] ? change->arrays[1]->name : NULL;
        table_text(table, FATES[change->fate]);
        table_text(table, finding_id(change->kind));
        table_text(table, finding_title(change->kind));
        if (before && after && strcmp(before, after) != 0)
            table_textf(table, "%s, now %s", before, after);
        else if (before || after)
            table_text(table, before ? before : after);
        else
            table_blank(table);
        table_text(table, before);
        table_text(table, after);
        add_side(table, change, 0);
        add_side(table, change, 1);
    }
    return table;
}

static int64_t saving_of(const struct comparison *pair)
{
    return pair->basis ? pair->baseline.time.total - pair->candidate.time.total : UNKNOWN;
}

static void describe_saving(struct document *document, const struct comparison *pair,
                            const struct change_plan *plan)
{
    struct text text = {0};
    text_add(&text, format_time(saving_of(pair)).text);
    if (pair->basis == BASIS_SUMMARY)
        text_addf(&text, ", estimated (%s to %s)",
                  format_time(side_bound_ns(&pair->baseline, 0) - side_bound_ns(&pair->candidate, 1)).text,
                  format_time(side_bound_ns(&pair->baseline, 1) - side_bound_ns(&pair->candidate, 0)).text);
    document_fact(document, "Saved", "%s", text.data);
    text_free(&text);
    document_fact(document, "Expected", "%s (%s to %s), had the whole plan of `explain` been applied",
                  format_time(plan->saving_ns).text, format_time(plan->saving_bounds_ns[0]).text,
                  format_time(plan->saving_bounds_ns[1]).text);
}

void progress_describe(struct document *document, const struct comparison *pair)
{
    struct progress progress = progress_of(pair);
    if (progress.count)
        document_add(document, BLOCK_SUBHEADING, "Findings before and after");
    document_table(document, changes_table(&progress, MOST_CHANGES_SHOWN));
    if (progress.count > MOST_CHANGES_SHOWN)
        document_add(document, BLOCK_ITEM, "%zu more; --json lists them all.",
                     progress.count - MOST_CHANGES_SHOWN);
    if (progress.count && progress.changes[progress.count - 1].fate == FINDING_UNTOLD)
        document_add(document, BLOCK_ITEM,
                     "One profile records less than the other. Collect both in the same way to tell.");
    if (progress.plan)
        describe_saving(document, pair, progress.plan);
    free(progress.changes);
}

json_t *progress_json(const struct comparison *pair)
{
    struct progress progress = progress_of(pair);
    json_t *object = progress.count ? json_object() : json_null();
    if (progress.count) {
        const struct change_plan *plan = progress.plan;
        json_object_set_new(object, "findings", json_of_table(changes_table(&progress, SIZE_MAX)));
        json_set_integer(object, "saving_ns", saving_of(pair));
        json_set_integer(object, "expected_saving_ns", plan ? plan->saving_ns : UNKNOWN);
        json_object_set_new(object, "expected_saving_bounds_ns",
                            plan ? json_pack("[oo]", json_of_integer(plan->saving_bounds_ns[0]),
                                             json_of_integer(plan->saving_bounds_ns[1]))
                                 : json_null());
    }
    free(progress.changes);
    return object;
}
