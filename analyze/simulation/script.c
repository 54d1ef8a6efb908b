#include "analyze/simulation/script.h"

#include "trace/event.h"
#include "trace/suggest.h"
#include "trace/text.h"

#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

enum {
    ARRAY_LIMIT = 1000,
    NAME_LIMIT = 64,
};

struct parser {
    struct script *script;
    struct error *error;
    int64_t line;
    char *rest;                                 /* of the statement */
    int64_t open_repeats[SCRIPT_NESTING_LIMIT]; /* their lines */
    size_t depth;
};

#define FAIL(parser, ...) error_at((parser)->error, (parser)->line, __VA_ARGS__)

/* NULL at the end of the statement. */
static char *next_word(struct parser *parser)
{
    char *word = parser->rest + strspn(parser->rest, BLANKS);
    parser->rest = word + strcspn(word, BLANKS);
    if (*parser->rest)
        *parser->rest++ = '\0';
    return *word ? word : NULL;
}

static bool is_verb(const char *word)
{
    return strcmp(word, "read") == 0 || strcmp(word, "write") == 0;
}

static size_t find_array(const struct script *script, const char *name)
{
    size_t i = 0;
    while (i < script->array_count && strcmp(script->arrays[i].name, name) != 0)
        i++;
    return i;
}

static bool parse_array(struct parser *parser)
{
    struct script *script = parser->script;
    const char *name = next_word(parser);
    if (!name || !strchr(LETTERS, name[0]) || name[strspn(name, LETTERS "0123456789")] || is_verb(name) ||
        strlen(name) > NAME_LIMIT)
        return FAIL(parser, "an array needs a name of up to 64 letters, digits and _, as in `array x 16KB`");
    if (find_array(script, name) < script->array_count)
        return FAIL(parser, "there is already an array named %s", name);
    if (parser->depth > 0)
        return FAIL(parser, "declare %s outside `repeat`: every array exists from the start", name);
    if (script->array_count == ARRAY_LIMIT)
        return FAIL(parser, "over the limit of %d arrays", ARRAY_LIMIT);
    int64_t bytes = 0;
    if (!parse_size(parser->rest + strspn(parser->rest, BLANKS), &bytes) || bytes <= 0 ||
        bytes > RECORD_SIZE_LIMIT)
        return FAIL(parser, "array %s needs a size from 1 byte to 1 TiB, such as 16KB or 256x256x256x4",
                    name);
    APPEND(script->arrays, script->array_count, script->array_capacity,
           (struct script_array){string_copy(name), bytes});
    return true;
}

/* `START:END]`, either of which may be left out. */
static bool parse_slice(char *text, struct script_access *access)
{
    char *colon = strchr(text, ':');
    char *bracket = strchr(text, ']');
    if (!colon || !bracket || bracket < colon || bracket[1])
        return false;
    *colon = *bracket = '\0';
    return (!*text || parse_size(text, &access->start)) && (!colon[1] || parse_size(colon + 1, &access->end));
}

static bool parse_access(struct parser *parser, char *word, bool writes)
{
    struct script *script = parser->script;
    char *slice = strchr(word, '[');
    if (slice)
        *slice++ = '\0';
    struct script_access access = {.array = find_array(script, word), .writes = writes};
    if (access.array == script->array_count)
        return FAIL(parser, "there is no array named '%.64s'; declare it first, as in `array x 16KB`", word);
    int64_t bytes = script->arrays[access.array].bytes;
    access.end = bytes;
    if (slice && !parse_slice(slice, &access))
        return FAIL(parser, "write a part of %s in bytes and without blanks, as in %s[4KB:8KB]", word, word);
    if (access.start >= access.end || access.end > bytes)
        return FAIL(parser, "that part of %s is empty, or reaches past its %s bytes", word,
                    format_count(bytes).text);
    APPEND(script->accesses, script->access_count, script->access_capacity, access);
    return true;
}

static bool parse_accesses(struct parser *parser, struct statement *statement)
{
    statement->first_access = parser->script->access_count;
    for (char *word = next_word(parser); word;) {
        const char *verb = word;
        if (!is_verb(verb))
            return FAIL(parser, "expected read or write, not '%.64s'", verb);
        word = next_word(parser);
        if (!word || is_verb(word))
            return FAIL(parser, "%s needs an array", verb);
        for (; word && !is_verb(word); word = next_word(parser))
            if (!parse_access(parser, word, verb[0] == 'w'))
                return false;
    }
    statement->access_count = parser->script->access_count - statement->first_access;
    if (statement->kind == STATEMENT_CPU && statement->access_count == 0)
        return FAIL(parser, "cpu needs an access, as in `cpu write x`");
    return true;
}

static bool parse_repeat(struct parser *parser, struct statement *statement)
{
    const char *times = next_word(parser);
    if (times && !times[strspn(times, "0123456789")])
        statement->times = strtoll(times, NULL, 10);
    if (statement->times < 1 || next_word(parser))
        return FAIL(parser, "repeat needs a count of 1 or more, as in `repeat 10; gpu read x; end`");
    if (parser->depth == SCRIPT_NESTING_LIMIT)
        return FAIL(parser, "over the limit of %d nested repeats", SCRIPT_NESTING_LIMIT);
    parser->open_repeats[parser->depth++] = parser->line;
    return true;
}

static bool parse_end(struct parser *parser)
{
    if (parser->depth == 0 || next_word(parser))
        return FAIL(parser, "`end` stands alone, and closes a `repeat`");
    parser->depth--;
    return true;
}

static bool parse_action(struct parser *parser, const char *keyword, const char *text)
{
    int kind = choice_position("cpu|gpu|repeat|end", keyword); /* in the order of enum statement_kind */
    if (kind < 0)
        return FAIL(parser, "a statement starts with array, cpu, gpu, repeat or end, not '%.64s'", keyword);

    struct script *script = parser->script;
    script->statements = memory_reserve(script->statements, &script->statement_capacity,
                                        script->statement_count + 1, sizeof *script->statements);
    struct statement *statement = &script->statements[script->statement_count++];
    *statement = (struct statement){
        .kind = (enum statement_kind)kind, .line = parser->line, .text = string_copy(text)};
    if (kind == STATEMENT_REPEAT)
        return parse_repeat(parser, statement);
    return kind == STATEMENT_END ? parse_end(parser) : parse_accesses(parser, statement);
}

static bool parse_statement(struct parser *parser, char *source)
{
    struct text words = {0};
    parser->rest = source;
    for (const char *word = next_word(parser); word; word = next_word(parser))
        text_join(&words, " ", word);
    char *text = text_take(&words);
    char *copy = string_copy(text);
    parser->rest = copy;
    const char *keyword = next_word(parser);
    bool ok = !keyword ||
              (strcmp(keyword, "array") == 0 ? parse_array(parser) : parse_action(parser, keyword, text));
    parser->rest = NULL;
    free(copy);
    free(text);
    return ok;
}

bool script_parse(struct script *script, const char *text, struct error *error)
{
    struct parser parser = {.script = script, .error = error};
    char *copy = string_copy(text);
    bool ok = true;
    for (char *lines = copy; ok && lines;) {
        char *line = strsep(&lines, "\n");
        line[strcspn(line, "#")] = '\0';
        parser.line++;
        while (ok && line)
            ok = parse_statement(&parser, strsep(&line, ";"));
    }
    free(copy);
    if (ok && parser.depth > 0)
        return error_at(error, parser.open_repeats[parser.depth - 1], "this `repeat` has no `end`");
    if (ok && (script->array_count == 0 || script->statement_count == 0))
        return error_set(
            error, "nothing to simulate: declare an array and access it, as in `array x 16KB; cpu write x`");
    return ok;
}

void script_free(struct script *script)
{
    for (size_t i = 0; i < script->array_count; i++)
        free(script->arrays[i].name);
    for (size_t i = 0; i < script->statement_count; i++)
        free(script->statements[i].text);
    free(script->arrays);
    free(script->accesses);
    free(script->statements);
    *script = (struct script){0};
}
