#include "parse/code/variables.h"

#include "trace/text.h"

#include <ctype.h>
#include <pthread.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LONGEST_LINE = 400,
    HELPER_LINES = 30 /* how far a helper's declaration and return may be from its allocation */
};

#define WORD "[A-Za-z_][A-Za-z0-9_]*"
#define PATH "((" WORD "|\\." WORD "|->" WORD "|\\[[A-Za-z0-9_+* -]*])+)" /* two groups */
#define CAST "(\\([^()]*\\* *\\)|[a-z]+_cast *<[^()]*>)?[ (]*"            /* one group */
#define ARGUMENTS "(<[^()]*>)? *\\("                                      /* one group */

enum pattern {
    CUDA_CALL,
    ALLOCATOR_CALL,
    ADDRESS_ARGUMENT,
    FIRST_ARGUMENT,
    ASSIGNMENT,
    RETURNED_CALL,
    CONSTRUCTION,
    RESIZING,
    POINTER_DECLARATION,
    RETURNED_VARIABLE,
    PATTERN_COUNT
};

/* Each with the group that holds the name. */
static const struct {
    const char *text;
    int group;
} PATTERNS[PATTERN_COUNT] = {
    [CUDA_CALL] = {"\\b(cudaMalloc(Managed|Host|Async|Pitch|FromPoolAsync)?|cudaHost(Alloc|Register)|"
                   "cuMem(Alloc(Managed|Host|Async|Pitch|FromPoolAsync)?|Host(Alloc|Register))) *\\(",
                   1},
    [ALLOCATOR_CALL] = {"([A-Za-z0-9_]*(alloc|Alloc|ALLOC)[A-Za-z0-9_]*)" ARGUMENTS, 1},
    [ADDRESS_ARGUMENT] = {"[(,] *" CAST "&[ (]*" PATH " *[,)]", 2},
    [FIRST_ARGUMENT] = {"^\\( *" CAST PATH "[ )]*,", 2},
    [ASSIGNMENT] = {"^([^=,;()]*[ *&])?" PATH " *= *" CAST "(new |" WORD "(::|\\.|->))*(" WORD ")[^;=]*; *$",
                    2},
    [RETURNED_CALL] = {"^ *return +" CAST "(" WORD ")" ARGUMENTS, 2},
    [CONSTRUCTION] = {"^ *(const |static )?[A-Za-z_][A-Za-z0-9_:]*(<[^()]*>)? +(" WORD ") *[({].*[)}] *; *$",
                      3},
    [RESIZING] = {"^ *" PATH "\\.(resize|reserve|assign) *\\([^;]*; *$", 1},
    [POINTER_DECLARATION] = {"^ *[A-Za-z_][A-Za-z0-9_:<> ]*\\* *(" WORD ") *[;={]", 1},
    [RETURNED_VARIABLE] = {"\\breturn\\b *" CAST "(" WORD ")[ )]*;", 2},
};
enum {
    ASSIGNED_CALLEE = 7,
    GROUP_LIMIT
};

static regex_t compiled[PATTERN_COUNT];

static void compile_patterns(void)
{
    for (size_t i = 0; i < PATTERN_COUNT; i++)
        if (regcomp(&compiled[i], PATTERNS[i].text, REG_EXTENDED) != 0)
            abort();
}

/* The length of the comment, string or character at `at`, or 0. */
static size_t literal_length(const char *at)
{
    if (at[0] == '/' && at[1] == '/')
        return strcspn(at, "\n");
    if (at[0] == '/' && at[1] == '*') {
        const char *end = strstr(at + 2, "*/");
        return end ? (size_t)(end + 2 - at) : strlen(at);
    }
    if (*at != '"' && *at != '\'')
        return *at == '\t' || *at == '\r';
    size_t length = 1;
    while (at[length] && at[length] != *at && at[length] != '\n')
        length += at[length] == '\\' && at[length + 1] ? 2 : 1;
    return length + (at[length] == *at);
}

void source_text_split(struct source_text *source, char *text)
{
    *source = (struct source_text){.text = text};
    for (char *at = text; *at;) {
        size_t length = literal_length(at);
        at += !length;
        for (; length; length--, at++)
            *at = *at == '\n' ? '\n' : ' ';
    }
    for (size_t capacity = 0; text;) {
        source->lines =
            memory_reserve((void *)source->lines, &capacity, source->count + 1, sizeof *source->lines);
        char *line = strsep(&text, "\n");
        if (strlen(line) > LONGEST_LINE)
            *line = '\0';
        source->lines[source->count++] = line;
    }
}

void source_text_free(struct source_text *source)
{
    free(source->text);
    free((void *)source->lines);
    *source = (struct source_text){0};
}

struct line_match {
    const char *end; /* NULL if nothing matched */
    char name[80], callee[80];
};

static void copy_group(char name[80], const char *text, regmatch_t group)
{
    if (group.rm_so >= 0 && group.rm_eo - group.rm_so < 80)
        snprintf(name, 80, "%.*s", (int)(group.rm_eo - group.rm_so), text + group.rm_so);
}

static struct line_match match(enum pattern pattern, const char *text)
{
    struct line_match found = {0};
    regmatch_t groups[GROUP_LIMIT];
    if (regexec(&compiled[pattern], text, GROUP_LIMIT, groups, 0) != 0)
        return found;
    found.end = text + groups[0].rm_eo;
    copy_group(found.name, text, groups[PATTERNS[pattern].group]);
    copy_group(found.callee, text, groups[ASSIGNED_CALLEE]);
    return found;
}

/* Nothing, if the pattern matches twice. */
static struct line_match only_match(enum pattern pattern, const char *text)
{
    struct line_match found = match(pattern, text);
    return found.end && match(pattern, found.end - 1).end ? (struct line_match){0} : found;
}

static int brace_balance(const char *line)
{
    int balance = 0;
    for (; *line; line++)
        balance += (*line == '{') - (*line == '}');
    return balance;
}

/* Whether the variable is a pointer that this block declares and returns. */
static bool is_returned(const struct source_text *source, size_t index, const char *variable)
{
    bool declared = false;
    int depth = 0;
    for (size_t back = 0; back <= index && back < HELPER_LINES && !declared && depth <= 0; back++) {
        declared = strcmp(match(POINTER_DECLARATION, source->lines[index - back]).name, variable) == 0;
        depth += brace_balance(source->lines[index - back]);
    }
    depth = 0;
    for (size_t i = index; declared && i < source->count && i < index + HELPER_LINES && depth >= 0; i++) {
        if (strcmp(match(RETURNED_VARIABLE, source->lines[i]).name, variable) == 0)
            return true;
        depth += brace_balance(source->lines[i]);
    }
    return false;
}

/* As in `float *a = f(n), *b = f(n);` and `array a(n), b(n);`. */
static bool declares_several(const char *line)
{
    int depth = 0;
    for (const char *at = line + strcspn(line, "({"); *at; at++) {
        depth += (*at == '(' || *at == '{') - (*at == ')' || *at == '}');
        if (*at == ',' && !depth)
            return true;
    }
    return false;
}

static struct named_memory named(struct line_match found)
{
    struct named_memory memory = {0};
    if (isalpha((unsigned char)*found.name) || *found.name == '_')
        memcpy(memory.variable, found.name, sizeof memory.variable);
    return memory;
}

/* `arguments` starts at the parenthesis. */
static struct named_memory from_cuda_call(const char *function, const char *arguments)
{
    struct line_match plain = match(FIRST_ARGUMENT, arguments);
    struct line_match address = match(ADDRESS_ARGUMENT, arguments);
    bool is_first = address.end && address.end <= arguments + strcspn(arguments, ",") + 1;
    if (!plain.end)
        return is_first ? named(address) : (struct named_memory){0};
    return strstr(function, "Register") ? named(plain)
                                        : (struct named_memory){.handover = HANDOVER_BY_POINTER};
}

static struct named_memory from_other_line(const char *line, const char *callee, enum handover inner)
{
    /* A macro leaves no frame, nor does a function that ends in a jump: only its name tells what it does. */
    struct line_match allocator = only_match(ALLOCATOR_CALL, line);
    struct line_match assignment = match(ASSIGNMENT, line);
    struct line_match address = only_match(ADDRESS_ARGUMENT, line);
    if (inner == HANDOVER_RETURNED) {
        if (*callee && strcmp(match(RETURNED_CALL, line).name, callee) == 0)
            return (struct named_memory){.handover = HANDOVER_RETURNED};
        return *callee && strcmp(assignment.callee, callee) == 0 ? named(assignment)
                                                                 : (struct named_memory){0};
    }
    if (inner == HANDOVER_BY_POINTER)
        return named(address);
    bool takes_pointer = strcspn(line, "*") < strcspn(line, "=") || strstr(line, "= new ");
    if (assignment.end && takes_pointer &&
        (strstr(line, "= new ") || strcmp(assignment.callee, allocator.name) == 0))
        return named(assignment);
    if (allocator.end && address.end)
        return named(address);
    struct line_match resized = match(RESIZING, line);
    const char *first_word = line + strspn(line, " ");
    bool is_statement = string_starts_any(first_word, ANY_OF("return ", "else ", "new "));
    return named(resized.end || is_statement ? resized : match(CONSTRUCTION, line));
}

struct named_memory variable_at(const struct source_text *source, size_t number, const char *callee,
                                enum handover inner)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, compile_patterns);
    const char *line = number && number <= source->count ? source->lines[number - 1] : "";
    bool is_one_statement = strchr(line, ';') == strrchr(line, ';') && !declares_several(line);
    struct line_match call = only_match(CUDA_CALL, line);
    struct named_memory memory = {0};
    if (call.end)
        memory = from_cuda_call(call.name, call.end - 1);
    else if (!match(CUDA_CALL, line).end && is_one_statement)
        memory = from_other_line(line, callee, inner);
    if (*memory.variable && is_returned(source, number - 1, memory.variable))
        memory.handover = HANDOVER_RETURNED;
    return memory;
}
