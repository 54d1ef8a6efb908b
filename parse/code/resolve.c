#include "parse/code/resolve.h"

#include "os/files.h"
#include "parse/code/module.h"
#include "trace/foreign_module.h"
#include "trace/text.h"

#include <stdlib.h>
#include <string.h>

static const struct note_type NOTE_NO_LINES = {"no_source_lines", NOTE_INFO, NULL};

static bool awaits_line(const struct code_place *frame, uint32_t module)
{
    return frame->relative && !frame->line && frame->module == module;
}

/* Replaces each frame of the module by those that were found at its address. */
static void expand_chains(struct run *run, uint32_t module, const struct module_frames *found)
{
    struct code_log *log = &run->code;
    struct code_place *frames = NULL;
    size_t count = 0;
    size_t capacity = 0;
    for (struct code_chain *chain = log->chains; chain < log->chains + log->chain_count; chain++) {
        size_t first = count;
        frames = memory_reserve(frames, &capacity, count + CODE_CHAIN_DEPTH, sizeof *frames);
        for (size_t i = 0; i < chain->depth && count < first + CODE_CHAIN_DEPTH; i++) {
            struct code_place frame = log->frames[chain->first + i];
            size_t at = awaits_line(&frame, module) ? key_map_get(&found->first, frame.address) : 0;
            if (!at)
                frames[count++] = frame;
            for (; at && at <= found->count && found->items[at - 1].address == frame.address &&
                   count < first + CODE_CHAIN_DEPTH;
                 at++) {
                const struct code_place *told = &found->items[at - 1];
                frames[count] = frame;
                frames[count].function = told->function ? told->function : frame.function;
                frames[count].file = told->file;
                frames[count++].line = told->line;
            }
        }
        chain->first = first;
        chain->depth = count - first;
    }
    free(log->frames);
    log->frames = frames;
    log->frame_count = count;
    log->frame_capacity = capacity;
}

static void look_up(struct run *run, const struct code_module *module, uint32_t name)
{
    struct key_map wanted = {0};
    struct module_frames found = {0};
    for (size_t i = 0; i < run->code.frame_count; i++)
        if (awaits_line(&run->code.frames[i], name))
            *key_map_put(&wanted, run->code.frames[i].address) = 1;
    uint64_t *addresses = key_map_sorted_keys(&wanted);
    module_look_up(module, addresses, wanted.count, &run->names, &found);
    expand_chains(run, name, &found);
    if (module->line_bytes > LINE_TABLE_LIMIT)
        notes_add(&run->notes, &NOTE_NO_LINES, 1, 0, "the line table of %s is over the limit of %s",
                  path_base(module->path), format_bytes(LINE_TABLE_LIMIT).text);
    if (!module->has_lines)
        notes_add(&run->notes, &NOTE_NO_LINES, 1, 0, "%s has no source lines: %s", path_base(module->path),
                  *module->build ? "build it with -g, or give --binary a copy that was not stripped"
                                 : "build it with -g");
    module_frames_free(&found);
    key_map_free(&wanted);
    free(addresses);
}

static bool is_other_build(const struct run *run, const struct code_place *frame,
                           const struct code_module *module)
{
    return frame->build && strcmp(names_text(&run->names, frame->build), module->build) != 0;
}

static void resolve_module(struct run *run, struct code_place frame)
{
    char *path = string_copy(names_text(&run->names, frame.module));
    struct code_module module;
    struct error error = {0};
    if (!module_open(&module, path, &error))
        notes_add(&run->notes, &NOTE_NO_LINES, 1, 0, "no source lines for %s: %s", path, error.message);
    else if (is_other_build(run, &frame, &module))
        notes_add(&run->notes, &NOTE_NO_LINES, 1, 0, "no source lines for %s: it was rebuilt while it ran",
                  path);
    else
        look_up(run, &module, frame.module);
    module_close(&module);
    free(path);
}

void code_resolve_here(struct run *run)
{
    struct key_map seen = {0};
    for (size_t i = 0; i < run->code.frame_count; i++) {
        struct code_place frame = run->code.frames[i];
        if (!(*key_map_put(&seen, frame.module))++ && frame.module &&
            !module_is_foreign(names_text(&run->names, frame.module)))
            resolve_module(run, frame);
    }
    key_map_free(&seen);
    code_choose_places(run, true);
}

/* nvprof gives a fault's instruction and no more; version 0.1 of the recorder named it MODULE+0xOFFSET. */
static void add_faulting_instructions(struct run *run)
{
    struct key_map seen = {0};
    size_t count;
    const struct code_action *listed = code_actions(run, ACTION_FAULT, &count);
    for (size_t i = 0; i < count; i++)
        *key_map_put(&seen, listed[i].address) = 1;
    for (size_t i = 0; i < run->event_count && !run->code.incomplete; i++) {
        const struct event *fault = &run->events[i];
        if (fault->kind != EVENT_CPU_FAULT || !fault->pc || (*key_map_put(&seen, fault->pc))++)
            continue;
        char *name = string_copy(names_text(&run->names, fault->name));
        const char *plus = strrchr(name, '+');
        struct code_place frame = {.address = fault->pc, .relative = plus && string_starts(plus, "+0x")};
        if (frame.relative) {
            frame.address = strtoull(plus + 1, NULL, 16);
            frame.module = names_intern(&run->names, name, (size_t)(plus - name));
        }
        if (frame.relative || !*name)
            code_add_fault(run, fault->pc, frame);
        free(name);
    }
    key_map_free(&seen);
}

/* A build id is proof. Otherwise the name has to do, and nvprof gives not even that. */
static bool may_be_in(const struct run *run, const struct code_place *frame, const struct code_module *module,
                      const char *given)
{
    const char *name = path_base(names_text(&run->names, frame->module));
    if (frame->build)
        return !is_other_build(run, frame, module);
    return !*name || strcmp(name, path_base(given)) == 0 || strcmp(name, path_base(module->path)) == 0;
}

/* Gives the frames that lie in the module its name and addresses. */
static bool claim_frames(struct run *run, const struct code_module *module, const char *given, uint32_t name,
                         struct error *error)
{
    struct code_log *log = &run->code;
    bool *faults = memory_zeroed(log->chain_count + 1, sizeof *faults);
    struct loaded_frame *loaded = memory_zeroed(log->frame_count + 1, sizeof *loaded);
    size_t loaded_count = 0;
    size_t claimed = 0;
    uint32_t other = NAME_NONE;
    for (size_t i = 0; i < log->action_count; i++)
        faults[log->actions[i].chain] |= log->actions[i].kind == ACTION_FAULT;
    for (size_t chain = 0; chain < log->chain_count; chain++) {
        for (size_t i = 0; i < log->chains[chain].depth; i++) {
            struct code_place *frame = &log->frames[log->chains[chain].first + i];
            if (!may_be_in(run, frame, module, given)) {
                other = module_is_foreign(names_text(&run->names, frame->module)) ? other : frame->module;
            } else if (frame->relative || frame->line) {
                frame->module = name;
                claimed++;
            } else {
                loaded[loaded_count++] = (struct loaded_frame){frame, faults[chain + 1]};
            }
        }
    }
    bool placed = claimed > 0;
    if (loaded_count)
        placed = frames_relocate(run, module, name, loaded, loaded_count, error);
    else if (!placed && other)
        error_record(error, 0, "it is not the build of %s that was profiled", names_text(&run->names, other));
    else if (!placed)
        error_record(error, 0,
                     "the profile has no call chain or faulting instruction in the program's own code");
    free(loaded);
    free(faults);
    return placed;
}

static void resolve_run(struct run *run, const struct code_module *module, const char *given)
{
    struct error error = {0};
    uint32_t name = names_intern_string(&run->names, module->path);
    add_faulting_instructions(run);
    if (claim_frames(run, module, given, name, &error)) {
        look_up(run, module, name);
        code_choose_places(run, true);
    } else {
        notes_add(&run->notes, &NOTE_NO_LINES, 1, 0, "no source lines from %s: %s", given, error.message);
    }
    code_sort(&run->code);
}

bool code_resolve_with(struct run *const *runs, size_t count, const char *binary, struct error *error)
{
    struct code_module module;
    struct error problem = {0};
    bool opened = module_open(&module, binary, &problem);
    for (size_t i = 0; opened && i < count; i++)
        if (runs[i]->event_count)
            resolve_run(runs[i], &module, binary);
    module_close(&module);
    return opened || error_set(error, "--binary %s: %s", binary, problem.message);
}
