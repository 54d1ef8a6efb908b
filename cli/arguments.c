#include "cli/arguments.h"

#include "trace/suggest.h"
#include "trace/text.h"
#include "trace/units.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool parse_count(const char *text, int64_t *count)
{
    errno = 0;
    *count = strtoll(text, NULL, 10);
    return *text && !text[strspn(text, "0123456789")] && !errno;
}

static bool parse_choice(const struct option *option, const char *text, int64_t *position,
                         struct error *error)
{
    *position = choice_position(option->value, text);
    if (*position >= 0)
        return true;
    char *hint = suggest("", option->value, text);
    error_record(error, 0, "--%s takes %s, not '%s'.%s", option->name, option->value, text, hint);
    free(hint);
    return false;
}

static bool add_value(struct arguments *arguments, const struct option *option, const char *text,
                      struct error *error)
{
    struct given_option given = {option, text, 0};
    if (option->type == OPTION_COUNT && !parse_count(text, &given.number))
        return error_set(error, "--%s takes a whole number, not '%s'.", option->name, text);
    if (option->type == OPTION_SIZE && !parse_size(text, &given.number))
        return error_set(error, "--%s takes a size such as 4096, 4KB, 64MiB or 256x256x256x4, not '%s'.",
                         option->name, text);
    if (option->type == OPTION_TIME && !parse_time(text, &given.number))
        return error_set(error, "--%s takes a time with its unit, such as 100us, 2.5ms or 1s, not '%s'.",
                         option->name, text);
    if (option->type == OPTION_CHOICE && !parse_choice(option, text, &given.number, error))
        return false;
    if (option->type == OPTION_PATH && !*text)
        return error_set(error, "--%s needs a path, not an empty string.", option->name);
    arguments->given = memory_resize(arguments->given, arguments->given_count + 1, sizeof given);
    arguments->given[arguments->given_count++] = given;
    return true;
}

/* `*attached` is the value in --name=VALUE or -oVALUE, or NULL. */
static const struct option *find_option(const struct command *command, const char *word,
                                        const char **attached)
{
    bool is_long = word[1] == '-';
    const char *name = word + 1 + is_long;
    size_t length = strcspn(name, "=");
    const struct option *by_letter = NULL;
    for (size_t i = 0; command_option(command, i); i++) {
        const struct option *option = command_option(command, i);
        if (strncmp(option->name, name, length) == 0 && !option->name[length]) {
            *attached = name[length] ? name + length + 1 : NULL;
            return is_long ? option : NULL; /* -output is a slip for --output, not -o utput */
        }
        if (!is_long && option->letter == *name && (option->type != OPTION_FLAG || !name[1]))
            by_letter = option;
    }
    *attached = name[1] ? name + 1 + (name[1] == '=') : NULL;
    return by_letter;
}

/* Adds the commands that do take the option, which is likelier to help than a look-alike among this one's. */
static void add_owners(struct text *owners, const char *word)
{
    const char *attached;
    for (size_t i = 0; COMMANDS[i]; i++)
        if (find_option(COMMANDS[i], word, &attached) && !attached)
            text_join(owners, ", ", COMMANDS[i]->name);
}

static bool refuse_unknown(const struct command *command, const char *word, struct error *error)
{
    struct text names = {0};
    struct text owners = {0};
    for (size_t i = 0; command_option(command, i); i++)
        text_join(&names, "|", command_option(command, i)->name);
    char *typed = string_slice(word, strcspn(word, "="));
    char *hint = suggest("--", names.data, typed + strspn(typed, "-"));
    add_owners(&owners, typed);
    if (owners.length && (strcmp(typed, "-o") == 0 || strcmp(typed, "--output") == 0))
        error_record(error, 0, "%s prints to standard output; save that with > FILE.", command->name);
    else if (owners.length)
        error_record(error, 0, "%s does not take %s, which is an option of %s.", command->name, typed,
                     owners.data);
    else
        error_record(error, 0, "unknown option '%s'.%s", typed, hint);
    free(hint);
    free(typed);
    text_free(&owners);
    text_free(&names);
    return false;
}

static size_t values_taken(const struct option *option)
{
    size_t count = 1;
    for (const char *at = option->value; *at; at++)
        count += *at == ' ';
    return count;
}

/* Reads the option at `*at` with its values, and moves past them. */
static bool read_option(struct arguments *arguments, char *const *words, size_t count, size_t *at,
                        struct error *error)
{
    const char *word = words[(*at)++];
    const char *attached;
    const struct option *option = find_option(arguments->command, word, &attached);
    if (!option)
        return refuse_unknown(arguments->command, word, error);
    if (option->type == OPTION_FLAG)
        return attached ? error_set(error, "--%s takes no value.", option->name)
                        : add_value(arguments, option, "", error);
    if (!option->repeats && option_given(arguments, option->name))
        return error_set(error, "--%s was given twice.", option->name);
    for (size_t i = 0; i < values_taken(option); i++, attached = NULL) {
        if (!attached && (*at == count || strncmp(words[*at], "--", 2) == 0))
            return error_set(error, "--%s needs %s.", option->name, option->value);
        if (!add_value(arguments, option, attached ? attached : words[(*at)++], error))
            return false;
    }
    return true;
}

bool arguments_parse(struct arguments *arguments, const struct command *command, char *const *words,
                     size_t count, struct error *error)
{
    *arguments = (struct arguments){.command = command, .operands = memory_zeroed(count + 1, sizeof(char *))};
    bool options_ended = false;
    for (size_t at = 0; at < count;) {
        const char *word = words[at];
        if (options_ended || word[0] != '-' || !word[1]) {
            arguments->operands[arguments->operand_count++] = words[at++];
            options_ended |= command->wraps_program;
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
            at++;
        } else if (!read_option(arguments, words, count, &at, error)) {
            return false;
        }
    }
    return true;
}

void arguments_free(struct arguments *arguments)
{
    free((void *)arguments->operands);
    free(arguments->given);
}

static const struct given_option *find_given(const struct arguments *arguments, const char *name,
                                             size_t index)
{
    for (size_t i = 0; i < arguments->given_count; i++)
        if (strcmp(arguments->given[i].option->name, name) == 0 && index-- == 0)
            return &arguments->given[i];
    return NULL;
}

bool option_given(const struct arguments *arguments, const char *name)
{
    return find_given(arguments, name, 0) != NULL;
}

const char *option_text_at(const struct arguments *arguments, const char *name, size_t index)
{
    const struct given_option *given = find_given(arguments, name, index);
    return given ? given->text : NULL;
}

const char *option_text(const struct arguments *arguments, const char *name)
{
    return option_text_at(arguments, name, 0);
}

int64_t option_number(const struct arguments *arguments, const char *name, int64_t fallback)
{
    const struct given_option *given = find_given(arguments, name, 0);
    return given ? given->number : fallback;
}
