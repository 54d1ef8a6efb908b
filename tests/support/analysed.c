#include "tests/support/analysed.h"

/* Whatever is listed here is no leak. */
static void *keep(void *allocation)
{
    static void **kept;
    static size_t count;
    static size_t capacity;
    kept = memory_reserve(kept, &capacity, count + 1, sizeof *kept);
    return kept[count++] = allocation;
}

const struct analysis *analysed(const struct run *run)
{
    return keep(analysis_make(run, ANALYSIS_ALL, &ANALYSIS_DEFAULTS));
}

const struct analysis **all_analysed(struct run *const *runs, size_t count)
{
    const struct analysis **analyses = keep(memory_zeroed(count + 1, sizeof(const struct analysis *)));
    for (size_t i = 0; i < count; i++)
        analyses[i] = analysed(runs[i]);
    return analyses;
}

const struct run_table *tabled(struct run *const *runs, size_t count)
{
    struct run_table *table = keep(memory_zeroed(1, sizeof *table));
    run_table_of(table, all_analysed(runs, count), NULL, count);
    return table;
}

static struct row_set rows_of(struct run *const *runs, size_t count)
{
    const struct run_table *table = tabled(runs, count);
    struct row_set set = {keep(memory_zeroed(count, sizeof(const struct run_row *))), count};
    for (size_t i = 0; i < count; i++)
        set.rows[i] = &table->rows[i];
    return set;
}

struct comparison compared(struct run *const *old, size_t old_count, struct run *const *new, size_t new_count)
{
    struct row_set sets[] = {rows_of(old, old_count), rows_of(new, new_count)};
    struct comparison pair =
        comparison_make(&sets[0], &sets[1], &(struct comparison_options){.gap_cap = DEFAULT_GAP_CAP});
    pair.baseline.variant = string_copy("old");
    pair.candidate.variant = string_copy("new");
    return pair;
}

struct ledger test_ledger(const struct run *run)
{
    struct analysis *analysis = analysis_make(run, ANALYSIS_LEDGER, &ANALYSIS_DEFAULTS);
    struct ledger ledger = *analysis->ledger;
    analysis_free(analysis);
    return ledger;
}
