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

struct ledger test_ledger(const struct run *run)
{
    struct analysis *analysis = analysis_make(run, ANALYSIS_LEDGER, &ANALYSIS_DEFAULTS);
    struct ledger ledger = *analysis->ledger;
    analysis_free(analysis);
    return ledger;
}
