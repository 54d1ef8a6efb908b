#include "report/notes.h"

#include "trace/error.h"

#include <stdlib.h>

enum {
    MOST_NAMED = 4,
    MOST_REASONS = 4
};

/* Those that share a reason, or a note. */
struct alike {
    const struct unread *unread;
    const struct run *run;
    const struct note *note;
    size_t count;
    struct text names;
};

struct alike_list {
    struct names keys;
    struct alike *items;
    size_t count, capacity;
};

static struct alike *count_alike(struct alike_list *list, const char *key, struct alike first)
{
    size_t index = names_intern_string(&list->keys, key) - 1;
    if (index == list->count) {
        list->items = memory_reserve(list->items, &list->capacity, index + 1, sizeof *list->items);
        list->items[list->count++] = first;
    }
    list->items[index].count++;
    return &list->items[index];
}

static void alike_list_free(struct alike_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        text_free(&list->items[i].names);
    free(list->items);
    names_free(&list->keys);
}

static void describe_left_out(struct document *document, const struct alike *alike, bool reasons_differ)
{
    static const char *const PLURALS[] = {[UNREAD_FAILED] = "files that could not be read",
                                          [UNREAD_STRAY] = "files that do not fit the pattern",
                                          [UNREAD_SUBFOLDER] = "subfolders"};
    enum unread_kind kind = alike->unread->kind;
    enum block_kind block = kind == UNREAD_STRAY ? BLOCK_ITEM : BLOCK_WARNING;
    char *first = unread_describe(alike->unread);
    if (alike->count == 1)
        document_add(document, block, "left out %s", first);
    else
        document_add(document, block, "left out %s %s%s (%s%s)%s%s", format_count((int64_t)alike->count).text,
                     reasons_differ ? "more " : "", PLURALS[kind], alike->names.data,
                     alike->count > MOST_NAMED ? ", …" : "",
                     kind == UNREAD_STRAY ? "" : ". The first: ", kind == UNREAD_STRAY ? "" : first);
    free(first);
}

static bool describe_unread(struct document *document, const struct run_table *table, enum unread_kind kind,
                            bool details)
{
    struct alike_list list = {0};
    bool shortened = false;
    for (size_t i = 0; i < table->unread_count; i++) {
        const struct unread *unread = &table->unread[i];
        if (unread->kind != kind)
            continue;
        const char *key = details ? unread->source : unread->reason;
        if (!details && list.count >= MOST_REASONS && names_find(&list.keys, key) == NAME_NONE)
            key = "other";
        struct alike *alike = count_alike(&list, key, (struct alike){.unread = unread});
        if (alike->count <= MOST_NAMED)
            text_join(&alike->names, ", ", unread->source + unread->below);
        shortened |= alike->count > MOST_NAMED;
    }
    for (size_t i = 0; i < list.count; i++)
        describe_left_out(document, &list.items[i], i == MOST_REASONS);
    shortened |= !details && list.count > MOST_REASONS && list.items[MOST_REASONS].count > 1;
    alike_list_free(&list);
    return shortened;
}

static void describe_note(struct document *document, const struct alike *alike)
{
    struct text whose = {0};
    if (alike->run)
        text_add(&whose, path_for_people(alike->run->source));
    if (alike->count > 1)
        text_addf(&whose, " and %s more run%s", format_count((int64_t)alike->count - 1).text,
                  plural((int64_t)alike->count - 1));
    text_join(&whose, ": ", "note");
    char *text = note_describe(alike->note);
    document_add(document, alike->note->severity == NOTE_INFO ? BLOCK_ITEM : BLOCK_WARNING, "%s: %s [%s]",
                 whose.data, text, alike->note->id);
    free(text);
    text_free(&whose);
}

static bool describe_notes(struct document *document, const struct run_table *table,
                           enum note_severity severity, bool details)
{
    struct alike_list list = {0};
    for (size_t i = 0; i < table->row_count; i++) {
        const struct run *run = table->rows[i].run;
        for (size_t j = 0; j < run->notes.count; j++) {
            struct alike alike = {.run = run, .note = &run->notes.items[j]};
            if (alike.note->severity == severity && details)
                describe_note(document, &alike);
            else if (alike.note->severity == severity)
                count_alike(&list, alike.note->id, alike);
        }
    }
    bool shortened = false;
    for (size_t i = 0; i < list.count; i++) {
        describe_note(document, &list.items[i]);
        shortened |= list.items[i].count > 1;
    }
    alike_list_free(&list);
    for (size_t i = 0; table->notes && i < table->notes->count; i++)
        if (table->notes->items[i].severity == severity)
            describe_note(document, &(struct alike){.note = &table->notes->items[i]});
    return shortened;
}

bool notes_describe(struct document *document, const struct run_table *table, bool details)
{
    bool shortened = describe_unread(document, table, UNREAD_FAILED, details);
    shortened |= describe_unread(document, table, UNREAD_SUBFOLDER, details);
    shortened |= describe_notes(document, table, NOTE_READER_LOSS, details);
    shortened |= describe_notes(document, table, NOTE_PROFILER_LOSS, details);
    shortened |= describe_unread(document, table, UNREAD_STRAY, details);
    shortened |= describe_notes(document, table, NOTE_INFO, details);
    return shortened;
}

json_t *unread_json(const struct run_table *table)
{
    static const char *const KINDS[] = {
        [UNREAD_FAILED] = "failed", [UNREAD_STRAY] = "stray", [UNREAD_SUBFOLDER] = "subfolder"};
    json_t *list = json_array();
    for (size_t i = 0; i < table->unread_count; i++) {
        const struct unread *unread = &table->unread[i];
        json_t *object = json_object();
        json_set_text(object, "source", unread->source);
        json_set_text(object, "reason", unread->reason);
        json_set_text(object, "kind", KINDS[unread->kind]);
        json_t *factors = json_set_object(object, "factors");
        for (size_t j = 0; j < unread->label.factor_count; j++)
            json_set_text(factors, unread->label.factors[j].name, unread->label.factors[j].value);
        json_array_append_new(list, object);
    }
    return list;
}
