#include "cli/command.h"

#include "trace/memory.h"

extern const struct command command_report, command_summary, command_table, command_compare, command_faults,
    command_explain, command_plot, command_check, command_export, command_simulate, command_record,
    command_collect, command_doctor, command_generate;

const struct command *const COMMANDS[] = {
    &command_report,  &command_summary, &command_table,  &command_compare,  &command_faults,
    &command_explain, &command_plot,    &command_check,  &command_export,   &command_simulate,
    &command_record,  &command_collect, &command_doctor, &command_generate, NULL,
};

const struct option *command_option(const struct command *command, size_t index)
{
    static const struct option HELP = {.name = "help", .letter = 'h', .help = "show this help"};
    for (size_t group = 0; group < COUNT_OF(command->options); group++)
        for (const struct option *option = command->options[group]; option && option->name; option++)
            if (index-- == 0)
                return option;
    return index == 0 ? &HELP : NULL;
}
