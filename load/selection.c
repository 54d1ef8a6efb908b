#include "load/selection.h"

#include "trace/suggest.h"
#include "trace/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_LISTED = 12
};

static struct wanted_values *wanted_of(struct selection *selection, char *factor)
{
    for (size_t i = 0; i < selection->wanted_count; i++)
        if (strcmp(selection->wanted[i].factor, factor) == 0) {
            free(factor);
            return &selection->wanted[i];
        }
    selection->wanted =
        memory_resize(selection->wanted, selection->wanted_count + 1, sizeof *selection->wanted);
    selection->wanted[selection->wanted_count] = (struct wanted_values){.factor = factor};
    return &selection->wanted[selection->wanted_count++];
}

bool selection_add_where(struct selection *selection, const char *text, struct error *error)
{
    struct wanted_values *wanted = NULL;
    for (const char *item = text;; item++) {
        size_t name = strcspn(item, "=,");
        if (item[name] == '=' && name) {
            wanted = wanted_of(selection, string_slice(item, name));
            item += name + 1;
        }
        size_t length = strcspn(item, ",");
        if (!wanted || !length)
            return error_set(error, "expected FACTOR=VALUE, such as size=256");
        wanted->values = memory_resize(wanted->values, wanted->count + 1, sizeof(char *));
        wanted->values[wanted->count++] = string_slice(item, length);
        item += length;
        if (!*item)
            return true;
    }
}

bool selection_add_label(struct selection *selection, const char *text, struct error *error)
{
    const char *colon = strchr(text, ':');
    const char *equals = colon ? strchr(colon, '=') : NULL;
    if (!equals || colon == text || equals == colon + 1 || !equals[1])
        return error_set(error, "expected FACTOR:VALUE=TEXT, such as memory:uvm=Managed");
    selection->texts = memory_resize(selection->texts, selection->text_count + 1, sizeof *selection->texts);
    selection->texts[selection->text_count++] =
        (struct level_text){string_slice(text, (size_t)(colon - text)),
                            string_slice(colon + 1, (size_t)(equals - colon - 1)), string_copy(equals + 1)};
    return true;
}

static bool refuse_among(const struct names *names, const char *wanted, char *lead, struct error *error)
{
    struct text choices = {0};
    struct text list = {0};
    for (uint32_t id = 1; id <= names->count; id++) {
        text_join(&choices, "|", names_text(names, id));
        if (id <= MOST_LISTED)
            text_join(&list, ", ", names_text(names, id));
    }
    char *hint = suggest("", choices.data, wanted);
    error_record(error, 0, "%s %s%s.%s", lead, list.length ? list.data : "none",
                 names->count > MOST_LISTED ? " and more" : "", hint);
    free(hint);
    free(lead);
    text_free(&choices);
    text_free(&list);
    return false;
}

bool offer_check(const struct offer *offer, const char *factor, const char *value, struct error *error)
{
    uint32_t id = names_find(&offer->factors, factor);
    if (id == NAME_NONE || id > FACTOR_LIMIT)
        return refuse_among(&offer->factors, factor,
                            string_format("there is no factor '%.60s'; the factors are", factor), error);
    return !value || names_find(&offer->values[id - 1], value) != NAME_NONE ||
           refuse_among(&offer->values[id - 1], value,
                        string_format("no run has %s=%.60s; its values are", factor, value), error);
}

static bool is_wanted(const struct wanted_values *wanted, const struct factor_list *list, bool so_far)
{
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->names[i], wanted->factor) != 0)
            continue;
        for (size_t j = 0; j < wanted->count; j++)
            if (strcmp(wanted->values[j], list->values[i]) == 0)
                return true;
        return false;
    }
    return so_far;
}

bool selection_admits(const struct selection *selection, const struct run_label *label, bool so_far)
{
    struct factor_list list;
    label_list_factors(label, &list);
    for (size_t i = 0; i < selection->wanted_count; i++)
        if (!is_wanted(&selection->wanted[i], &list, so_far))
            return false;
    return true;
}
