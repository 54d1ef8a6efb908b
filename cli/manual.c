#include "cli/help.h"
#include "cli/inputs.h"
#include "report/render/document.h"
#include "trace/version.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const char OPERANDS[] =
    "A run is one profiled process. A file can hold several, and FILE#2 picks the second. The format is "
    "found from the content; gzip and zstd are undone, and - is standard input.\n"
    "A folder stands for its profiles, named NAME-VARIANT[-REPEAT][.rankN] with -, _ or . between the parts. "
    "Files with one stem are one run, read from the richest format. A file that cannot be read is reported, "
    "and the rest go on. Several folders, or one that holds only folders, are groups: machines or CUDA "
    "versions, say.\n"
    "Sizes are typed as 4096, 4KB, 64MiB, 64m or a product such as 256x256x256x4; KB is 1024, as in nvprof. "
    "Times need a unit: 100us, 2.5ms, 1s.\n"
    "Results go to standard output; notes, errors and progress to standard error. Inputs are never written "
    "to, and outputs appear whole or not at all.";

static const char ENVIRONMENT[] = "NO_COLOR turns colour off. TMPDIR holds temporary files. gnuplot, nsys, "
                                  "nvprof and sbatch are found on PATH.";

/* How one markup language writes the parts of the manual. */
struct markup {
    void (*section)(struct text *out, const char *title, bool is_command);
    void (*paragraph)(struct text *out, const char *text);
    const char *code_start, *code_end;
    void (*code_line)(struct text *out, const char *line);
    const char *options_start, *options_end;
    void (*option)(struct text *out, const char *term, const char *help);
};

static void add_paragraphs(struct text *out, const struct markup *markup, const char *lines)
{
    for (char *line; (line = help_next_line(&lines)); free(line))
        markup->paragraph(out, line);
}

static void add_code(struct text *out, const struct markup *markup, const char *command, const char *lines)
{
    text_add(out, markup->code_start);
    for (char *line; (line = help_next_line(&lines)); free(line)) {
        char *whole = command ? string_format("umscope %s %s", command, line) : string_copy(line);
        markup->code_line(out, whole);
        free(whole);
    }
    text_add(out, markup->code_end);
}

static void add_options(struct text *out, const struct markup *markup, const struct option *options)
{
    for (const struct option *option = options; option && option->name; option++) {
        char *term = help_option_term(option);
        markup->option(out, term, option->help);
        free(term);
    }
}

static void add_command(struct text *out, const struct markup *markup, const struct command *command)
{
    markup->section(out, command->name, true);
    add_code(out, markup, command->name, command->usage);
    add_paragraphs(out, markup, command->description);
    bool reads_profiles = false;
    text_add(out, command->options[0] ? markup->options_start : "");
    for (size_t i = 0; i < COUNT_OF(command->options); i++) {
        reads_profiles |= command->options[i] == INPUT_OPTIONS;
        add_options(out, markup, command->options[i] == INPUT_OPTIONS ? NULL : command->options[i]);
    }
    text_add(out, command->options[0] ? markup->options_end : "");
    markup->paragraph(out, reads_profiles ? "It also takes the input options. For example:" : "For example:");
    add_code(out, markup, NULL, command->examples);
}

static void add_manual(struct text *out, const struct markup *markup)
{
    markup->section(out, "Operands", false);
    add_paragraphs(out, markup, OPERANDS);
    markup->section(out, "Input options", false);
    text_add(out, markup->options_start);
    add_options(out, markup, INPUT_OPTIONS);
    text_add(out, markup->options_end);
    markup->section(out, "Commands", false);
    for (size_t i = 0; COMMANDS[i]; i++)
        add_command(out, markup, COMMANDS[i]);
    markup->section(out, "Exit status", false);
    markup->paragraph(out, EXIT_STATUSES ".");
    markup->section(out, "Environment", false);
    markup->paragraph(out, ENVIRONMENT);
}

static void roff_line(struct text *out, const char *line)
{
    text_add(out, *line == '.' ? "\\&" : "");
    static const char *const ESCAPES[UCHAR_MAX + 1] = {
        ['\\'] = "\\e", ['-'] = "\\-", ['\''] = "\\(aq", ['`'] = "\\(ga"};
    for (const char *at = line; *at; at++)
        text_add(out, ESCAPES[(unsigned char)*at] ? ESCAPES[(unsigned char)*at] : (char[]){*at, '\0'});
    text_add(out, "\n");
}

static void roff_section(struct text *out, const char *title, bool is_command)
{
    text_add(out, is_command ? ".SS " : ".SH ");
    for (const char *at = title; *at; at++)
        text_addf(out, "%c", is_command ? *at : toupper(*at));
    text_add(out, "\n");
}

static void roff_paragraph(struct text *out, const char *text)
{
    text_add(out, ".PP\n");
    roff_line(out, text);
}

static void roff_option(struct text *out, const char *term, const char *help)
{
    text_add(out, ".TP\n.B ");
    roff_line(out, term);
    roff_line(out, help);
}

void manual_man(struct text *out)
{
    static const struct markup ROFF = {roff_section, roff_paragraph, ".IP\n.EX\n", ".EE\n", roff_line, "",
                                       "",           roff_option};
    text_add(out, ".\\\" -*- coding: UTF-8 -*-\n"
                  ".TH UMSCOPE 1 \"\" \"umscope " UMSCOPE_VERSION "\"\n.ad l\n.nh\n"
                  ".SH NAME\numscope \\- " TAGLINE "\n"
                  ".SH SYNOPSIS\n.B umscope\n.I COMMAND\n.RI [ OPTION \"]... [\" FILE ]...\n.br\n"
                  ".B umscope\n.BR \\-\\-help \" | \" \\-\\-version\n");
    add_manual(out, &ROFF);
    text_add(out, ".SH SEE ALSO\n.BR gnuplot (1),\nand the tutorial and the definition of each number in\n.I "
                  "share/doc/umscope\n"
                  "under the installation prefix.\n");
}

static void markdown_section(struct text *out, const char *title, bool is_command)
{
    text_addf(out, "\n%s %s\n", is_command ? "###" : "##", title);
}

static void markdown_paragraph(struct text *out, const char *text)
{
    enum {
        WIDTH = 120
    };
    char *escaped = string_escaped(text, "<*", '\\');
    text_add(out, "\n");
    terminal_wrap(out, escaped, 0, WIDTH);
    free(escaped);
}

static void markdown_code_line(struct text *out, const char *line)
{
    text_addf(out, "    %s\n", line);
}

static void markdown_option(struct text *out, const char *term, const char *help)
{
    char *escaped_term = string_escaped(term, "|", '\\');
    char *escaped_help = string_escaped(help, "|<*", '\\');
    text_addf(out, "| `%s` | %s |\n", escaped_term, escaped_help);
    free(escaped_term);
    free(escaped_help);
}

void manual_markdown(struct text *out)
{
    static const struct markup MARKDOWN = {markdown_section,
                                           markdown_paragraph,
                                           "\n",
                                           "",
                                           markdown_code_line,
                                           "\n| Option | Meaning |\n|---|---|\n",
                                           "",
                                           markdown_option};
    text_add(out, "# Commands\n\n<!-- Written by `make docs` from the option tables in cli/commands/. -->\n\n"
                  "| Command | Gives |\n|---|---|\n");
    for (size_t i = 0; COMMANDS[i]; i++)
        text_addf(out, "| [`%s`](#%s) | %s |\n", COMMANDS[i]->name, COMMANDS[i]->name, COMMANDS[i]->summary);
    add_manual(out, &MARKDOWN);
}
