#include "report/study.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_UNPAIRED = 10,
    MOST_NAMED = 5
};

char *unpaired_reason(const struct study *study, const struct unpaired *unpaired)
{
    static const char *const REASONS[] = {
        [UNPAIRED_NO_MATCH] =
            "no single run on the other side has its arguments or launch count; choose runs as FILE#N",
        [UNPAIRED_NO_BASELINE] = "no baseline is given",
        [UNPAIRED_NO_USUAL_BASELINE] =
            "a pair needs an explicit, pageable or pinned run and another variant of one name",
        [UNPAIRED_ALONE] = "there is no run to compare with"};
    const struct run_label *baseline = &study->baseline;
    if (unpaired->reason == UNPAIRED_LACKS_VARIANT)
        return string_format("a pair needs a '%s' run and another variant of one name",
                             baseline->factors->value);
    if (unpaired->reason == UNPAIRED_ON_ONE_SIDE)
        return string_format("no run on the other side has its %s",
                             study->table->patterned ? "factors" : "name");
    if (unpaired->reason != UNPAIRED_LACKS_VALUES)
        return string_copy(REASONS[unpaired->reason]);
    struct text text = {0};
    for (size_t i = 0; i < baseline->factor_count; i++)
        text_addf(&text, "%s%s=%s", i ? "," : "a pair needs a run with ", baseline->factors[i].name,
                  baseline->factors[i].value);
    text_add(&text, " and another that is alike in every other factor");
    return text_take(&text);
}

/* The first run left over that another one differs from in its variant alone. Runs come sorted by name. */
static const struct run_label *likely_baseline(const struct study *study)
{
    for (size_t i = 1; i < study->unpaired_count; i++) {
        const struct run_label *first = &study->unpaired[i - 1].run->label;
        const struct run_label *second = &study->unpaired[i].run->label;
        if (first->name && second->name && first->variant && second->variant &&
            strcmp(first->name, second->name) == 0 && strcmp(first->variant, second->variant) != 0)
            return first;
    }
    return NULL;
}

char *study_pairing_advice(const struct study *study)
{
    const struct run_label *label = likely_baseline(study);
    if (label)
        return string_format(
            "Say which variant is the baseline, as in --baseline %s, or name the pairs with --pairs.",
            shorten(label->variant).text);
    return string_copy(
        "Give a baseline and a candidate (FILE#1 FILE#2 for two runs of one file), or a folder "
        "of files named like gemm-explicit.csv and gemm-managed.csv, or use --pairs.");
}

/* Gives one item to the runs from `first` on that share its reason, and returns the index after them. */
static size_t describe_alike(struct document *document, const struct study *study, size_t first)
{
    char *reason = unpaired_reason(study, &study->unpaired[first]);
    struct text titles = {0};
    size_t end = first;
    for (; end < study->unpaired_count && study->unpaired[end].reason == study->unpaired[first].reason; end++)
        if (end - first < MOST_NAMED)
            text_join(&titles, ", ", run_title(study->unpaired[end].run));
    if (end - first > MOST_NAMED)
        text_addf(&titles, " and %s more", format_count((int64_t)(end - first) - MOST_NAMED).text);
    document_add(document, BLOCK_ITEM, "%s: %s.", titles.data, reason);
    text_free(&titles);
    free(reason);
    return end;
}

void study_describe_unpaired(struct document *document, const struct study *study)
{
    if (!study->unpaired_count)
        return;
    document_add(document, BLOCK_SUBHEADING, "Not compared");
    size_t next = 0;
    for (size_t items = 0; next < study->unpaired_count && items < MOST_UNPAIRED; items++)
        next = describe_alike(document, study, next);
    if (next < study->unpaired_count)
        document_add(document, BLOCK_ITEM, "%s more; `compare --json` lists them all.",
                     format_count((int64_t)(study->unpaired_count - next)).text);
}
