#include "cli/console.h"
#include "cli/help.h"
#include "cli/output.h"
#include "trace/suggest.h"

static int run_generate(const struct arguments *arguments)
{
    /* In the order of `first_words`. */
    static void (*const WRITERS[])(struct text *) = {completions_bash, completions_zsh, completions_fish,
                                                     manual_man, manual_markdown};
    if (arguments->operand_count > 1)
        return refuse_usage(arguments, "generate prints one thing at a time.");
    struct text text = {0};
    WRITERS[choice_position(arguments->command->first_words, arguments->operands[0])](&text);
    return print_text(&text);
}

const struct command command_generate = {
    .name = "generate",
    .summary = "shell completions, or the manual",
    .usage = "bash|zsh|fish|man|markdown",
    .description = "Prints completions for a shell, or the reference manual. Installing umscope puts these "
                   "in place; this is for a binary that was copied on its own.",
    .examples = "source <(umscope generate bash)\n"
                "umscope generate man | man -l -",
    .first_words = "bash|zsh|fish|man|markdown",
    .run = run_generate,
};
