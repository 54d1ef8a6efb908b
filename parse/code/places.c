/* Picks the frame of each call chain that a user would edit. */
#include "os/files.h"
#include "parse/code/resolve.h"
#include "parse/code/variables.h"
#include "trace/foreign_module.h"
#include "trace/key_map.h"
#include "trace/keyed.h"
#include "trace/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define SOURCE_LIMIT (16 * MIB)
#define SEVERAL UINT64_MAX

static const struct note_type NOTE_SOURCE_UNREAD = {"source_not_read", NOTE_INFO,
                                                    "Its arrays go by their lines rather than their names."};

/* Without its return type and its template and call arguments. */
static char *qualified_name(const char *function)
{
    static const char ANONYMOUS[] = "(anonymous namespace)::";
    char *name = string_copy(function);
    size_t length = 0;
    int depth = 0;
    for (const char *at = function; *at; at++) {
        if (string_starts(at, ANONYMOUS))
            at += strlen(ANONYMOUS) - 1;
        else if (*at == '<' || *at == '>')
            depth += *at == '<' ? 1 : -1;
        else if (!depth && *at == '(')
            break;
        else if (!depth && *at == ' ')
            length = 0;
        else if (!depth)
            name[length++] = *at;
    }
    name[length] = '\0';
    return name;
}

char *function_plain_name(const char *function)
{
    char *name = qualified_name(function);
    const char *colon = strrchr(name, ':');
    char *plain = string_copy(colon ? colon + 1 : name);
    free(name);
    return plain;
}

/* cudart is linked into the program and its templates are inlined there, so the module cannot tell. */
static bool is_foreign(const struct names *names, const struct code_place *frame)
{
    static const char *const FILES[] = {"/usr/include/", "/include/c++/",   "/lib/gcc/",
                                        "/sysdeps/",     "/csu/",           "tmpxft_",
                                        ".stub.c",       "/cuda_runtime.h", "/cuda_runtime_api.h",
                                        "/include/crt/", "/include/cccl/",  "/include/cuda/",
                                        "/thrust/",      "/cub/",           NULL};
    static const char *const FUNCTIONS[] = {"__cuda",
                                            "libcudart",
                                            "__device_stub",
                                            "__wrapper__device_stub",
                                            "_start",
                                            "__libc",
                                            "std::",
                                            "thrust::",
                                            "cub::",
                                            "cudart::",
                                            NULL};
    if (module_is_foreign(names_text(names, frame->module)))
        return true;
    if (frame->line)
        return string_contains_any(names_text(names, frame->file), FILES);
    char *name = qualified_name(names_text(names, frame->function));
    size_t prefix = string_starts(name, "cuda") ? 4 : string_starts(name, "cu") ? 2 : 0;
    bool foreign = string_starts_any(name, FUNCTIONS) || (prefix && isupper((unsigned char)name[prefix]));
    free(name);
    return foreign;
}

static bool same_plain_name(const struct names *names, uint32_t left, uint32_t right)
{
    char *a = function_plain_name(names_text(names, left));
    char *b = function_plain_name(names_text(names, right));
    bool same = *a && strcmp(a, b) == 0;
    free(a);
    free(b);
    return same;
}

/* nvcc launches through a host function of the kernel's name, whose line is the kernel's definition. */
static void keep_own_frames(struct run *run, struct code_chain *chain, const struct code_action *action)
{
    struct code_place *frames = run->code.frames + chain->first;
    uint32_t kernel = action && action->kind == ACTION_LAUNCH ? action->name : NAME_NONE;
    bool has_lines = false;
    size_t kept = 0;
    for (size_t i = 0; i < chain->depth; i++) {
        if (is_foreign(&run->names, &frames[i]))
            continue;
        if (kernel && same_plain_name(&run->names, kernel, frames[i].function)) {
            kernel = NAME_NONE;
            kept = 0;
            has_lines = false;
            continue;
        }
        has_lines |= frames[i].line > 0;
        frames[kept++] = frames[i];
    }
    chain->depth = 0;
    for (size_t i = 0; i < kept; i++)
        if (frames[i].line || !has_lines)
            frames[chain->depth++] = frames[i];
}

struct place_choice {
    struct run *run;
    const struct code_action **users; /* by chain: its first action, or NULL */
    /* Between a chain's inner frames and the next one out: the only such neighbour, or SEVERAL. */
    struct key_map callers, callees;
    bool read_sources;
    struct keyed sources; /* by file */
};

static uint64_t frame_key(uint64_t inner, const struct code_place *frame)
{
    const uint32_t parts[] = {frame->function, frame->file, frame->line};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        inner = ((inner ^ inner >> 29) + parts[i] + 1) * UINT64_C(0x9E3779B97F4A7C15);
    return inner >> 1 | 1;
}

static void note_neighbour(struct key_map *map, uint64_t key, uint64_t neighbour)
{
    uint64_t *only = key_map_put(map, key);
    *only = !*only || *only == neighbour ? neighbour : SEVERAL;
}

static bool is_told(const struct code_place *frame)
{
    return frame->line || frame->function;
}

/* The frames from the innermost that has a line or a function. */
static const struct code_place *told_frames(const struct run *run, const struct code_chain *chain,
                                            size_t *depth)
{
    const struct code_place *frames = run->code.frames + chain->first;
    for (*depth = chain->depth; *depth && !is_told(frames); --*depth)
        frames++;
    return frames;
}

static void note_neighbours(struct place_choice *choice, const struct code_chain *chain,
                            enum action_kind kind)
{
    size_t depth;
    const struct code_place *frames = told_frames(choice->run, chain, &depth);
    uint64_t inner = kind;
    for (size_t i = 0; i + 1 < depth; i++) {
        inner = frame_key(inner, &frames[i]);
        note_neighbour(&choice->callers, inner, frame_key(kind, &frames[i + 1]));
        note_neighbour(&choice->callees, frame_key(kind, &frames[i + 1]), inner);
    }
}

static const char *why_unreadable(const char *path, const char *module)
{
    struct stat source;
    struct stat built;
    if (stat(path, &source) != 0 || !S_ISREG(source.st_mode))
        return "is not on this machine";
    if (source.st_size > SOURCE_LIMIT)
        return "is over the limit of 16 MiB";
    return stat(module, &built) == 0 && source.st_mtime > built.st_mtime
               ? "has changed since the program was built"
               : NULL;
}

static const struct source_text *source_of(struct place_choice *choice, const struct code_place *frame)
{
    struct source_text *source = keyed_item(&choice->sources, "%u", frame->file);
    if (source->text)
        return source;
    struct run *run = choice->run;
    const char *path = names_text(&run->names, frame->file);
    const char *problem = why_unreadable(path, names_text(&run->names, frame->module));
    char *text = NULL;
    if (problem || file_read(path, &text, &(size_t){0}) != 0)
        notes_add(&run->notes, &NOTE_SOURCE_UNREAD, 1, 0, "%s %s", path,
                  problem ? problem : "cannot be read");
    source_text_split(source, text ? text : string_copy(""));
    return source;
}

static struct named_memory name_at(struct place_choice *choice, const struct code_place *frames, size_t index,
                                   enum handover inner)
{
    if (!choice->read_sources || !frames[index].line)
        return (struct named_memory){0};
    char *callee =
        function_plain_name(index ? names_text(&choice->run->names, frames[index - 1].function) : "");
    struct named_memory memory =
        variable_at(source_of(choice, &frames[index]), frames[index].line, callee, inner);
    free(callee);
    return memory;
}

/*
 * The innermost frame, unless it is a helper's: one that hands the memory to its caller, or that makes its
 * one call of this kind for several callers.
 */
static void choose_place(struct place_choice *choice, struct code_chain *chain, enum action_kind kind)
{
    size_t depth;
    const struct code_place *frames = told_frames(choice->run, chain, &depth);
    struct named_memory memory = {0};
    uint64_t inner = kind;
    for (size_t i = 0; i < depth && is_told(&frames[i]); i++) {
        if (kind == ACTION_ALLOCATE)
            memory = name_at(choice, frames, i, memory.handover);
        chain->place = frames[i];
        inner = frame_key(inner, &frames[i]);
        bool serves_several = kind != ACTION_FAULT && i + 1 < depth &&
                              key_map_get(&choice->callers, inner) == SEVERAL &&
                              key_map_get(&choice->callees, frame_key(kind, &frames[i + 1])) != SEVERAL;
        if (!memory.handover && !serves_several)
            break;
    }
    if (*memory.variable)
        chain->variable = names_intern_string(&choice->run->names, memory.variable);
}

void code_choose_places(struct run *run, bool read_sources)
{
    struct code_log *log = &run->code;
    struct place_choice choice = {.run = run,
                                  .users = memory_zeroed(log->chain_count + 1, sizeof(struct code_action *)),
                                  .read_sources = read_sources,
                                  .sources.size = sizeof(struct source_text)};
    for (size_t i = log->action_count; i-- > 0;)
        choice.users[log->actions[i].chain] = &log->actions[i];
    for (size_t i = 0; i < log->chain_count; i++) {
        keep_own_frames(run, &log->chains[i], choice.users[i + 1]);
        if (choice.users[i + 1])
            note_neighbours(&choice, &log->chains[i], choice.users[i + 1]->kind);
    }
    for (size_t i = 0; i < log->chain_count; i++)
        if (choice.users[i + 1] && !log->chains[i].place.line)
            choose_place(&choice, &log->chains[i], choice.users[i + 1]->kind);
    for (size_t i = 0; i < choice.sources.count; i++)
        source_text_free((struct source_text *)choice.sources.items + i);
    keyed_free(&choice.sources);
    key_map_free(&choice.callers);
    key_map_free(&choice.callees);
    free((void *)choice.users);
}
