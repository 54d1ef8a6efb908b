/* The three Unified Memory counters of CUDA 6: a name and a value on each line, with no header. */
#include "parse/nvprof/nvprof.h"
#include "parse/nvprof/quantity.h"

#include <string.h>

static const struct note_type NOTE_SAMPLED_COUNTERS = {"sampled_counters", NOTE_INFO,
                                                       "Check it against `nvprof --print-gpu-trace`."};

static const struct note_type NOTE_ROUNDED_COUNTERS = {NOTE_ID_ROUNDED_COUNTERS, NOTE_INFO, NULL};

static const struct {
    const char *name;
    enum event_kind kind;
} COUNTERS[] = {
    {"Host To Device (bytes)", EVENT_UM_HTOD},
    {"Device To Host (bytes)", EVENT_UM_DTOH},
    {"CPU Page faults", EVENT_CPU_FAULT},
};

#define NUMBERS "0123456789eE+.,; \t\""

struct counters_read {
    struct run *run;
    unsigned kinds;
};

/* Leaves the values in `line`. They follow the name, or with Count, Avg, Min and Max they may precede it. */
static bool find_counter(struct cell *line, enum event_kind *kind)
{
    for (size_t i = 0; i < COUNT_OF(COUNTERS); i++) {
        const char *name = strcasestr(line->text, COUNTERS[i].name);
        if (!name)
            continue;
        struct cell before = {line->text, (size_t)(name - line->text)};
        struct cell after = cell_of(name + strlen(COUNTERS[i].name));
        if (strspn(before.text, NUMBERS) < before.length)
            return false;
        *line = strpbrk(after.text, "0123456789") || !strpbrk(before.text, "0123456789") ? after : before;
        *kind = COUNTERS[i].kind;
        return true;
    }
    return false;
}

/* Returns how many values there are, and gives the last. */
static size_t split_values(struct reader *reader, struct cell values, struct cell *last)
{
    while (values.length && strchr(":,;\"\t ", *values.text))
        values = (struct cell){values.text + 1, values.length - 1};
    while (values.length && strchr(",;\"\t ", values.text[values.length - 1]))
        values.length--;
    row_split_aligned(&reader->row, values, 1, SIZE_MAX);
    *last = row_cell(&reader->row, reader->row.count - 1);
    return reader->row.count;
}

static bool recognise(const struct header *header)
{
    struct cell line = cell_of(header->line);
    enum event_kind kind;
    return find_counter(&line, &kind) && line.length && strspn(line.text, NUMBERS ":") >= line.length;
}

static enum line_verdict take(struct reader *reader, void *state, struct cell line)
{
    enum {
        COUNT_AVG_MIN_MAX = 4
    };
    struct counters_read *read = state;
    enum event_kind kind;
    if (!find_counter(&line, &kind))
        return LINE_FOREIGN;
    struct cell last;
    size_t count = split_values(reader, line, &last);
    int64_t value;
    if ((count != 1 && count != COUNT_AVG_MIN_MAX) || !number_read_count(last, '.', &value))
        return quantity_verdict(reader, QUANTITY_INVALID, "value", cell_trim(line));
    if (!read->run || (read->kinds & KIND(kind))) {
        read->run = nvprof_run(reader, "nvprof-cuda6-counters", PART_CUDA6_COUNTERS,
                               PART_CUDA6_COUNTERS | PART_UNIFIED_SUMMARY | PARTS_TRACE);
        read->run->details |= DETAIL_CUDA6_COUNTERS;
        read->kinds = 0;
    }
    read->kinds |= KIND(kind);
    if (count > 1)
        reader_note(reader, &NOTE_SAMPLED_COUNTERS,
                    "a counter is given as samples, and the largest was taken as its total");
    if (memchr(last.text, 'e', last.length) || memchr(last.text, 'E', last.length))
        reader_note(reader, &NOTE_ROUNDED_COUNTERS, "a total is known only to the digits printed");
    struct total total = {.kind = (uint8_t)kind, .tally = TALLY_UNKNOWN};
    if (kind == EVENT_CPU_FAULT)
        total.tally = (struct tally){.count = value};
    else
        total.tally.bytes = value;
    return sink_total(read->run, &total, reader->error) ? LINE_TAKEN : LINE_FATAL;
}

static bool begin(struct reader *reader, void *state)
{
    return take(reader, state, cell_of(reader->header.line)) != LINE_FATAL;
}

const struct section NVPROF_CUDA6_COUNTERS = {
    {"(bytes)", "cpu page faults"}, sizeof(struct counters_read), recognise, begin, take, NULL, NULL};
