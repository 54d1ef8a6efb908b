#include "cli/help.h"

#include "report/render/document.h"

#include <stdlib.h>
#include <string.h>

enum {
    COMMAND_COLUMN = 12,
    OPTION_COLUMN = 26
};

char *help_next_line(const char **lines)
{
    if (!**lines)
        return NULL;
    size_t length = strcspn(*lines, "\n");
    char *line = string_slice(*lines, length);
    *lines += length + ((*lines)[length] == '\n');
    return line;
}

static void add_entry(struct text *out, const char *term, const char *meaning, int column, size_t width)
{
    if ((int)strlen(term) + 4 > column)
        text_addf(out, "  %s\n%*s", term, column, "");
    else
        text_addf(out, "  %-*s", column - 2, term);
    terminal_wrap(out, meaning, (size_t)column, width);
}

void help_overview(struct text *out, size_t width)
{
    text_add(out, "umscope: " TAGLINE "\n\nUsage: umscope COMMAND [OPTION]... [FILE]...\n\nCommands:\n");
    for (size_t i = 0; COMMANDS[i]; i++)
        add_entry(out, COMMANDS[i]->name, COMMANDS[i]->summary, COMMAND_COLUMN, width);
    text_add(out, "\nExample:\n  umscope report explicit.csv managed.csv -o out/\n\n");
    terminal_wrap(out, "'umscope COMMAND --help' describes a command; 'umscope --version' gives the version.",
                  0, width);
    terminal_wrap(out, "Exit status: " EXIT_STATUSES ".", 0, width);
}

char *help_option_term(const struct option *option)
{
    struct text term = {0};
    if (option->letter)
        text_addf(&term, "-%c, ", option->letter);
    text_addf(&term, "--%s", option->name);
    if (option->value)
        text_addf(&term, " %s", option->value);
    return text_take(&term);
}

void help_command(struct text *out, const struct command *command, size_t width)
{
    char *line;
    for (const char *lines = command->usage, *label = "Usage:"; (line = help_next_line(&lines)); label = "") {
        text_addf(out, "%6s umscope %s %s\n", label, command->name, line);
        free(line);
    }
    for (const char *lines = command->description; (line = help_next_line(&lines)); free(line)) {
        text_add(out, "\n");
        terminal_wrap(out, line, 0, width);
    }
    text_add(out, "\nOptions:\n");
    for (size_t i = 0; command_option(command, i); i++) {
        char *term = help_option_term(command_option(command, i));
        add_entry(out, term, command_option(command, i)->help, OPTION_COLUMN, width);
        free(term);
    }
    text_add(out, "\nExamples:\n");
    for (const char *lines = command->examples; (line = help_next_line(&lines)); free(line))
        text_addf(out, "  %s\n", line);
}
