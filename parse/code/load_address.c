/*
 * Neither vendor's profile says where a program was loaded. That address is a multiple of the page size, and
 * puts every fault on an instruction that touches memory, every return address after a call, and each in the
 * function that the profile names. Lines are given only if exactly one address does all that.
 */
#include "parse/code/module.h"
#include "parse/code/resolve.h"
#include "parse/demangle.h"
#include "trace/text.h"

#include <stdlib.h>
#include <string.h>

static uint64_t instruction_of(struct loaded_frame loaded)
{
    return loaded.frame->address + !loaded.faulted;
}

/* Linux puts a movable program at 0x55… to 0x6f… on x86, 0xaa… on Arm and 0x1… on POWER; libraries elsewhere.
 */
static bool lies_in_program(const struct code_module *module, uint64_t address)
{
    if (!module->movable)
        return module_function_at(module, address);
    return (address >> 40 >= 0x55 && address >> 40 < 0x70) || address >> 40 == 0xaa || address >> 32 == 1;
}

static char *plain_name_of(const char *symbol)
{
    struct names scratch = {0};
    uint32_t demangled = intern_demangled(&scratch, symbol);
    char *plain = function_plain_name(names_text(&scratch, demangled));
    names_free(&scratch);
    return plain;
}

/* Each kernel has a host function of its name in the program that launches it. */
static bool has_a_kernel(const struct run *run, const struct code_module *module)
{
    struct names functions = {0};
    struct key_map tried = {0};
    bool found = false;
    for (size_t i = 0; i < module->function_count; i++) {
        char *plain = plain_name_of(module->functions[i].symbol);
        names_intern_string(&functions, plain);
        free(plain);
    }
    for (size_t i = 0; i < run->event_count && !found; i++) {
        if (run->events[i].kind != EVENT_KERNEL || (*key_map_put(&tried, run->events[i].name))++)
            continue;
        char *plain = function_plain_name(names_text(&run->names, run->events[i].name));
        found = names_find(&functions, plain);
        free(plain);
    }
    key_map_free(&tried);
    names_free(&functions);
    return found;
}

static bool fits(const struct run *run, const struct code_module *module, const struct key_map *traits,
                 struct loaded_frame loaded, uint64_t base)
{
    const struct module_function *function = module_function_at(module, loaded.frame->address - base);
    unsigned needed = loaded.faulted ? INSTRUCTION_TOUCHES_MEMORY : INSTRUCTION_FOLLOWS_CALL;
    if (!(key_map_get(traits, instruction_of(loaded) - base) & needed))
        return false;
    /* The CUDA runtime, which is most of a small program, does not touch the program's arrays. */
    if (!loaded.frame->function)
        return !loaded.faulted || (function && !string_starts(function->symbol, "libcudart") &&
                                   !string_starts(function->symbol, "__cudart"));
    char *found = plain_name_of(function ? function->symbol : "");
    char *named = function_plain_name(names_text(&run->names, loaded.frame->function));
    named[strcspn(named, ".")] = '\0';
    bool same = strcmp(found, named) == 0;
    free(found);
    free(named);
    return same;
}

/* How many load addresses suit all the frames; `base` is one of them. */
static size_t count_fits(const struct run *run, const struct code_module *module,
                         const struct key_map *traits, const struct loaded_frame *frames, size_t count,
                         uint64_t *base)
{
    uint64_t *instructions = key_map_sorted_keys(traits);
    size_t fitting = 0;
    for (size_t i = 0; i < traits->count; i++) {
        uint64_t tried = instruction_of(frames[0]) - instructions[i];
        size_t suited = 0;
        while ((module->movable ? tried % SMALLEST_PAGE : tried) == 0 && suited < count &&
               fits(run, module, traits, frames[suited], tried))
            suited++;
        if (suited == count) {
            *base = tried;
            fitting++;
        }
    }
    free(instructions);
    return fitting;
}

bool frames_relocate(struct run *run, const struct code_module *module, uint32_t name,
                     struct loaded_frame *frames, size_t count, struct error *error)
{
    bool wanted[SMALLEST_PAGE] = {0};
    bool named = false;
    bool cut_short = true;
    size_t inside = 0;
    if (!module->function_count)
        return error_set(error, "it has been stripped of its symbols");
    for (size_t i = 0; i < count; i++) {
        const struct code_place *frame = frames[i].frame;
        cut_short &= frame->address <= UINT32_MAX;
        if (!frame->module && !(module->is_program && lies_in_program(module, frame->address)))
            continue;
        named |= frame->function != NAME_NONE;
        wanted[instruction_of(frames[i]) % SMALLEST_PAGE] = true;
        frames[inside++] = frames[i];
    }
    if (!inside && cut_short && module->movable)
        return error_set(error, "nvprof's text has only the low half of each address; use its database, or a "
                                "program linked with -no-pie");
    if (!inside)
        return error_set(error,
                         "no faulting instruction lies in the program itself: it is another build, or each "
                         "was inside memcpy or the like, which belongs to the C library");
    if (!named && !has_a_kernel(run, module))
        return error_set(error, "it has none of the profile's kernels, so it may be another program");

    struct key_map traits = {0};
    uint64_t base = 0;
    bool listed = module_instructions(module, wanted, &traits, error);
    size_t fitting = listed ? count_fits(run, module, &traits, frames, inside, &base) : 0;
    key_map_free(&traits);
    if (!fitting)
        return listed &&
               error_set(error, "its instructions do not match the profile's, so it is another build");
    if (fitting > 1)
        return error_set(error,
                         "the profile does not say where the program was loaded, and %zu addresses would "
                         "fit; link it with -no-pie, or use `umscope record --with cupti`",
                         fitting);
    for (size_t i = 0; i < inside; i++) {
        frames[i].frame->address -= base;
        frames[i].frame->relative = true;
        frames[i].frame->module = name;
    }
    return true;
}
