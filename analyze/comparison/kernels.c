/* Finds the same kernel in two runs, though nvprof, nsys and their reports each spell it their own way. */
#include "analyze/comparison/steps.h"
#include "trace/keyed.h"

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

/* Frees the key. */
static struct pool *merge(struct keyed *pools, char *key, const struct pool *from)
{
    struct pool *into = keyed_item(pools, "%s", key);
    free(key);
    into->name = from->name;
    for (int which = BASELINE; which <= CANDIDATE; which++) {
        into->spellings[which] += from->spellings[which];
        into->launches[which] = sum_over_runs(into->launches[which], from->launches[which]);
        into->ns[which] = sum_over_runs(into->ns[which], from->ns[which]);
    }
    return into;
}

static void add_side(struct keyed *pools, const struct side *side, int which)
{
    for (size_t rank = 0; rank < side->rank_count; rank++) {
        const struct run *run = side->ranks[rank]->run;
        for (size_t i = 0; i < run->totals.count; i++) {
            const struct total *row = &run->totals.rows[i];
            if (row->kind != EVENT_KERNEL)
                continue;
            struct pool one = {.name = names_text(&run->names, row->name)};
            one.launches[which] = row->tally.count;
            one.ns[which] = row->tally.ns;
            merge(pools, kernel_without_blanks(one.name), &one)->spellings[which] = 1;
        }
    }
}

static void add_change(struct comparison *comparison, const struct pool *pool, const char *name)
{
    comparison->kernels[comparison->kernel_count++] =
        (struct kernel_change){string_copy(name), pool->launches[BASELINE], pool->launches[CANDIDATE],
                               pool->ns[BASELINE], pool->ns[CANDIDATE]};
}

static int64_t size_of_change(const struct kernel_change *change)
{
    int64_t difference = known_difference(change->candidate_ns, change->baseline_ns);
    return known(difference) ? llabs(difference) : -1;
}

static int by_change(const void *a, const void *b)
{
    const struct kernel_change *left = a;
    const struct kernel_change *right = b;
    int order = COMPARE(size_of_change(right), size_of_change(left));
    return order ? order : strcmp(left->name, right->name);
}

void kernels_compare(struct comparison *comparison)
{
    /* Where a saved baseline has pooled its lesser kernels, whatever finds no match may be among them. */
    bool pooled = notes_find(&comparison->baseline.run->notes, NOTE_ID_NAMES_POOLED) ||
                  notes_find(&comparison->candidate.run->notes, NOTE_ID_NAMES_POOLED);
    struct keyed exact = {.size = sizeof(struct pool)};
    struct keyed bare = {.size = sizeof(struct pool)};
    add_side(&exact, &comparison->baseline, BASELINE);
    add_side(&exact, &comparison->candidate, CANDIDATE);
    comparison->kernels = memory_zeroed(exact.count + 1, sizeof *comparison->kernels);
    const struct pool *pool = exact.items;
    for (size_t i = 0; i < exact.count; i++, pool++) {
        bool is_rest = pooled && strcmp(pool->name, POOLED_NAME) == 0;
        if (pool->spellings[BASELINE] && pool->spellings[CANDIDATE] && !is_rest)
            add_change(comparison, pool, pool->name);
        else
            merge(&bare, pooled ? string_copy(POOLED_NAME) : kernel_bare_name(pool->name), pool);
    }
    pool = bare.items;
    for (size_t i = 0; i < bare.count; i++, pool++) {
        bool one_spelling = !pooled && pool->spellings[BASELINE] <= 1 && pool->spellings[CANDIDATE] <= 1;
        add_change(comparison, pool, one_spelling ? pool->name : keyed_key(&bare, i));
    }
    qsort(comparison->kernels, comparison->kernel_count, sizeof *comparison->kernels, by_change);
    keyed_free(&exact);
    keyed_free(&bare);
}
