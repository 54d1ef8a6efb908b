#include "analyze/comparison/kernels.h"

#include "analyze/statistics.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool is_name_character(char character)
{
    return isalnum((unsigned char)character) || character == '_' || character == '$' ||
           (unsigned char)character >= 0x80;
}

char *kernel_bare_name(const char *name)
{
    static const char ANONYMOUS[] = "(anonymous namespace)";
    const char *start = NULL;
    const char *end = NULL;
    size_t depth = 0;
    for (const char *at = name; *at; at++) {
        if (strncmp(at, ANONYMOUS, sizeof ANONYMOUS - 1) == 0)
            at += sizeof ANONYMOUS - 2;
        else if (*at == '(' && !depth)
            break;
        else if (*at == '<' || *at == '[')
            depth++;
        else if ((*at == '>' || *at == ']') && depth)
            depth--;
        else if (!depth && is_name_character(*at)) {
            start = at == end ? start : at;
            end = at + 1;
        }
    }
    return start ? string_slice(start, (size_t)(end - start)) : string_format("%s", name);
}

char *kernel_without_blanks(const char *name)
{
    char *squeezed = string_format("%s", name);
    char *out = squeezed;
    for (const char *at = name; *at; at++)
        if (*at != ' ')
            *out++ = *at;
    *out = '\0';
    return squeezed;
}

enum {
    BASELINE,
    CANDIDATE
};

struct pool {
    const char *name; /* the last that was added, lent by its run */
    size_t spellings[2];
    int64_t launches[2], ns[2];
};

/* Pools by key; the empty key has the first. */
struct pools {
    struct names keys;
    struct pool *items;
    size_t count, capacity;
};

/* Frees the key. */
static struct pool *pool_for(struct pools *pools, char *key)
{
    uint32_t id = names_intern_string(&pools->keys, key);
    free(key);
    pools->items = memory_reserve(pools->items, &pools->capacity, (size_t)id + 1, sizeof *pools->items);
    while (pools->count <= id)
        pools->items[pools->count++] = (struct pool){0};
    return &pools->items[id];
}

static void add_side(struct pools *pools, const struct side *side, int which)
{
    for (size_t rank = 0; rank < side->rank_count; rank++) {
        const struct run *run = side->ranks[rank]->run;
        for (size_t i = 0; i < run->totals.count; i++) {
            const struct total *row = &run->totals.rows[i];
            if (row->kind != EVENT_KERNEL)
                continue;
            const char *name = names_text(&run->names, row->name);
            struct pool *pool = pool_for(pools, kernel_without_blanks(name));
            pool->name = name;
            pool->spellings[which] = 1;
            pool->launches[which] = sum_over_runs(pool->launches[which], row->tally.count);
            pool->ns[which] = sum_over_runs(pool->ns[which], row->tally.ns);
        }
    }
}

static bool has_one_spelling(const struct pool *pool)
{
    return pool->spellings[BASELINE] <= 1 && pool->spellings[CANDIDATE] <= 1;
}

static void add_change(struct comparison *comparison, const struct pool *pool, const char *name)
{
    comparison->kernels[comparison->kernel_count++] =
        (struct kernel_change){string_copy(name), pool->launches[BASELINE], pool->launches[CANDIDATE],
                               pool->ns[BASELINE], pool->ns[CANDIDATE]};
}

static void merge(struct pool *into, const struct pool *from)
{
    into->name = from->name;
    for (int which = BASELINE; which <= CANDIDATE; which++) {
        into->spellings[which] += from->spellings[which];
        into->launches[which] = sum_over_runs(into->launches[which], from->launches[which]);
        into->ns[which] = sum_over_runs(into->ns[which], from->ns[which]);
    }
}

static int64_t size_of_change(const struct kernel_change *change)
{
    int64_t difference = known_difference(change->candidate_ns, change->baseline_ns);
    return known(difference) ? llabs(difference) : -1;
}

static int by_change(const void *a, const void *b)
{
    int64_t left = size_of_change(a);
    int64_t right = size_of_change(b);
    if (left != right)
        return left > right ? -1 : 1;
    return strcmp(((const struct kernel_change *)a)->name, ((const struct kernel_change *)b)->name);
}

static void pools_free(struct pools *pools)
{
    names_free(&pools->keys);
    free(pools->items);
}

void kernels_compare(struct comparison *comparison)
{
    /* Where a saved baseline has pooled its lesser kernels, whatever finds no match may be among them. */
    bool pooled = notes_find(&comparison->baseline.run->notes, NOTE_ID_NAMES_POOLED) ||
                  notes_find(&comparison->candidate.run->notes, NOTE_ID_NAMES_POOLED);
    struct pools exact = {0};
    struct pools bare = {0};
    add_side(&exact, &comparison->baseline, BASELINE);
    add_side(&exact, &comparison->candidate, CANDIDATE);
    comparison->kernels = memory_zeroed(exact.count + 1, sizeof *comparison->kernels);
    for (size_t i = 0; i < exact.count; i++) {
        const struct pool *pool = &exact.items[i];
        bool is_rest = pooled && pool->name && strcmp(pool->name, POOLED_NAME) == 0;
        if (pool->spellings[BASELINE] && pool->spellings[CANDIDATE] && !is_rest)
            add_change(comparison, pool, pool->name);
        else if (pool->name)
            merge(pool_for(&bare, pooled ? string_copy(POOLED_NAME) : kernel_bare_name(pool->name)), pool);
    }
    for (size_t i = 0; i < bare.count; i++)
        if (bare.items[i].name)
            add_change(comparison, &bare.items[i],
                       !pooled && has_one_spelling(&bare.items[i]) ? bare.items[i].name
                                                                   : names_text(&bare.keys, (uint32_t)i));
    qsort(comparison->kernels, comparison->kernel_count, sizeof *comparison->kernels, by_change);
    pools_free(&exact);
    pools_free(&bare);
}
