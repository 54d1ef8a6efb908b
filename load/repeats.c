/* A median hides whatever one run did, so only runs that really are repeats may be labelled as such. */
#include "load/naming.h"
#include "load/steps.h"
#include "os/files.h"
#include "trace/keyed.h"
#include "trace/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OVERRIDE "If they are repeats, say so with {repeat} in a --pattern."

static const struct note_type NOTE_NOT_REPEATS = {"not_repeats", NOTE_INFO, OVERRIDE};
static const struct note_type NOTE_NAMED_BY_PID = {"named_by_pid", NOTE_INFO, OVERRIDE};

static struct run_label *label_at(const struct load *load, size_t index)
{
    return &load->runs[index].run->label;
}

/* Adds every factor but rank, and but repeat unless it is wanted. */
static uint32_t intern_label(struct names *keys, struct text *key, const struct run_label *label,
                             bool with_repeat)
{
    struct factor_list list;
    label_list_factors(label, &list);
    for (size_t i = 0; i < list.count; i++)
        if (strcmp(list.names[i], FACTOR_RANK) != 0 &&
            (with_repeat || strcmp(list.names[i], FACTOR_REPEAT) != 0)) {
            text_join(key, "/", list.names[i]);
            text_join(key, "/", list.values[i]);
        }
    text_add(key, "/");
    uint32_t id = names_intern(keys, key->data, key->length);
    key->length = 0;
    return id;
}

/* {repeat} and {rank} keep their meanings. Values that are no numbers, such as "a" and "b", are counted. */
static void number_from_pattern(const struct load *load, const char *factor, bool is_rank)
{
    if (!label_factor(label_at(load, 0), factor))
        return;
    bool all_numbers = true;
    for (size_t i = 0; i < load->count; i++) {
        const char *value = label_factor(label_at(load, i), factor);
        all_numbers &= !value || naming_number(value) >= 0;
    }
    struct names values = {0};
    for (size_t i = 0; i < load->count; i++) {
        struct run_label *label = label_at(load, i);
        const char *value = label_factor(label, factor);
        if (value)
            *(is_rank ? &label->rank : &label->repeat) =
                all_numbers ? naming_number(value) : (int)names_intern_string(&values, value) - 1;
    }
    names_free(&values);
}

/* For each run with a number: an id from 1 that it shares with those of the same other factors. Otherwise 0.
 */
static uint32_t *find_numbered_sets(const struct load *load)
{
    struct names keys = {0};
    struct text key = {0};
    uint32_t *sets = memory_zeroed(load->count + 1, sizeof *sets);
    for (size_t i = 0; i < load->count; i++)
        if (label_at(load, i)->repeat >= 0)
            sets[i] = intern_label(&keys, &key, label_at(load, i), false);
    text_free(&key);
    names_free(&keys);
    return sets;
}

static bool may_be_named_by_pid(const struct run *run)
{
    return run->label.rank < 0 && run->label.repeat >= 0 && known(run->pid);
}

/* `nvprof -o app.%p` under mpirun names each rank so. In a container, a repeat may match its pid by chance.
 */
static void notice_pids(struct load *load, const uint32_t *sets)
{
    bool *counted = memory_zeroed(load->count + 1, sizeof *counted);
    for (size_t i = 0; i < load->count; i++) {
        const struct run *run = load->runs[i].run;
        counted[sets[i]] |= may_be_named_by_pid(run) && run->label.repeat != run->pid;
    }
    for (size_t i = 0; i < load->count; i++) {
        struct run *run = load->runs[i].run;
        if (!may_be_named_by_pid(run) || counted[sets[i]])
            continue;
        run->label.repeat = -1;
        run->label.concurrent = true;
        if (load->count > 1)
            notes_add(&load->notes, &NOTE_NAMED_BY_PID, 1, 0,
                      "%s is named by its process id, so files like it are taken as the ranks of one job",
                      run->source);
    }
    free(counted);
}

static uint64_t *put_number(struct key_map *map, size_t set, int number)
{
    return key_map_put(map, (uint64_t)set << 32 | (uint32_t)number);
}

/* app.0 to app.3, which each record their own rank: a number that goes with the rank counts no repeats. */
static void notice_recorded_ranks(const struct load *load, const uint32_t *sets)
{
    struct key_map ranks = {0};
    struct key_map numbers = {0};
    /* Far below 0 once a rank or number recurs. */
    int64_t *sizes = memory_zeroed(load->count + 1, sizeof *sizes);
    for (size_t i = 0; i < load->count; i++) {
        const struct run_label *label = label_at(load, i);
        if (label->rank < 0 || label->repeat < 0)
            continue;
        uint64_t uses = ++*put_number(&ranks, sets[i], label->rank);
        uses += ++*put_number(&numbers, sets[i], label->repeat);
        sizes[sets[i]] += uses == 2 ? 1 : -(int64_t)load->count;
    }
    for (size_t i = 0; i < load->count; i++)
        if (sizes[sets[i]] > 1 && label_at(load, i)->rank >= 0)
            label_at(load, i)->repeat = -1;
    free(sizes);
    key_map_free(&ranks);
    key_map_free(&numbers);
}

static bool is_from_database(const struct run *run)
{
    const char *origin = run_fact(run, "saved from");
    const char *format = origin ? strrchr(origin, '(') : run->format;
    return format && (strstr(format, "-sqlite") || strstr(format, "-db"));
}

/*
 * The processes of one database are no repeats. Its reader has ranked those that ran together, though the
 * released version saved them without ranks.
 */
static void notice_databases(const struct load *load)
{
    bool any_ranks = false;
    for (size_t i = 0; i < load->count; i++)
        any_ranks |= label_at(load, i)->rank >= 0;
    for (size_t i = 0; i < load->count; i++) {
        const struct run *run = load->runs[i].run;
        if (run->label.rank >= 0 || !is_from_database(run))
            continue;
        label_at(load, i)->never_repeats = true;
        label_at(load, i)->concurrent |= any_ranks && run_fact(run, "saved from");
    }
}

struct job_of_processes {
    int count, next_rank;
    bool concurrent;
};

/* app.csv and app.pid11.csv: in the order of their pids, which differ from one recording to the next. */
static void rank_processes(const struct load *load)
{
    bool any = false;
    for (size_t i = 0; i < load->count; i++)
        any |= label_at(load, i)->concurrent;
    if (!any)
        return;
    struct names keys = {0};
    struct text key = {0};
    uint32_t *ids = memory_zeroed(load->count, sizeof *ids);
    struct job_of_processes *jobs = memory_zeroed(load->count + 1, sizeof *jobs);
    for (size_t i = 0; i < load->count; i++) {
        const struct run *run = load->runs[i].run;
        const char *end = run_fact(run, "saved from") ? strrchr(run->source, '#') : path_base(run->source);
        text_add_bytes(&key, run->source, end ? (size_t)(end - run->source) : strlen(run->source));
        ids[i] = intern_label(&keys, &key, &run->label, true);
        jobs[ids[i]].count++;
        jobs[ids[i]].concurrent |= run->label.concurrent;
        if (run->label.rank >= jobs[ids[i]].next_rank)
            jobs[ids[i]].next_rank = run->label.rank + 1;
    }
    for (size_t i = 0; i < load->count; i++)
        if (jobs[ids[i]].concurrent && jobs[ids[i]].count > 1 && label_at(load, i)->rank < 0)
            label_at(load, i)->rank = jobs[ids[i]].next_rank++;
    free(jobs);
    free(ids);
    text_free(&key);
    names_free(&keys);
}

/* The runs of one name, in every variant and folder: their numbers mean one thing, or they would not pair. */
struct numbered_family {
    int least, greatest;
    size_t distinct;
    bool any_without_command, any_not_power_of_two;
    bool number_shared; /* two sets have the same one */
    bool has_several;   /* some set has several numbers */
    bool launches_differ;
    const char *difference; /* within a set: why they are no repeats */
    const struct run *example;
};

static bool same_gpus(const struct run *a, const struct run *b)
{
    return !a->device_count || !b->device_count ||
           (a->device_count == b->device_count && strcmp(a->devices[0].name, b->devices[0].name) == 0);
}

static void compare_with_first(struct numbered_family *family, const struct loaded_run *loaded,
                               const struct loaded_run *first)
{
    const struct run *run = loaded->run;
    if (run->label.repeat == first->run->label.repeat)
        return;
    if (!family->difference)
        family->example = run;
    family->has_several = true;
    family->launches_differ |=
        known(loaded->launches) && known(first->launches) && loaded->launches != first->launches;
    if (run->command && first->run->command && strcmp(run->command, first->run->command) != 0)
        family->difference = "their commands differ";
    else if (run->label.kernels && first->run->label.kernels &&
             run->label.kernels != first->run->label.kernels)
        family->difference = "their kernels differ";
    else if (!family->difference && !same_gpus(run, first->run))
        family->difference = "their GPUs differ";
}

/* Why the numbers do not count repeats, or NULL if they do. */
static const char *judge(const struct numbered_family *family)
{
    if (!family->has_several || family->difference)
        return family->difference;
    size_t span = (size_t)family->greatest - (size_t)family->least + 1;
    /* Failed repeats leave gaps, but 1, 2, 4 and 8 are more likely GPUs. */
    bool counting =
        span == family->distinct ||
        (!family->any_without_command && family->any_not_power_of_two && span <= 2 * family->distinct);
    if (family->launches_differ && (family->any_without_command || !counting))
        return "their launch counts differ";
    /* Numbers that are all different, of runs with one command, are those of batch jobs or dates. */
    if (!counting && (family->any_without_command || family->number_shared || !family->any_not_power_of_two))
        return "their numbers do not count up";
    return NULL;
}

struct numbering {
    struct keyed families;
    struct key_map set_of_number; /* by family */
    struct names places;
    const struct loaded_run **first_of_place;
};

static struct numbered_family *family_of(struct numbering *numbering, const struct run_label *label)
{
    return keyed_item(&numbering->families, "%s", label->name ? label->name : "/");
}

static void survey(struct numbering *numbering, const struct loaded_run *loaded, uint32_t set)
{
    const struct run *run = loaded->run;
    struct numbered_family *family = family_of(numbering, &run->label);
    int number = run->label.repeat;
    family->least = number < family->least || !family->distinct ? number : family->least;
    family->greatest = number > family->greatest ? number : family->greatest;
    family->any_without_command |= !run->command;
    family->any_not_power_of_two |= !number || (number & (number - 1));

    size_t index = (size_t)(family - (struct numbered_family *)numbering->families.items);
    uint64_t *owner = put_number(&numbering->set_of_number, index, number);
    family->distinct += !*owner;
    family->number_shared |= *owner && *owner != set;
    *owner = set;

    /* A run is held against the one in its place in another repeat: the same rank, or run of a log. */
    const int64_t place[] = {set, run->label.rank,
                             run->label.rank < 0 && !run_fact(run, "saved from") ? (int64_t)run->serial : 0};
    const struct loaded_run **first =
        &numbering->first_of_place[names_intern(&numbering->places, (const char *)place, sizeof place)];
    *first = *first ? *first : loaded;
    compare_with_first(family, loaded, *first);
}

static void make_number_a_factor(struct run_label *label)
{
    char number[16];
    snprintf(number, sizeof number, "%d", label->repeat);
    label_set_factor(label, FACTOR_NUMBER, number);
    label->repeat = -1;
}

static void settle_numbers(struct load *load, const uint32_t *sets)
{
    struct numbering numbering = {.families.size = sizeof(struct numbered_family),
                                  .first_of_place =
                                      memory_zeroed(load->count + 1, sizeof(struct loaded_run *))};
    for (size_t i = 0; i < load->count; i++) {
        if (label_at(load, i)->repeat >= 0)
            survey(&numbering, &load->runs[i], sets[i]);
        else if (label_factor(label_at(load, i), FACTOR_NUMBER))
            family_of(&numbering, label_at(load, i))->difference = "the saved baseline has them so";
    }
    for (size_t i = 0; i < numbering.families.count; i++) {
        struct numbered_family *family = (struct numbered_family *)numbering.families.items + i;
        family->difference = judge(family);
        if (family->difference && family->example && load->count > 2)
            notes_add(&load->notes, &NOTE_NOT_REPEATS, 1, 0,
                      "%s and the files named like it are not taken as repeats, since %s",
                      family->example->source, family->difference);
    }
    for (size_t i = 0; i < load->count + load->unread_count; i++) {
        struct run_label *label = i < load->count ? label_at(load, i) : &load->unread[i - load->count].label;
        if (label->repeat >= 0 && family_of(&numbering, label)->difference)
            make_number_a_factor(label);
    }
    keyed_free(&numbering.families);
    key_map_free(&numbering.set_of_number);
    names_free(&numbering.places);
    free(numbering.first_of_place);
}

void repeats_settle(struct load *load)
{
    uint32_t *sets = load->count && label_at(load, 0)->patterned ? NULL : find_numbered_sets(load);
    if (sets) {
        notice_pids(load, sets);
        notice_recorded_ranks(load, sets);
    } else {
        number_from_pattern(load, FACTOR_REPEAT, false);
        number_from_pattern(load, FACTOR_RANK, true);
    }
    notice_databases(load);
    rank_processes(load);
    if (sets)
        settle_numbers(load, sets);
    free(sets);
}
