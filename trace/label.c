#include "trace/label.h"

#include "trace/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct factor *find(const struct run_label *label, const char *name)
{
    for (size_t i = 0; i < label->factor_count; i++)
        if (strcmp(label->factors[i].name, name) == 0)
            return &label->factors[i];
    return NULL;
}

void label_set_factor(struct run_label *label, const char *name, const char *value)
{
    /* One allocation for both, since a study holds several for each of very many runs. */
    size_t name_size = strlen(name) + 1;
    size_t value_size = strlen(value) + 1;
    char *both = memcpy(memory_resize(NULL, name_size + value_size, 1), name, name_size);
    memcpy(both + name_size, value, value_size);
    struct factor *factor = find(label, both);
    if (factor) {
        free(factor->name);
    } else {
        label->factors = memory_resize(label->factors, label->factor_count + 1, sizeof *label->factors);
        factor = &label->factors[label->factor_count++];
    }
    *factor = (struct factor){both, both + name_size};
}

const char *label_factor(const struct run_label *label, const char *name)
{
    const struct factor *factor = find(label, name);
    return factor ? factor->value : NULL;
}

struct run_label label_copy(const struct run_label *label)
{
    struct run_label copy = *label;
    char **strings[] = {&copy.title, &copy.group, &copy.name, &copy.variant};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        *strings[i] = string_copy(*strings[i]);
    copy.factors = NULL;
    copy.factor_count = 0;
    for (size_t i = 0; i < label->factor_count; i++)
        label_set_factor(&copy, label->factors[i].name, label->factors[i].value);
    return copy;
}

void label_free(struct run_label *label)
{
    for (size_t i = 0; i < label->factor_count; i++)
        free(label->factors[i].name);
    void *owned[] = {label->title, label->group, label->name, label->variant, label->factors};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
    *label = LABEL_NONE;
}

static void list_add(struct factor_list *list, const char *name, const char *value)
{
    if (!value || list->count == FACTOR_LIMIT)
        return;
    list->names[list->count] = name;
    list->values[list->count++] = value;
}

static void list_field(struct factor_list *list, const struct run_label *label, const char *name,
                       const char *value)
{
    if (value && !find(label, name))
        list_add(list, name, value);
}

void label_list_factors(const struct run_label *label, struct factor_list *list)
{
    list->count = 0;
    const char *folder = label_factor(label, FACTOR_FOLDER);
    if (!folder || !label->group || strcmp(folder, label->group) != 0)
        list_add(list, find(label, FACTOR_GROUP) ? FACTOR_FOLDER : FACTOR_GROUP, label->group);
    if (!label->patterned) {
        list_add(list, FACTOR_FOLDER, folder);
        list_field(list, label, FACTOR_NAME, label->name);
        list_field(list, label, FACTOR_VARIANT, label->variant);
    }
    for (size_t i = 0; i < label->factor_count; i++)
        if (label->patterned || label->factors[i].value != folder)
            list_add(list, label->factors[i].name, label->factors[i].value);
    if (label->repeat >= 0) {
        snprintf(list->repeat, sizeof list->repeat, "%d", label->repeat);
        list_field(list, label, FACTOR_REPEAT, list->repeat);
    }
    if (label->rank >= 0) {
        snprintf(list->rank, sizeof list->rank, "%d", label->rank);
        list_field(list, label, FACTOR_RANK, list->rank);
    }
}

void offer_add(struct offer *offer, const struct run_label *label)
{
    struct factor_list list;
    label_list_factors(label, &list);
    for (size_t i = 0; i < list.count; i++) {
        uint32_t id = names_intern_string(&offer->factors, list.names[i]);
        if (id <= FACTOR_LIMIT)
            names_intern_string(&offer->values[id - 1], list.values[i]);
    }
}

void offer_free(struct offer *offer)
{
    names_free(&offer->factors);
    for (size_t i = 0; i < FACTOR_LIMIT; i++)
        names_free(&offer->values[i]);
}

char *unread_describe(const struct unread *unread)
{
    struct error error = {0};
    error_record(&error, unread->line, "%s", unread->reason);
    return error_describe(&error, unread->source);
}

void selection_free(struct selection *selection)
{
    for (size_t i = 0; i < selection->wanted_count; i++) {
        for (size_t j = 0; j < selection->wanted[i].count; j++)
            free(selection->wanted[i].values[j]);
        free(selection->wanted[i].factor);
        free(selection->wanted[i].values);
    }
    for (size_t i = 0; i < selection->text_count; i++) {
        free(selection->texts[i].factor);
        free(selection->texts[i].value);
        free(selection->texts[i].text);
    }
    free(selection->wanted);
    free(selection->texts);
    *selection = (struct selection){0};
}
