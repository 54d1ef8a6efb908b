#include "cli/console.h"
#include "cli/help.h"
#include "cli/output.h"
#include "os/files.h"
#include "os/interrupt.h"
#include "os/threads.h"
#include "trace/suggest.h"
#include "trace/version.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void out_of_memory(void)
{
    fputs("umscope: out of memory; nothing was written. `summary` needs little, and --from and --to keep "
          "fewer records\n",
          stderr);
    interrupt_clean_up();
    _exit(STATUS_UNUSABLE);
}

/* Otherwise Jansson would drop a value and carry on. */
static void *allocate_for_json(size_t size)
{
    return memory_resize(NULL, size, 1);
}

static const struct command *find_command(const char *name)
{
    struct text names = {0};
    for (size_t i = 0; COMMANDS[i]; i++) {
        if (strcmp(COMMANDS[i]->name, name) == 0) {
            text_free(&names);
            return COMMANDS[i];
        }
        text_join(&names, "|", COMMANDS[i]->name);
    }
    text_add(&names, "|--help|--version");
    char *hint = suggest("", names.data, name);
    if (!*hint && path_exists(name))
        say("'%s' is not a command. To see what is in it: umscope summary %s", name, name);
    else
        say("unknown command '%s'.%s", name, *hint ? hint : " 'umscope --help' lists them.");
    free(hint);
    text_free(&names);
    return NULL;
}

static int print_help(const struct command *command)
{
    struct text text = {0};
    if (command)
        help_command(&text, command, output_width());
    else
        help_overview(&text, output_width());
    return print_text(&text);
}

static int run_parsed(const struct arguments *arguments)
{
    const struct command *command = arguments->command;
    if (option_given(arguments, "help"))
        return print_help(command);
    int formats = 0;
    for (const struct option *format = TABLE_OPTIONS; format->name; format++)
        formats += option_given(arguments, format->name);
    if (formats > 1)
        return refuse_usage(arguments, "choose one output format.");
    if (command->first_words && !arguments->operand_count)
        return refuse_usage(arguments, "%s needs one of %s.", command->name, command->first_words);
    if (command->first_words && choice_position(command->first_words, arguments->operands[0]) < 0) {
        char *hint = suggest("", command->first_words, arguments->operands[0]);
        refuse_usage(arguments, "%s takes %s first, not '%s'.%s", command->name, command->first_words,
                     arguments->operands[0], hint);
        free(hint);
        return STATUS_UNUSABLE;
    }
    return command->run(arguments);
}

static int run_command(const struct command *command, char *const *words, size_t count)
{
    struct arguments arguments;
    struct error error = {0};
    int status = arguments_parse(&arguments, command, words, count, &error)
                     ? run_parsed(&arguments)
                     : refuse_usage(&arguments, "%s", error.message);
    arguments_free(&arguments);
    progress_step(NULL);
    say_what_waits();
    return status == STATUS_DONE ? STATUS_OK : status;
}

static int run_words(int argc, char **argv)
{
    struct text text = {0};
    if (argc < 2) {
        help_overview(&text, output_width());
        fputs(text.data, stderr);
        text_free(&text);
        return STATUS_UNUSABLE;
    }
    if (choice_position("--version|-V|version", argv[1]) >= 0) {
        text_add(&text, "umscope " UMSCOPE_VERSION "\n");
        return print_text(&text);
    }
    bool wants_help = choice_position("--help|-h|help", argv[1]) >= 0;
    if (wants_help && argc == 2)
        return print_help(NULL);
    const struct command *command = find_command(argv[1 + wants_help]);
    if (!command)
        return STATUS_UNUSABLE;
    return wants_help ? print_help(command) : run_command(command, argv + 2, (size_t)argc - 2);
}

int main(int argc, char **argv)
{
    memory_on_exhaustion(out_of_memory);
    json_set_alloc_funcs(allocate_for_json, free);
    threads_spare_address_space();
    interrupt_install(progress_abandon);
    int status = run_words(argc, argv);
    interrupt_finish();
    return status;
}
