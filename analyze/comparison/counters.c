#include "analyze/comparison/counters.h"

#include "analyze/comparison/kernels.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One counter of one kernel, over all the GPUs, ranks and repeats of a side. */
struct pooled {
    uint32_t kernel; /* an id in `kernel_keys` */
    const char *name, *unit;
    double launches, mean;
};

/* Arrays are indexed by id less one. Strings are lent by the runs. */
struct side_counters {
    struct names kernel_keys, bare_keys, keys;
    const char **kernels;
    uint32_t *by_bare_name; /* the kernel, or NAME_NONE if several share the bare name */
    struct pooled *items;
    size_t kernel_capacity, bare_capacity, capacity;
};

/* Frees the key. */
static uint32_t intern_key(struct names *names, char *key, bool *added)
{
    size_t before = names->count;
    uint32_t id = names_intern_string(names, *key ? key : " ");
    *added = id > before;
    free(key);
    return id;
}

static uint32_t find_key(const struct names *names, char *key)
{
    uint32_t id = names_find(names, *key ? key : " ");
    free(key);
    return id;
}

static char *key_of(uint32_t kernel, const char *counter)
{
    return string_format("%u %s", kernel, counter);
}

static uint32_t add_kernel(struct side_counters *side, const char *name)
{
    bool added;
    uint32_t id = intern_key(&side->kernel_keys, kernel_without_blanks(name), &added);
    if (!added)
        return id;
    side->kernels = memory_reserve(side->kernels, &side->kernel_capacity, id, sizeof *side->kernels);
    side->kernels[id - 1] = name;
    uint32_t bare = intern_key(&side->bare_keys, kernel_bare_name(name), &added);
    side->by_bare_name =
        memory_reserve(side->by_bare_name, &side->bare_capacity, bare, sizeof *side->by_bare_name);
    side->by_bare_name[bare - 1] = added ? id : NAME_NONE;
    return id;
}

static void add_run(struct side_counters *side, const struct run *run)
{
    uint32_t kernel = NAME_NONE;
    for (size_t i = 0; i < run->counters.count; i++) {
        const struct counter *counter = &run->counters.items[i];
        if (!i || counter->kernel != counter[-1].kernel)
            kernel = add_kernel(side, names_text(&run->names, counter->kernel));
        const char *name = names_text(&run->names, counter->name);
        const char *unit = names_text(&run->names, counter->unit);
        bool added;
        uint32_t id = intern_key(&side->keys, key_of(kernel, name), &added);
        side->items = memory_reserve(side->items, &side->capacity, id, sizeof *side->items);
        struct pooled *pooled = &side->items[id - 1];
        if (added)
            *pooled = (struct pooled){kernel, name, unit, 0, 0};
        pooled->launches += (double)counter->launches;
        pooled->mean += (counter_convert(counter->mean, unit, pooled->unit) - pooled->mean) *
                        ((double)counter->launches / pooled->launches);
    }
}

static uint32_t sole_kernel_named(const struct side_counters *side, const char *name)
{
    uint32_t bare = find_key(&side->bare_keys, kernel_bare_name(name));
    return bare ? side->by_bare_name[bare - 1] : NAME_NONE;
}

static uint32_t partner_of(const struct side_counters *baseline, const struct side_counters *candidate,
                           const char *name)
{
    if (baseline->kernel_keys.count == 1 && candidate->kernel_keys.count == 1)
        return 1;
    uint32_t exact = find_key(&candidate->kernel_keys, kernel_without_blanks(name));
    return exact || !sole_kernel_named(baseline, name) ? exact : sole_kernel_named(candidate, name);
}

static struct counter_change change_between(const struct pooled *before, const struct pooled *after)
{
    /* The unit of zero, or of a value that nvprof could not give, says nothing. */
    const char *unit = fabs(before->mean) > 0 ? before->unit : after->unit;
    double candidate = counter_convert(after->mean, after->unit, unit);
    double ratio = candidate / before->mean;
    return (struct counter_change){.name = before->name,
                                   .unit = unit,
                                   .kernel = before->kernel,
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
        return left->kernel < right->kernel ? -1 : 1;
    double difference = size_of_change(right) - size_of_change(left);
    if (difference != 0)
        return difference < 0 ? -1 : 1;
    return strcmp(left->name, right->name);
}

static void side_counters_free(struct side_counters *side)
{
    names_free(&side->kernel_keys);
    names_free(&side->bare_keys);
    names_free(&side->keys);
    free(side->kernels);
    free(side->by_bare_name);
    free(side->items);
}

static void match(struct comparison *comparison, const struct side_counters *baseline,
                  const struct side_counters *candidate)
{
    comparison->counters = memory_zeroed(baseline->keys.count, sizeof *comparison->counters);
    uint32_t partner = NAME_NONE;
    for (size_t i = 0; i < baseline->keys.count; i++) {
        const struct pooled *before = &baseline->items[i];
        const char *kernel = baseline->kernels[before->kernel - 1];
        if (!i || before->kernel != before[-1].kernel)
            partner = partner_of(baseline, candidate, kernel);
        uint32_t id = find_key(&candidate->keys, key_of(partner, before->name));
        if (!id)
            continue;
        struct counter_change *change = &comparison->counters[comparison->counter_count++];
        *change = change_between(before, &candidate->items[id - 1]);
        change->baseline_kernel = kernel;
        change->candidate_kernel = candidate->kernels[partner - 1];
    }
    qsort(comparison->counters, comparison->counter_count, sizeof *comparison->counters,
          by_kernel_and_change);
}

void counters_compare(struct comparison *comparison)
{
    struct side_counters baseline = {0};
    struct side_counters candidate = {0};
    for (size_t i = 0; i < comparison->baseline.run_count; i++)
        add_run(&baseline, comparison->baseline.runs[i]->run);
    for (size_t i = 0; i < comparison->candidate.run_count; i++)
        add_run(&candidate, comparison->candidate.runs[i]->run);
    if (baseline.items && candidate.items)
        match(comparison, &baseline, &candidate);
    comparison->lone_counters = baseline.keys.count + candidate.keys.count - 2 * comparison->counter_count;
    side_counters_free(&baseline);
    side_counters_free(&candidate);
}
