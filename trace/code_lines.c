#include "trace/code_lines.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX "======== umscope: "

enum {
    LONGEST_NAME = 4096
};

static const struct note_type NOTE_UNREAD_SITES = {
    "unread_call_sites", NOTE_INFO, "Some names or lines are missing; totals are not affected."};

static const char *const KINDS[ACTION_KIND_COUNT] = {
    [ACTION_ALLOCATE] = "allocate", [ACTION_NAME] = "name",         [ACTION_LAUNCH] = "launch",
    [ACTION_FAULT] = "fault",       [ACTION_PREFETCH] = "prefetch", [ACTION_ADVISE] = "advise",
    [ACTION_DISCARD] = "discard"};

const struct recorded_word RECORDED_WORDS[RECORDED_WORD_COUNT] = {
    {"kernels", KIND(EVENT_KERNEL), 0},
    {"copies", KINDS_COPY | KIND(EVENT_MEMSET), 0},
    {"api", KIND(EVENT_API), 0},
    {"migrations", KINDS_MIGRATION, 0},
    {"cpu-faults", KIND(EVENT_CPU_FAULT), 0},
    {"gpu-faults", KIND(EVENT_GPU_FAULT), 0},
    {"thrashing", KINDS_THRASH_CONTROL, 0},
    {"addresses", 0, DETAIL_ADDRESSES},
    {"causes", 0, DETAIL_CAUSES},
    {"allocations", KINDS_ALLOCATION, 0},
    {"ranges", KIND(EVENT_RANGE), 0},
};

/* A line's KEY=NUMBER and KEY="TEXT" fields, each rewritten in place as two strings. */
struct line_fields {
    char *text;
    const char *keys[16], *values[16];
    size_t count;
    bool damaged;
};

/* From the opening quote; returns what follows the closing one, or NULL. */
static char *unquote(char *quoted)
{
    char *to = quoted;
    for (char *at = quoted + 1; *at; at++) {
        if (*at == '"' && *++at != '"') {
            *to = '\0';
            return at;
        }
        *to++ = *at;
    }
    return NULL;
}

static void split_fields(struct line_fields *fields)
{
    char *at = fields->text;
    while (at && *(at += strspn(at, " ")) && fields->count < COUNT_OF(fields->keys)) {
        fields->keys[fields->count] = strsep(&at, "=");
        fields->values[fields->count++] = at ? at : "";
        if (at && *at != '"')
            strsep(&at, " ");
        else if (!at || !(at = unquote(at)))
            fields->damaged = true;
    }
}

static const char *text_field(const struct line_fields *fields, const char *key)
{
    for (size_t i = 0; i < fields->count; i++)
        if (strcmp(fields->keys[i], key) == 0)
            return fields->values[i];
    return "";
}

static uint32_t name_field(struct run *run, const struct line_fields *fields, const char *key)
{
    return names_intern_string(&run->names, text_field(fields, key));
}

static uint64_t address_field(struct line_fields *fields, const char *key)
{
    char *end;
    errno = 0;
    uint64_t address = strtoull(text_field(fields, key), &end, 16);
    fields->damaged |= errno || *end;
    return address;
}

static int64_t number_field(struct line_fields *fields, const char *key, int64_t least, int64_t most,
                            int64_t absent)
{
    const char *text = text_field(fields, key);
    char *end;
    int64_t number = strtoll(text, &end, 10);
    if (!*text)
        return absent;
    fields->damaged |= *end || number < least || number > most;
    return number;
}

/* Chains are numbered in order, so that after a lost line no call gets another's chain. */
static void read_frame(struct run *run, struct line_fields *fields)
{
    struct code_log *log = &run->code;
    size_t chain = (size_t)number_field(fields, "chain", 1, UINT32_MAX, 0);
    struct code_place frame = {.function = name_field(run, fields, "function"),
                               .file = name_field(run, fields, "file"),
                               .line = (uint32_t)number_field(fields, "line", 0, UINT32_MAX, 0),
                               .module = name_field(run, fields, "module"),
                               .build = name_field(run, fields, "build"),
                               .relative = *text_field(fields, "offset")};
    frame.address = address_field(fields, frame.relative ? "offset" : "address");
    bool chosen = number_field(fields, "chosen", 0, 1, 0);
    fields->damaged |= !chain || chain < log->chain_count || chain > CODE_FRAME_LIMIT;
    while (!fields->damaged && log->chain_count < chain && code_add_chain(run, NULL, 0))
        continue;
    if (fields->damaged || log->chain_count != chain || !code_add_frame(run, frame) || !chosen)
        return;
    log->chains[chain - 1].place = frame;
    log->chains[chain - 1].variable = name_field(run, fields, "variable");
}

static void read_call(struct run *run, struct line_fields *fields)
{
    struct code_action call = {
        .when = {number_field(fields, "start", -TIME_LIMIT, TIME_LIMIT, 0),
                 number_field(fields, "end", -TIME_LIMIT, TIME_LIMIT, 0)},
        .address = address_field(fields, "address"),
        .bytes = number_field(fields, "bytes", 0, TIME_LIMIT, UNKNOWN),
        .thread = (uint32_t)number_field(fields, "thread", 0, UINT32_MAX, 0),
        .name = name_field(run, fields, "name"),
        .nvtx_range = name_field(run, fields, "range"),
        .chain = (uint32_t)number_field(fields, "chain", 0, UINT32_MAX, 0),
        .location = (int)number_field(fields, "location", LOCATION_NONE, DEVICE_LIMIT, LOCATION_NONE),
        .advice = (enum memory_advice)number_field(fields, "advice", 0, MEMORY_ADVICE_COUNT - 1, 0)};
    if (call.chain > run->code.chain_count)
        call.chain = 0;
    fields->damaged |= call.when.end < call.when.start || !*text_field(fields, "kind");
    /* A kind that a later version adds is passed over. */
    for (call.kind = 0; call.kind < ACTION_KIND_COUNT && !fields->damaged; call.kind++)
        if (strcmp(text_field(fields, "kind"), KINDS[call.kind]) == 0)
            code_add_action(run, &call);
}

static bool is_key(const char *key, size_t length, const char *wanted)
{
    return length == strlen(wanted) && memcmp(key, wanted, length) == 0;
}

bool code_line_read(struct run *run, const char *key, size_t key_length, const char *value, size_t length)
{
    bool is_frame = is_key(key, key_length, "frame");
    if (is_key(key, key_length, "recorded") && is_key(value, length, "hints")) {
        run->code.hints_recorded = !run->code.incomplete;
        return true;
    }
    if (!is_frame && !is_key(key, key_length, "call"))
        return false;
    struct line_fields fields = {.text = string_slice(value, length)};
    split_fields(&fields);
    (is_frame ? read_frame : read_call)(run, &fields);
    if (fields.damaged) {
        notes_add(&run->notes, &NOTE_UNREAD_SITES, 1, 0, "a `%s` line is damaged",
                  is_frame ? "frame" : "call");
        run->code.incomplete = true;
        run->code.hints_recorded = false;
    }
    free(fields.text);
    return true;
}

static void add_name(struct text *lines, const struct run *run, const char *key, uint32_t name)
{
    if (!name)
        return;
    char *clean = text_clean(names_text(&run->names, name), LONGEST_NAME);
    text_addf(lines, " %s=\"", key);
    for (const char *at = clean; *at; at++)
        text_add_bytes(lines, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
    text_add(lines, "\"");
    free(clean);
}

static void write_chain(const struct run *run, size_t number, struct text *lines)
{
    const struct code_chain *chain = &run->code.chains[number - 1];
    bool unchosen = chain->place.function || chain->place.line;
    for (size_t i = 0; i < chain->depth; i++) {
        const struct code_place *frame = &run->code.frames[chain->first + i];
        text_addf(lines, PREFIX "frame: chain=%zu", number);
        if (unchosen && frame->address == chain->place.address && frame->line == chain->place.line &&
            frame->function == chain->place.function) {
            text_add(lines, " chosen=1");
            add_name(lines, run, "variable", chain->variable);
            unchosen = false;
        }
        add_name(lines, run, "function", frame->function);
        add_name(lines, run, "file", frame->file);
        if (frame->line)
            text_addf(lines, " line=%" PRIu32, frame->line);
        add_name(lines, run, "module", frame->module);
        add_name(lines, run, "build", frame->build);
        text_addf(lines, " %s=0x%" PRIx64 "\n", frame->relative ? "offset" : "address", frame->address);
    }
}

static void write_call(const struct run *run, const struct code_action *call, int64_t shift,
                       struct text *lines)
{
    text_addf(lines, PREFIX "call: kind=%s", KINDS[call->kind]);
    if (call->kind != ACTION_FAULT)
        text_addf(lines, " start=%" PRId64 " end=%" PRId64, call->when.start + shift, call->when.end + shift);
    if (call->kind != ACTION_LAUNCH)
        text_addf(lines, " address=0x%" PRIx64, call->address);
    if (call->bytes > 0)
        text_addf(lines, " bytes=%" PRId64, call->bytes);
    if (call->kind == ACTION_PREFETCH || call->kind == ACTION_ADVISE)
        text_addf(lines, " location=%d", call->location);
    if (call->advice)
        text_addf(lines, " advice=%d", (int)call->advice);
    if (call->thread)
        text_addf(lines, " thread=%" PRIu32, call->thread);
    if (call->chain && run->code.chains[call->chain - 1].depth)
        text_addf(lines, " chain=%" PRIu32, call->chain);
    add_name(lines, run, "name", call->name);
    add_name(lines, run, "range", call->nvtx_range);
    text_add(lines, "\n");
}

void code_lines_write(const struct run *run, int64_t shift, struct text *lines)
{
    for (size_t number = 1; number <= run->code.chain_count; number++)
        write_chain(run, number, lines);
    for (size_t i = 0; i < run->code.action_count; i++)
        write_call(run, &run->code.actions[i], shift, lines);
    if (run->code.hints_recorded)
        text_add(lines, PREFIX "recorded: hints\n");
}
