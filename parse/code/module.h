/* What binutils can tell of an executable or a library. Addresses are as its file has them. */
#ifndef UMSCOPE_PARSE_CODE_MODULE_H
#define UMSCOPE_PARSE_CODE_MODULE_H

#include "trace/error.h"
#include "trace/key_map.h"
#include "trace/run.h"

#include <stdio.h>

struct module_function {
    uint64_t start, end;
    char *symbol;
};

struct code_module {
    char *path;
    char build[129];                   /* its build id, or empty */
    bool movable;                      /* it is loaded at an address of the system's choosing */
    bool is_program;                   /* rather than a library */
    bool has_lines;                    /* or says where they are kept */
    uint64_t line_bytes;               /* of its own table of them */
    struct module_function *functions; /* in order of address */
    size_t function_count, function_capacity;
};

/* Past this, addresses get functions and no lines. */
#define LINE_TABLE_LIMIT ((uint64_t)(32 * MIB))

/* Close it whatever the result. */
bool module_open(struct code_module *module, const char *path, struct error *error);
void module_close(struct code_module *module);
/* NULL if no symbol covers the address. */
const struct module_function *module_function_at(const struct code_module *module, uint64_t address);

/* The frames at some addresses. An address has several where functions were inlined, innermost first. */
struct module_frames {
    struct key_map first; /* by address: 1 + the position of its first frame */
    struct code_place *items;
    size_t count, capacity;
};

/* Gives each address, in ascending order, at least one frame: a function and a line as far as they are
 * certain. */
void module_look_up(const struct code_module *module, const uint64_t *addresses, size_t count,
                    struct names *names, struct module_frames *frames);
void module_frames_free(struct module_frames *frames);

enum {
    SMALLEST_PAGE = 4096, /* a module is loaded at a multiple of this */
    INSTRUCTION_TOUCHES_MEMORY = 1 << 0,
    INSTRUCTION_FOLLOWS_CALL = 1 << 1
};

/* Adds those traits by address, for the instructions at the wanted places in a page. */
bool module_instructions(const struct code_module *module, const bool wanted[SMALLEST_PAGE],
                         struct key_map *traits, struct error *error);

struct loaded_frame {
    struct code_place *frame;
    bool faulted; /* otherwise it made a call, and the next address is where that returns */
};

/* Makes those of the frames that lie in the module relative to it, and gives them `name` as their module. */
bool frames_relocate(struct run *run, const struct code_module *module, uint32_t name,
                     struct loaded_frame *frames, size_t count, struct error *error);

/* For module_look_up(), whose `frames` are in order of address. */
void mend_first_files(const struct code_module *module, struct names *names, struct module_frames *frames);

/* The standard output of readelf, addr2line or objdump. */
struct tool_answer {
    FILE *file; /* NULL once it has ended */
    char *line; /* without its end */
    size_t capacity;
};

/* An answer is freed by reading it until there is no next line. One that failed has none. */
bool tool_ask(struct tool_answer *answer, const char *const *arguments, struct error *error);
bool tool_next_line(struct tool_answer *answer);

#endif
