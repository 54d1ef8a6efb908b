#include "analyze/study.h"

#include "analyze/study/links.h"
#include "analyze/study/matching.h"
#include "trace/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum fate {
    FATE_NO_PARTNER,
    FATE_NO_MATCH, /* its file has a partner, but no run in that fits */
    FATE_PAIRED
};

struct builder {
    struct study *study;
    size_t pair_capacity;
    const struct study_input *inputs;
    const struct study_options *options;
    enum fate *fates; /* by input */
};

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static void raise_fate(struct builder *builder, const struct set *set, enum fate fate)
{
    for (size_t i = 0; i < set->count; i++) {
        enum fate *current = &builder->fates[set->members[i] - builder->inputs];
        *current = fate > *current ? fate : *current;
    }
}

/* The fewest last parts of the path that the other does not end in too. */
static const char *distinct_tail(const char *path, const char *other)
{
    size_t at = strlen(path);
    size_t other_at = strlen(other);
    while (at && other_at && path[at - 1] == other[other_at - 1]) {
        at--;
        other_at--;
    }
    for (at -= at > 0; at && path[at - 1] != '/';)
        at--;
    return path + at;
}

/* The least that tells this side from the other. */
static const char *side_name(const struct run *run, const struct run *other, const struct set *set,
                             const char *role)
{
    const struct run_label *label = &run->label;
    if (label->variant && !same_text(label->variant, other->label.variant) &&
        (same_text(label->name, other->label.name) || set->count > 1))
        return label->variant;
    if (label->group && !same_text(label->group, other->label.group))
        return label->group;
    if (set->count > 1 || same_text(run_title(run), run_title(other)))
        return role;
    return same_text(run_title(run), run->source) ? distinct_tail(run->source, run_title(other))
                                                  : run_title(run);
}

static char *program_name(const struct link *link)
{
    const struct run_label *baseline = &set_first(link->baseline)->label;
    const struct run *candidate = set_first(link->candidate);
    const struct run_label *label = &candidate->label;
    if (link->name)
        return string_copy(link->name);
    if (label->variant && same_text(label->variant, baseline->variant))
        return label->name ? string_format("%s-%s", label->name, label->variant)
                           : string_copy(label->variant);
    return string_copy(label->name ? label->name : label->variant ? label->variant : run_title(candidate));
}

static struct run_set list_runs(const struct set *set, const struct set *other, const char *role)
{
    struct run_set runs = {side_name(set_first(set), set_first(other), set, role),
                           memory_zeroed(set->count, sizeof *runs.runs), set->count};
    for (size_t i = 0; i < set->count; i++)
        runs.runs[i] = set->members[i]->analysis;
    return runs;
}

static char *describe_match(const struct match *match, const struct set *candidate)
{
    struct text text = {0};
    if (match->by)
        text_addf(&text, "%s and %s were matched by %s.", run_title(set_first(match->baseline)),
                  run_title(set_first(candidate)), match->by);
    if (set_has_crowded_file(match->baseline) || set_has_crowded_file(candidate))
        text_join(&text, " ",
                  "Runs in one file with the same command and launch count are taken as repeats.");
    return text.data;
}

static void add_pair(struct builder *builder, const struct link *link, const struct match *match,
                     const struct set *candidate)
{
    struct study *study = builder->study;
    struct run_set baselines = list_runs(match->baseline, candidate, "baseline");
    struct run_set candidates = list_runs(candidate, match->baseline, "candidate");
    study->pairs =
        memory_reserve(study->pairs, &builder->pair_capacity, study->pair_count + 1, sizeof *study->pairs);
    struct comparison *pair = &study->pairs[study->pair_count++];
    *pair = comparison_make(&baselines, &candidates, builder->options->gap_cap);
    const char *group = set_first(candidate)->label.group;
    pair->group = same_text(group, set_first(match->baseline)->label.group) ? string_copy(group) : NULL;
    pair->name = program_name(link);
    pair->pairing = describe_match(match, candidate);
    free(baselines.runs);
    free(candidates.runs);
    raise_fate(builder, match->baseline, FATE_PAIRED);
    raise_fate(builder, candidate, FATE_PAIRED);
}

static void follow_link(struct builder *builder, const struct link *link)
{
    raise_fate(builder, link->baseline, FATE_NO_MATCH);
    raise_fate(builder, link->candidate, FATE_NO_MATCH);
    struct matching matching = matching_find(link->baseline, link->candidate);
    for (size_t i = 0; i < matching.candidates.count; i++)
        if (matching.matches[i].baseline)
            add_pair(builder, link, &matching.matches[i], &matching.candidates.items[i]);
    matching_free(&matching);
}

/* More is said at each level. */
static char *title_at(const struct comparison *pair, int level)
{
    struct text title = {0};
    text_addf(&title, "%s%s%s", pair->group ? pair->group : "", pair->group ? "/" : "", pair->name);
    if (level == 1)
        text_addf(&title, " %s", pair->candidate.variant);
    if (level == 2)
        text_addf(&title, " %s vs %s", pair->candidate.variant, pair->baseline.variant);
    if (level > 2)
        text_addf(&title, " (%s vs %s)", run_title(pair->candidate.run), run_title(pair->baseline.run));
    return text_take(&title);
}

static void give_titles(const struct study *study)
{
    enum {
        LEVELS = 4
    };
    for (size_t i = 0; i < study->pair_count; i++)
        study->pairs[i].title = title_at(&study->pairs[i], 0);
    for (int level = 1; level < LEVELS; level++) {
        struct names titles = {0};
        size_t *uses = memory_zeroed(study->pair_count + 1, sizeof *uses);
        for (size_t i = 0; i < study->pair_count; i++)
            uses[names_intern_string(&titles, study->pairs[i].title)]++;
        for (struct comparison *pair = study->pairs; pair && pair < study->pairs + study->pair_count; pair++)
            if (uses[names_find(&titles, pair->title)] > 1) {
                free(pair->title);
                pair->title = title_at(pair, level);
            }
        free(uses);
        names_free(&titles);
    }
}

static void find_means(struct study *study, bool outright)
{
    struct names keys = {0};
    struct geometric_mean *means = memory_zeroed(study->pair_count + 1, sizeof *means);
    enum basis *bases = memory_zeroed(study->pair_count + 1, sizeof *bases);
    for (const struct comparison *pair = study->pairs; pair && pair < study->pairs + study->pair_count;
         pair++) {
        if (!pair->basis)
            continue;
        const char *group = outright ? NULL : pair->group;
        const char *variant = outright ? NULL : pair->candidate.variant;
        char *key = string_format("%s\n%s", group ? group : "", variant ? variant : "");
        size_t index = names_intern_string(&keys, key) - 1;
        free(key);
        struct geometric_mean *mean = &means[index];
        mean->group = group;
        mean->variant = variant;
        mean->slowdown += log(pair->slowdown);
        mean->doubtful_count += comparison_is_doubtful(pair);
        mean->mixed_bases |= mean->pair_count++ && bases[index] != pair->basis;
        mean->synthetic |= pair->synthetic;
        bases[index] = pair->basis;
    }
    for (size_t i = 0; i < keys.count; i++) {
        means[i].slowdown = exp(means[i].slowdown / (double)means[i].pair_count);
        if (means[i].pair_count > 1)
            means[study->mean_count++] = means[i];
    }
    study->means = means;
    free(bases);
    names_free(&keys);
}

static char *why_unpaired(const struct builder *builder, size_t index)
{
    if (builder->fates[index] == FATE_NO_MATCH)
        return string_copy(
            "no single run on the other side has its arguments or launch count; choose runs as FILE#N");
    if (builder->options->baseline)
        return string_format("a pair needs a '%s' run and another variant of one name",
                             builder->options->baseline);
    if (builder->inputs[index].in_folder)
        return string_copy(
            "a pair needs an explicit, pageable or pinned run and another variant of one name");
    return string_copy("there is no run to compare with");
}

void study_build(struct study *study, const struct study_input *inputs, size_t count,
                 const struct study_options *options)
{
    *study = (struct study){.unpaired = memory_zeroed(count + 1, sizeof *study->unpaired)};
    struct builder builder = {study, 0, inputs, options, memory_zeroed(count + 1, sizeof *builder.fates)};
    struct linking linking = linking_find(inputs, count, options);
    for (size_t i = 0; i < linking.link_count; i++)
        follow_link(&builder, &linking.links[i]);
    linking_free(&linking);
    for (size_t i = 0; i < count; i++)
        if (builder.fates[i] != FATE_PAIRED)
            study->unpaired[study->unpaired_count++] =
                (struct unpaired){inputs[i].analysis, inputs[i].run, why_unpaired(&builder, i)};
    free(builder.fates);
    if (!study->pairs)
        return;
    give_titles(study);
    find_means(study, options->pair_count > 0);
}

void study_free(struct study *study)
{
    for (size_t i = 0; i < study->pair_count; i++)
        comparison_free(&study->pairs[i]);
    for (size_t i = 0; i < study->unpaired_count; i++)
        free(study->unpaired[i].reason);
    free(study->pairs);
    free(study->unpaired);
    free(study->means);
    *study = (struct study){0};
}
