/* A command and its options, described once for parsing, help, the man page and shell completions. */
#ifndef UMSCOPE_CLI_COMMAND_H
#define UMSCOPE_CLI_COMMAND_H

#include <stdbool.h>
#include <stddef.h>

enum status {
    STATUS_OK = 0,
    STATUS_FAILED = 1,    /* a check failed */
    STATUS_UNUSABLE = 2,  /* bad usage or unusable input */
    STATUS_UNDECIDED = 3, /* cannot be decided from this input */
    STATUS_DONE = -1,     /* --dry-run has printed, so the command stops and exits 0 */
};

enum option_type {
    OPTION_FLAG,
    OPTION_TEXT,
    OPTION_PATH,
    OPTION_CHOICE, /* `value` lists the choices, as "page|tree" */
    OPTION_COUNT,  /* a whole number, zero or more */
    OPTION_SIZE,   /* see parse_size() */
    OPTION_TIME,   /* see parse_time() */
};

/* Lists of options end in {0}. */
struct option {
    const char *name; /* without the dashes */
    enum option_type type;
    const char *value; /* its placeholder in help; "NAME CMD_A CMD_B" takes three arguments */
    const char *help;  /* a phrase, with any default in brackets */
    char letter;       /* a short form, or 0 */
    bool repeats;
};

struct arguments;

struct command {
    const char *name;
    const char *summary;     /* one line, for the list of commands */
    const char *usage;       /* what follows the name; one form a line */
    const char *description; /* one paragraph a line */
    const char *examples;    /* one command a line */
    const char *first_words; /* the choices for the first operand, as "timeline|pages"; or NULL */
    bool wraps_program;      /* options end at the first operand, since the rest are another program's */
    const struct option *options[8];
    int (*run)(const struct arguments *arguments);
};

/* Ends in NULL. */
extern const struct command *const COMMANDS[];

/* The command's options in order, --help last; NULL past the end. */
const struct option *command_option(const struct command *command, size_t index);

#endif
