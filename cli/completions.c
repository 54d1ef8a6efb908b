#include "cli/help.h"

#include <string.h>

static void add_choices(struct text *out, const char *choices)
{
    for (const char *at = choices; *at; at++)
        text_add_bytes(out, *at == '|' ? " " : at, 1);
}

/* For use inside single quotes; `specials` get a backslash. */
static void add_quoted(struct text *out, const char *text, const char *specials)
{
    for (const char *at = text; *at; at++) {
        if (*at == '\'')
            text_add(out, "'\\''");
        else
            text_addf(out, "%s%c", strchr(specials, *at) ? "\\" : "", *at);
    }
}

static void bash_command(struct text *out, const struct command *command)
{
    const struct option *option;
    text_addf(out, "    %s)\n        case $previous in\n", command->name);
    for (size_t i = 0; (option = command_option(command, i)); i++) {
        if (option->type == OPTION_FLAG || option->type == OPTION_PATH)
            continue;
        text_addf(out, "        --%s) words='", option->name);
        add_choices(out, option->type == OPTION_CHOICE ? option->value : "");
        text_add(out, "' ;;\n");
    }
    text_add(out, "        *)\n            if [[ $current == -* ]]; then\n                words='");
    for (size_t i = 0; (option = command_option(command, i)); i++)
        text_addf(out, "%s--%s", i ? " " : "", option->name);
    if (command->first_words) {
        text_add(out, "'\n            elif ((COMP_CWORD == 2)); then\n                words='");
        add_choices(out, command->first_words);
    }
    text_add(out, "'\n            fi\n            ;;\n        esac\n        ;;\n");
}

void completions_bash(struct text *out)
{
    text_add(
        out,
        "# shellcheck shell=bash\n_umscope() {\n"
        "    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} words=files\n"
        "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
        "    [[ $current == = ]] && current=\n"
        "    case ${COMP_WORDS[1]} in\n");
    for (size_t i = 0; COMMANDS[i]; i++)
        bash_command(out, COMMANDS[i]);
    text_add(out, "    esac\n    ((COMP_CWORD == 1)) && words='--help --version");
    for (size_t i = 0; COMMANDS[i]; i++)
        text_addf(out, " %s", COMMANDS[i]->name);
    text_add(out, "'\n    COMPREPLY=()\n    if [[ $words == files ]]; then\n        compopt -o default "
                  "2>/dev/null\n    else\n"
                  "        mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n    fi\n}\n"
                  "complete -F _umscope umscope\n");
}

static void zsh_option(struct text *out, const struct option *option, const char *spelling)
{
    text_addf(out, " \\\n            '%s%s[", option->repeats ? "*" : "", spelling);
    add_quoted(out, option->help, "[]\\");
    text_add(out, "]");
    if (option->type == OPTION_CHOICE) {
        text_add(out, ":choice:(");
        add_choices(out, option->value);
        text_add(out, ")");
    } else if (option->type != OPTION_FLAG) {
        text_add(out, option->type == OPTION_PATH ? ":path:_files" : ":value: ");
    }
    text_add(out, "'");
}

static void zsh_command(struct text *out, const struct command *command)
{
    const struct option *option;
    text_addf(out, "    %s)\n        _arguments -S", command->name);
    for (size_t i = 0; (option = command_option(command, i)); i++) {
        struct text spelling = {0};
        text_addf(&spelling, "--%s%s", option->name, option->type == OPTION_FLAG ? "" : "=");
        zsh_option(out, option, spelling.data);
        text_free(&spelling);
        if (option->letter)
            zsh_option(out, option, (char[]){'-', option->letter, '\0'});
    }
    if (command->first_words) {
        text_add(out, " \\\n            '1:choice:(");
        add_choices(out, command->first_words);
        text_add(out, ")'");
    }
    text_add(out, " \\\n            '*:file:_files'\n        ;;\n");
}

void completions_zsh(struct text *out)
{
    text_add(out, "#compdef umscope\n\nif ((CURRENT == 2)); then\n    local -a umscope_commands=(\n");
    for (size_t i = 0; COMMANDS[i]; i++) {
        text_addf(out, "        '%s:", COMMANDS[i]->name);
        add_quoted(out, COMMANDS[i]->summary, "");
        text_add(out, "'\n");
    }
    text_add(out, "    )\n    _describe command umscope_commands\nelse\n    shift words\n    ((CURRENT--))\n "
                  "   case $words[1] in\n");
    for (size_t i = 0; COMMANDS[i]; i++)
        zsh_command(out, COMMANDS[i]);
    text_add(out, "    esac\nfi\n");
}

static void fish_option(struct text *out, const struct command *command, const struct option *option)
{
    text_addf(out, "complete -c umscope -n '__fish_seen_subcommand_from %s' -l %s", command->name,
              option->name);
    if (option->letter)
        text_addf(out, " -s %c", option->letter);
    if (option->type != OPTION_FLAG)
        text_add(out, option->type == OPTION_PATH ? " -r" : " -x");
    if (option->type == OPTION_CHOICE) {
        text_add(out, " -a '");
        add_choices(out, option->value);
        text_add(out, "'");
    }
    text_add(out, " -d '");
    add_quoted(out, option->help, "\\");
    text_add(out, "'\n");
}

void completions_fish(struct text *out)
{
    text_add(out, "complete -c umscope -n __fish_use_subcommand -l version -d 'show the version'\n");
    for (size_t i = 0; COMMANDS[i]; i++) {
        const struct command *command = COMMANDS[i];
        text_addf(out, "complete -c umscope -n __fish_use_subcommand -f -a %s -d '", command->name);
        add_quoted(out, command->summary, "\\");
        text_add(out, "'\n");
        if (command->first_words) {
            text_addf(out,
                      "complete -c umscope -n '__fish_seen_subcommand_from %s; and test (count (commandline "
                      "-opc)) -eq 2' -f -a '",
                      command->name);
            add_choices(out, command->first_words);
            text_add(out, "'\n");
        }
        for (size_t j = 0; command_option(command, j); j++)
            fish_option(out, command, command_option(command, j));
    }
}
