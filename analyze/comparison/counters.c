#include "analyze/comparison/steps.h"
#include "trace/keyed.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Strings are lent by the runs. */
struct counted_kernel {
    const char *name;
    uint32_t id; /* from 1 */
};

/* One counter of one kernel, over all the GPUs, ranks and repeats of a side. */
struct pooled {
    struct counted_kernel kernel;
    const char *name, *unit;
    double launches, mean;
};

struct side_counters {
    struct keyed kernels;      /* by name without blanks */
    struct keyed by_bare_name; /* the same kernels, with an id of 0 where several share the bare name */
    struct keyed counters;     /* by the kernel's id and the counter's name */
};

static struct counted_kernel add_kernel(struct side_counters *side, const char *name)
{
    char *exact = kernel_without_blanks(name);
    char *bare = kernel_bare_name(name);
    struct counted_kernel *kernel = keyed_item(&side->kernels, "%s", exact);
    if (!kernel->name) {
        *kernel = (struct counted_kernel){name, (uint32_t)side->kernels.count};
        struct counted_kernel *namesake = keyed_item(&side->by_bare_name, "%s", bare);
        *namesake = (struct counted_kernel){name, namesake->name ? 0 : kernel->id};
    }
    free(exact);
    free(bare);
    return *kernel;
}

static struct side_counters pool_side(const struct side *side)
{
    struct side_counters pools = {{.size = sizeof(struct counted_kernel)},
                                  {.size = sizeof(struct counted_kernel)},
                                  {.size = sizeof(struct pooled)}};
    for (size_t i = 0; i < side->run_count; i++) {
        const struct run *run = side->runs[i]->run;
        struct counted_kernel kernel = {0};
        for (size_t j = 0; j < run->counters.count; j++) {
            const struct counter *counter = &run->counters.items[j];
            if (!j || counter->kernel != counter[-1].kernel)
                kernel = add_kernel(&pools, names_text(&run->names, counter->kernel));
            const char *name = names_text(&run->names, counter->name);
            const char *unit = names_text(&run->names, counter->unit);
            struct pooled *pooled = keyed_item(&pools.counters, "%u %s", kernel.id, name);
            if (!pooled->name)
                *pooled = (struct pooled){kernel, name, unit, 0, 0};
            pooled->launches += (double)counter->launches;
            pooled->mean += (counter_convert(counter->mean, unit, pooled->unit) - pooled->mean) *
                            ((double)counter->launches / pooled->launches);
        }
    }
    return pools;
}

/* Frees the key. 0 if there is none. */
static uint32_t kernel_id(const struct keyed *kernels, char *key)
{
    const struct counted_kernel *kernel = keyed_find(kernels, "%s", key);
    free(key);
    return kernel ? kernel->id : 0;
}

static uint32_t partner_of(const struct side_counters *baseline, const struct side_counters *candidate,
                           const char *name)
{
    if (baseline->kernels.count == 1 && candidate->kernels.count == 1)
        return 1;
    uint32_t exact = kernel_id(&candidate->kernels, kernel_without_blanks(name));
    if (exact || !kernel_id(&baseline->by_bare_name, kernel_bare_name(name)))
        return exact;
    return kernel_id(&candidate->by_bare_name, kernel_bare_name(name));
}

static struct counter_change change_between(const struct pooled *before, const struct pooled *after)
{
    /* The unit of zero, or of a value that nvprof could not give, says nothing. */
    const char *unit = fabs(before->mean) > 0 ? before->unit : after->unit;
    double candidate = counter_convert(after->mean, after->unit, unit);
    double ratio = candidate / before->mean;
    return (struct counter_change){.baseline_kernel = before->kernel.name,
                                   .candidate_kernel = after->kernel.name,
                                   .name = before->name,
                                   .unit = unit,
                                   .kernel = before->kernel.id,
                                   .baseline = before->mean,
                                   .rescaled = fabs(candidate) > 0 && strcmp(unit, after->unit) != 0,
                                   .candidate = candidate,
                                   .ratio = isfinite(ratio) && strcmp(unit, COUNTER_LEVEL) != 0 ? ratio : NAN,
                                   .baseline_launches = before->launches,
                                   .candidate_launches = after->launches};
}

static double size_of_change(const struct counter_change *change)
{
    if (isnan(change->baseline) || isnan(change->candidate))
        return -1;
    double larger = fmax(fabs(change->baseline), fabs(change->candidate));
    return larger > 0 ? fabs(change->candidate - change->baseline) / larger : 0;
}

static int by_kernel_and_change(const void *a, const void *b)
{
    const struct counter_change *left = a;
    const struct counter_change *right = b;
    if (left->kernel != right->kernel)
        return COMPARE(left->kernel, right->kernel);
    int order = COMPARE(size_of_change(right), size_of_change(left));
    return order ? order : strcmp(left->name, right->name);
}

static void side_counters_free(struct side_counters *side)
{
    keyed_free(&side->kernels);
    keyed_free(&side->by_bare_name);
    keyed_free(&side->counters);
}

void counters_compare(struct comparison *comparison)
{
    struct side_counters baseline = pool_side(&comparison->baseline);
    struct side_counters candidate = pool_side(&comparison->candidate);
    comparison->counters = memory_zeroed(baseline.counters.count + 1, sizeof *comparison->counters);
    const struct pooled *before = baseline.counters.items;
    uint32_t partner = 0;
    for (size_t i = 0; i < baseline.counters.count; i++) {
        if (!i || before[i].kernel.id != before[i - 1].kernel.id)
            partner = partner_of(&baseline, &candidate, before[i].kernel.name);
        const struct pooled *after = keyed_find(&candidate.counters, "%u %s", partner, before[i].name);
        if (after)
            comparison->counters[comparison->counter_count++] = change_between(&before[i], after);
    }
    qsort(comparison->counters, comparison->counter_count, sizeof *comparison->counters,
          by_kernel_and_change);
    comparison->lone_counters =
        baseline.counters.count + candidate.counters.count - 2 * comparison->counter_count;
    side_counters_free(&baseline);
    side_counters_free(&candidate);
}
