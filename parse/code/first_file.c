/*
 * Mends a fault of addr2line's (binutils 2.40 and 2.42 at least). In DWARF 5, a sequence of lines is in file
 * 1 until it names another, and addr2line gives file 0: the unit's name, which under nvcc is a temporary
 * file.
 */
#include "parse/code/module.h"
#include "trace/text.h"

#include <stdlib.h>
#include <string.h>

/* Follows `readelf --debug-dump=rawline`. */
struct line_program {
    struct names *names;
    struct module_frames *frames;
    bool in_files;  /* rather than folders */
    char **folders; /* of this unit; the others are relative to the first */
    size_t folder_count, folder_capacity;
    char *first_file; /* NULL before DWARF 5, whose tables count from 1 */
    uint64_t address;
    uint64_t start; /* of the lines in that file; 0 outside them, and for code that the linker dropped */
    bool has_rows, named_a_file; /* of this sequence */
};

static void begin_unit(struct line_program *program)
{
    while (program->folder_count)
        free(program->folders[--program->folder_count]);
    free(program->first_file);
    program->first_file = NULL;
    program->in_files = false;
}

static char *in_folder(const struct line_program *program, size_t folder, const char *name)
{
    return *name == '/' || folder >= program->folder_count
               ? string_copy(name)
               : string_format("%s/%s", program->folders[folder], name);
}

/* "1\t(udata)\t2\t(line_strp)\t(offset: 0x8c): gemm.cu", where a folder's entry has no second number. */
static void read_entry(struct line_program *program, size_t number, const char *fields)
{
    const char *name =
        strstr(fields, "): ") ? strstr(fields, "): ") + strlen("): ") : strrchr(fields, '\t') + 1;
    if (!program->in_files && number == program->folder_count) {
        char *path = in_folder(program, 0, name);
        APPEND(program->folders, program->folder_count, program->folder_capacity, path);
    } else if (program->in_files && number == 1 && program->folder_count && !program->first_file) {
        const char *folder = fields[1] == '(' ? fields + 1 + strcspn(fields + 1, "\t") : fields;
        program->first_file = in_folder(program, strtoul(folder, NULL, 10), name);
    }
}

/* Only the innermost frame at an address has its file from the line table. */
static void end_first_file(struct line_program *program)
{
    struct code_place *items = program->frames->items;
    size_t at = 0;
    for (size_t high = program->frames->count; at < high;) {
        size_t middle = at + (high - at) / 2;
        if (items[middle].address < program->start)
            at = middle + 1;
        else
            high = middle;
    }
    for (; program->start && at < program->frames->count && items[at].address < program->address; at++)
        if (!at || items[at - 1].address != items[at].address)
            items[at].file = names_intern_string(program->names, program->first_file);
    program->start = 0;
}

static void read_statement(struct line_program *program, const char *statement)
{
    const char *address = strstr(statement, " to 0x");
    bool ends = strstr(statement, "End of Sequence");
    bool is_row = strstr(statement, "Special opcode") || strstr(statement, "]  Copy");
    if (address)
        program->address = strtoull(address + strlen(" to "), NULL, 16);
    program->named_a_file |= strstr(statement, "Set File Name") != NULL;
    if (ends || (is_row && program->named_a_file))
        end_first_file(program);
    else if (is_row && !program->has_rows)
        program->start = program->address;
    program->has_rows = (program->has_rows || is_row) && !ends;
    program->named_a_file &= !ends;
}

void mend_first_files(const struct code_module *module, struct names *names, struct module_frames *frames)
{
    struct line_program program = {.names = names, .frames = frames};
    struct tool_answer answer;
    const char *arguments[] = {"readelf", "-W", "--debug-dump=rawline", module->path, NULL};
    tool_ask(&answer, arguments, &(struct error){0});
    while (tool_next_line(&answer)) {
        char *fields;
        size_t number = strtoul(answer.line, &fields, 10);
        if (fields != answer.line && *fields == '\t')
            read_entry(&program, number, fields);
        else if (string_starts(answer.line, "  [0x") && program.first_file)
            read_statement(&program, answer.line);
        else if (strstr(answer.line, "DWARF Version:"))
            begin_unit(&program);
        else if (strstr(answer.line, "The File Name Table"))
            program.in_files = true;
    }
    begin_unit(&program);
    free((void *)program.folders);
}
