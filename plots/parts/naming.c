#include "plots/parts/naming.h"

#include "analyze/gpus.h"
#include "analyze/top_totals.h"
#include "plots/parts/lettering.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WIDEST_NAME 22.0 /* em */

struct name named(const char *format, ...)
{
    struct name name;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name.text, sizeof name.text, format, arguments);
    va_end(arguments);
    return name;
}

struct name joined(const char *first, const char *separator, const char *second)
{
    return named("%s%s%s", first, *first && *second ? separator : "", second);
}

void phrases_add(struct phrases *phrases, const char *phrase)
{
    if (phrases->count++ < MOST_LISTED)
        phrases->first = joined(phrases->first.text, "; ", phrase);
}

struct name phrases_sentence(const struct phrases *phrases, const char *lead)
{
    if (phrases->count > MOST_LISTED)
        return named("%s: %s; and %zu more.", lead, phrases->first.text, phrases->count - MOST_LISTED);
    return phrases->count ? named("%s: %s.", lead, phrases->first.text) : phrases->first;
}

char *capitalise(char *phrase)
{
    if (*phrase >= 'a' && *phrase <= 'z')
        *phrase += 'A' - 'a';
    return phrase;
}

struct name in_sentence(const char *title)
{
    struct name name = named("%s", title);
    if (*title >= 'A' && *title <= 'Z' && title[1] >= 'a' && title[1] <= 'z')
        *name.text += 'a' - 'A';
    return name;
}

bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

struct name name_of_text(const char *raw)
{
    char *fitted = lettering_fit(raw ? raw : "", TEXT_BODY, WIDEST_NAME);
    struct name name = named("%s", fitted);
    free(fitted);
    return name;
}

struct name name_of_run(const struct run *run)
{
    return name_of_text(run_title(run));
}

struct name name_of_metric(const struct metric *metric)
{
    if (metric->id == MEASURE_ACTIVE_NS)
        return named("Time");
    bool is_noun = metric->unit != IN_BYTES || metric->title[strlen(metric->title) - 1] == 's';
    return is_noun ? name_of_text(metric->title) : named("Data %s", in_sentence(metric->title).text);
}

struct name name_of_gpus(const struct run *run)
{
    size_t count = gpus_showing(run, KIND(EVENT_KERNEL));
    struct gpu gpu = gpu_of_run(run);
    return count > 1 && *gpu.name ? named("%zu × %s", count, gpu.name) : named("%s", gpu.name);
}

struct name name_of_place(const struct roster *roster, size_t place)
{
    if (place == roster->count)
        return named("%s", roster->count ? "Shared" : "");
    return named("%s %d", roster->items[place].context ? "Context" : "GPU", roster->items[place].number);
}

struct name name_of_selection(const struct study *study, const char *lead)
{
    struct name all = {""};
    const struct run_table *table = study ? study->table : NULL;
    for (size_t i = 0; table && table->patterned && i < table->factor_count; i++) {
        const struct table_factor *factor = &table->factors[i];
        if (factor->level_count == 1 && !((table->within_runs | study->baseline_factors) & FACTOR_BIT(i)))
            all = named("%s%s%s=%s", all.text, *all.text ? " " : lead, name_of_text(factor->name).text,
                        name_of_text(factor->levels->label).text);
    }
    return all;
}

struct name name_of_subject(const struct run *const *runs, size_t count)
{
    struct name program = count == 1 ? name_of_run(runs[0]) : name_of_text(runs[0]->label.name);
    struct name gpus = name_of_gpus(runs[0]);
    for (size_t i = 1; i < count; i++) {
        if (!same_text(runs[i]->label.name, runs[0]->label.name))
            *program.text = '\0';
        if (!same_text(name_of_gpus(runs[i]).text, gpus.text))
            *gpus.text = '\0';
    }
    return named("%s%s", joined(program.text, " on ", gpus.text).text,
                 *program.text || *gpus.text ? ": " : "");
}
