#include "cli/inputs/notes.h"

#include "cli/console.h"
#include "os/files.h"

#include <stdlib.h>

/* Says the note in full, unless `told` holds its words already. */
static void say_note(const struct run *run, const struct note *note, struct names *told)
{
    char *text = note_describe(note);
    if (names_find(told, text) == NAME_NONE)
        say("%s: note: %s [%s]", path_for_people(run->source), text, note->id);
    else
        say("%s: note: as above [%s]", path_for_people(run->source), note->id);
    names_intern_string(told, text);
    free(text);
}

/* A thousand ranks raise the same note a thousand times, so each is said for the first few runs only. */
void inputs_say_notes(const struct inputs *inputs)
{
    enum {
        RUNS_PER_NOTE = 3
    };
    for (size_t i = 0; i < inputs->load.notes.count; i++)
        say("%s", inputs->load.notes.items[i].message);
    struct notes seen = {0};
    struct names told = {0};
    for (size_t i = 0; i < inputs->count; i++) {
        const struct run *run = inputs->runs[i];
        for (size_t j = 0; j < run->notes.count; j++) {
            const struct note *note = &run->notes.items[j];
            notes_add(&seen, &(struct note_type){.id = note->id}, 1, 0, "%s", "");
            if (notes_find(&seen, note->id)->count <= RUNS_PER_NOTE)
                say_note(run, note, &told);
        }
    }
    names_free(&told);
    for (size_t i = 0; i < seen.count; i++) {
        int64_t more = seen.items[i].count - RUNS_PER_NOTE;
        if (more > 0)
            say("note [%s] applies to %s more run%s; `umscope summary --json` lists them", seen.items[i].id,
                format_count(more).text, plural(more));
    }
    notes_free(&seen);
}

int inputs_insist_on_whole_data(const struct inputs *inputs)
{
    if (inputs->failure_count)
        return refuse("--strict: not every file could be read");
    for (size_t i = 0; i < inputs->count; i++) {
        const struct note *loss = notes_loss(&inputs->runs[i]->notes);
        if (loss)
            return refuse("--strict: %s has lost data [%s]", path_for_people(inputs->runs[i]->source),
                          loss->id);
    }
    return STATUS_OK;
}
