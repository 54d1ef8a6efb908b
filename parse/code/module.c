#include "parse/code/module.h"

#include "os/files.h"
#include "os/process.h"
#include "parse/demangle.h"
#include "parse/text/cell.h"
#include "trace/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    ADDRESSES_PER_CALL = 2000
};
#define DISASSEMBLY_LIMIT (32 * MIB)

bool tool_ask(struct tool_answer *answer, const char *const *arguments, struct error *error)
{
    /* The second keeps binutils from asking a server for debugging information. */
    static const char *const ENVIRONMENT[] = {"LC_ALL=C", "DEBUGINFOD_URLS=", NULL};
    *answer = (struct tool_answer){.file = tmpfile()};
    if (!answer->file)
        return error_set(error, "no temporary file can be made: %s", strerror(errno));
    struct process tool = {
        .arguments = arguments, .environment = ENVIRONMENT, .capture = true, .answer = answer->file};
    struct process_result ended = {0};
    int failure = process_run(&tool, &ended);
    free(ended.output);
    rewind(answer->file);
    if (!failure && !ended.status)
        return true;
    fclose(answer->file);
    answer->file = NULL;
    return failure
               ? error_set(error, "%s cannot be run (install binutils): %s", *arguments, strerror(failure))
               : error_set(error, "%s cannot read it as an executable or a library", *arguments);
}

bool tool_next_line(struct tool_answer *answer)
{
    if (answer->file && getline(&answer->line, &answer->capacity, answer->file) >= 0) {
        answer->line[strcspn(answer->line, "\n")] = '\0';
        return true;
    }
    if (answer->file)
        fclose(answer->file);
    free(answer->line);
    *answer = (struct tool_answer){0};
    return false;
}

/* "12: 0000000000401136 43 FUNC GLOBAL DEFAULT 14 main" */
static void read_symbol(struct code_module *module, const char *line)
{
    char *rest;
    uint64_t start = strtoull(strchr(line, ':') + 1, &rest, 16);
    uint64_t size = strtoull(rest, &rest, 0);
    if (!size || !string_starts(rest, " FUNC ") || strstr(rest, " UND "))
        return;
    const char *symbol = strrchr(line, ' ') + 1;
    /* What follows is a version, or the mark of a part that the compiler split off, as in main.cold. */
    APPEND(module->functions, module->function_count, module->function_capacity,
           (struct module_function){start, start + size, string_slice(symbol, strcspn(symbol, "@."))});
}

/* "debug_line PROGBITS 0000000000000000 0ad0dc 000308": its address, offset and size. */
static void read_line_section(struct code_module *module, const char *header)
{
    char *rest = strstr(header, "PROGBITS");
    rest = rest ? rest + strlen("PROGBITS") : NULL;
    for (int field = 0; rest && field < 3; field++)
        module->line_bytes = strtoull(rest, &rest, 16);
    module->has_lines = true;
}

static void read_description(struct code_module *module, const char *line)
{
    const char *words = line + strspn(line, " ");
    const char *build = strstr(words, "Build ID: ");
    if (words[strspn(words, "0123456789")] == ':')
        read_symbol(module, words);
    else if (build)
        snprintf(module->build, sizeof module->build, "%s", build + strlen("Build ID: "));
    else if (string_starts(words, "Type: "))
        module->movable = strstr(words, " DYN ");
    else if (string_starts(words, "INTERP "))
        module->is_program = true;
    else if (strstr(words, "debug_line "))
        read_line_section(module, strstr(words, "debug_line "));
    else if (strstr(words, ".gnu_debuglink "))
        module->has_lines = true;
}

static int compare_functions(const void *left, const void *right)
{
    const struct module_function *a = left;
    const struct module_function *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : strcmp(a->symbol, b->symbol);
}

bool module_open(struct code_module *module, const char *path, struct error *error)
{
    *module = (struct code_module){.path = realpath(path, NULL)};
    if (!module->path || !path_is_regular(module->path))
        return error_set(error, "%s", module->path ? "it is not a file" : strerror(errno));
    struct tool_answer answer;
    bool answered = tool_ask(&answer, (const char *[]){"readelf", "-WhlSns", module->path, NULL}, error);
    while (tool_next_line(&answer))
        read_description(module, answer.line);
    module->is_program |= !module->movable;
    if (module->function_count)
        qsort(module->functions, module->function_count, sizeof *module->functions, compare_functions);
    return answered;
}

void module_close(struct code_module *module)
{
    for (size_t i = 0; i < module->function_count; i++)
        free(module->functions[i].symbol);
    free(module->functions);
    free(module->path);
    *module = (struct code_module){0};
}

const struct module_function *module_function_at(const struct code_module *module, uint64_t address)
{
    size_t low = 0;
    for (size_t high = module->function_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (module->functions[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && address < module->functions[low - 1].end ? &module->functions[low - 1] : NULL;
}

static void add_frame(struct module_frames *frames, struct code_place frame)
{
    APPEND(frames->items, frames->count, frames->capacity, frame);
    uint64_t *first = key_map_put(&frames->first, frame.address);
    *first = *first ? *first : frames->count;
}

/*
 * Each address is followed by pairs of lines, a function and FILE:LINE. With no line, addr2line names the
 * nearest symbol however far off, so such a pair is not believed.
 */
static void read_lines(struct tool_answer *answer, struct names *names, struct module_frames *frames)
{
    uint64_t address = 0;
    while (tool_next_line(answer)) {
        if (string_starts(answer->line, "0x")) {
            address = strtoull(answer->line, NULL, 16);
            continue;
        }
        char *function = string_copy(strcmp(answer->line, "??") == 0 ? "" : answer->line);
        const char *colon = tool_next_line(answer) ? strrchr(answer->line, ':') : NULL;
        uint32_t line = colon ? (uint32_t)strtoul(colon + 1, NULL, 10) : 0;
        if (line)
            add_frame(frames, (struct code_place){
                                  .function = intern_demangled(names, function),
                                  .file = names_intern(names, answer->line, (size_t)(colon - answer->line)),
                                  .line = line,
                                  .address = address});
        free(function);
    }
}

static void look_up_lines(const struct code_module *module, const uint64_t *addresses, size_t count,
                          struct names *names, struct module_frames *frames)
{
    const char *command[] = {"addr2line", "-afi", "-e", module->path};
    const char **arguments = memory_zeroed(COUNT_OF(command) + count + 1, sizeof *arguments);
    char(*numbers)[20] = memory_zeroed(count, sizeof *numbers);
    memcpy((void *)arguments, (const void *)command, sizeof command);
    for (size_t i = 0; i < count; i++) {
        snprintf(numbers[i], sizeof *numbers, "0x%" PRIx64, addresses[i]);
        arguments[COUNT_OF(command) + i] = numbers[i];
    }
    struct tool_answer answer;
    tool_ask(&answer, arguments, &(struct error){0});
    read_lines(&answer, names, frames);
    free(numbers);
    free((void *)arguments);
}

void module_look_up(const struct code_module *module, const uint64_t *addresses, size_t count,
                    struct names *names, struct module_frames *frames)
{
    for (size_t done = 0; module->line_bytes <= LINE_TABLE_LIMIT && done < count; done += ADDRESSES_PER_CALL)
        look_up_lines(module, addresses + done, (size_t)min64((int64_t)(count - done), ADDRESSES_PER_CALL),
                      names, frames);
    if (frames->count)
        mend_first_files(module, names, frames);
    for (size_t i = 0; i < count; i++) {
        const struct module_function *function = module_function_at(module, addresses[i]);
        if (!key_map_get(&frames->first, addresses[i]))
            add_frame(frames, (struct code_place){
                                  .function = function ? intern_demangled(names, function->symbol) : 0,
                                  .address = addresses[i]});
    }
}

void module_frames_free(struct module_frames *frames)
{
    key_map_free(&frames->first);
    free(frames->items);
    *frames = (struct module_frames){0};
}

/* For x86, Arm and POWER. A parenthesis or a bracket before any symbol is a memory operand. */
bool module_instructions(const struct code_module *module, const bool wanted[SMALLEST_PAGE],
                         struct key_map *traits, struct error *error)
{
    static const char *const CALLS[] = {"call", "callq", "addr32", "bl", "blr", "bctrl", NULL};
    static const char *const NO_ACCESS[] = {"lea", "nop", "nopw", "nopl", "cs", "data16", NULL};
    /* POWER's indexed loads and stores have plain registers for operands. */
    static const char *const INDEXED[] = {"ldx",  "lwzx",  "lfsx",  "lfdx",  "lxvd2x",  "lxvx", "stdx",
                                          "stwx", "stfsx", "stfdx", "stxvx", "stxvd2x", NULL};
    const struct module_function *last = module->functions + module->function_count - 1;
    if (last->end - module->functions->start > DISASSEMBLY_LIMIT)
        return error_set(error, "its code is over the limit of %s", format_bytes(DISASSEMBLY_LIMIT).text);
    struct tool_answer answer;
    bool answered =
        tool_ask(&answer, (const char *[]){"objdump", "-d", "--no-show-raw-insn", module->path, NULL}, error);
    for (bool after_call = false; tool_next_line(&answer);) {
        char *rest;
        uint64_t address = strtoull(answer.line, &rest, 16);
        if (strncmp(rest, ":\t", 2) != 0)
            continue;
        rest += 2;
        struct cell mnemonic = {rest, strcspn(rest, " \t")};
        bool operand = strchr("([", rest[strcspn(rest, "([<")]) && rest[strcspn(rest, "([<")];
        bool touches = operand ? !cell_is_any(mnemonic, NO_ACCESS) : cell_is_any(mnemonic, INDEXED);
        if ((touches || after_call) && wanted[address % SMALLEST_PAGE])
            *key_map_put(traits, address) =
                (touches ? INSTRUCTION_TOUCHES_MEMORY : 0) | (after_call ? INSTRUCTION_FOLLOWS_CALL : 0);
        after_call = cell_is_any(mnemonic, CALLS);
    }
    return answered;
}
