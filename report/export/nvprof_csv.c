#include "report/export/export.h"
#include "report/export/writer.h"
#include "report/identity.h"
#include "report/render/csv.h"
#include "trace/code_lines.h"
#include "trace/version.h"

#include <inttypes.h>
#include <stdlib.h>

PRINTF_LIKE(2) static void put_line(struct writer *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *line = string_vformat(format, arguments);
    va_end(arguments);
    /* Well inside the reader's limit on a line. */
    write_and_free(out, text_clean(line, 100000));
    write_text(out, "\n");
    free(line);
}

#define KEY(name) "======== umscope: " name ": "

static void put_recorded(struct writer *out, const struct run *run)
{
    struct text words = {0};
    for (size_t i = 0; i < RECORDED_WORD_COUNT; i++)
        if ((run->recorded & RECORDED_WORDS[i].kinds) == RECORDED_WORDS[i].kinds &&
            run_has(run, RECORDED_WORDS[i].details))
            text_join(&words, " ", RECORDED_WORDS[i].word);
    if (words.length)
        put_line(out, KEY("recorded") "%s", words.data);
    text_free(&words);
}

static void put_facts(struct writer *out, const struct run *run)
{
    static const char *const KEYS[] = {"tool", "driver",      "host",       "platform",
                                       "cuda", "exit status", "exit signal"};
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        if (run_fact(run, KEYS[i]))
            put_line(out, KEY("%s") "%s", KEYS[i], run_fact(run, KEYS[i]));
    if (run->label.rank >= 0)
        put_line(out, KEY("rank") "%d", run->label.rank);
    if (known(run->page_size))
        put_line(out, KEY("page size") "%" PRId64, run->page_size);
    int64_t origin = run_fact(run, "origin") ? strtoll(run_fact(run, "origin"), NULL, 10) : 0;
    if (origin > 0)
        put_line(out, KEY("origin") "%" PRId64, origin - shift_to_zero(run));
}

static void put_device(struct writer *out, const struct device *device)
{
    struct text line = {0};
    text_addf(&line, "index=%d", device->index);
    if (device->compute_capability)
        text_addf(&line, " compute=%d.%d", device->compute_capability / 10, device->compute_capability % 10);
    if (known(device->memory_bytes))
        text_addf(&line, " memory=%" PRId64, device->memory_bytes);
    put_line(out, KEY("device") "%s name=%s", line.data, *device->name ? device->name : "GPU");
    text_free(&line);
}

static void put_notes(struct writer *out, const struct run *run)
{
    const struct note *earlier = notes_find(&run->notes, NOTE_ID_EXPORTED_WITH);
    for (size_t i = 0; i < run->notes.count; i++) {
        const struct note *note = &run->notes.items[i];
        bool raised_again = run->untimed_count && strcmp(note->id, NOTE_UNTIMED_RECORDS.id) == 0;
        if (!raised_again && strcmp(note->id, NOTE_ID_EXPORTED_START) != 0 &&
            (note != earlier || !run->window.limited))
            put_line(out, KEY("%s") "%s: %" PRId64 ": %s", note->severity == NOTE_INFO ? "note" : "loss",
                     note->id, note->count, note->message);
    }
    char *window = describe_window(run);
    if (window) {
        char *options = identity_window_options(&run->window);
        put_line(out, KEY("note") NOTE_ID_EXPORTED_PART ": 1: this export holds only %s", window);
        put_line(out, KEY("note") NOTE_ID_EXPORTED_WITH ": 1: %s %s %s",
                 earlier ? earlier->message : "it was exported", earlier ? "and again with" : "with",
                 options);
        free(options);
    }
    if (run_is_part(run) && run_has_its_start(run))
        put_line(out, KEY("note") NOTE_ID_EXPORTED_START ": 1: nothing was recorded before that");
    free(window);
}

/* The lines that precede the table: what was traced, on what, and what was lost. */
static void put_preamble(struct writer *out, const struct run *run)
{
    write_text(out, "======== umscope: format 1\n" KEY("written by") "umscope " UMSCOPE_VERSION "\n");
    if (run->synthetic)
        put_line(out, KEY("synthetic") "%s", run->synthetic);
    put_facts(out, run);
    put_recorded(out, run);
    for (size_t i = 0; i < run->device_count; i++)
        if (run->devices[i].index >= 0)
            put_device(out, &run->devices[i]);
    put_notes(out, run);
    struct text code = {0};
    code_lines_write(run, shift_to_zero(run), &code);
    write_and_free(out, text_take(&code));
    char *prefix = known(run->pid) ? string_format("==%" PRId64 "==", run->pid) : string_copy("========");
    if (run->command)
        put_line(out, "%s Profiling application: %s", prefix, run->command);
    put_line(out, "%s Profiling result:", prefix);
    free(prefix);
}

static const char HEADER[] =
    "\"Start\",\"Duration\",\"Grid X\",\"Grid Y\",\"Grid Z\",\"Block X\",\"Block Y\",\"Block Z\","
    "\"Registers Per Thread\",\"Static SMem\",\"Dynamic SMem\",\"Size\",\"Throughput\",\"SrcMemType\","
    "\"DstMemType\",\"Device\",\"Context\",\"Stream\",\"Unified Memory\",\"Virtual Address\",\"Name\","
    "\"Correlation_ID\",\"Cause\",\"Access\",\"Function\",\"File\",\"Line\",\"Thread\",\"Allocation Size\","
    "\"Allocation Kind\",\"Label\"\n"
    "ns,ns,,,,,,,,B,B,B,B/s,,,,,,B,,,,,,,,,,B,,\n";

/* The places of the cells that we fill. */
enum cell_at {
    AT_START,
    AT_DURATION,
    AT_SIZE = 11,
    AT_THROUGHPUT,
    AT_SOURCE_MEMORY,
    AT_TARGET_MEMORY,
    AT_DEVICE,
    AT_CONTEXT,
    AT_STREAM,
    AT_UNIFIED_MEMORY,
    AT_ADDRESS,
    AT_NAME,
    AT_CAUSE = 22,
    AT_ACCESS,
    AT_SITE,
    AT_THREAD = 27,
    AT_ALLOCATION_SIZE,
    AT_ALLOCATION_KIND,
    AT_LABEL,
};

static const char *const ROW_NAMES[EVENT_KIND_COUNT] = {
    [EVENT_MEMSET] = "[CUDA memset]",
    [EVENT_COPY_HTOD] = "[CUDA memcpy HtoD]",
    [EVENT_COPY_DTOH] = "[CUDA memcpy DtoH]",
    [EVENT_COPY_DTOD] = "[CUDA memcpy DtoD]",
    [EVENT_COPY_HTOH] = "[CUDA memcpy HtoH]",
    [EVENT_UM_HTOD] = "[Unified Memory Memcpy HtoD]",
    [EVENT_UM_DTOH] = "[Unified Memory Memcpy DtoH]",
    [EVENT_UM_DTOD] = "[Unified Memory Memcpy DtoD]",
    [EVENT_CPU_FAULT] = "[Unified Memory CPU page faults]",
    [EVENT_GPU_FAULT] = "[Unified Memory GPU page faults]",
    [EVENT_THRASH] = "[Unified Memory page thrash]",
    [EVENT_THROTTLE] = "[Unified Memory page throttle]",
    [EVENT_REMOTE_MAP] = "[Unified Memory remote map]",
    [EVENT_ALLOCATE] = "[Allocation]",
    [EVENT_FREE] = "[Free]",
    [EVENT_RANGE] = "[NVTX range]",
};
/* Each has room for every value of its three-bit field. NULL leaves the cell blank. */
static const char *const MEMORY_TYPES[8] = {NULL, "Pageable", "Pinned", "Device", "Array", "Managed"};
static const char *const CAUSES[8] = {NULL, "user", "coherence", "prefetch", "eviction", "access-counters"};
static const char *const MAP_CAUSES[8] = {NULL,     "coherence",     "thrashing",
                                          "policy", "out-of-memory", "eviction"};

struct rows {
    struct writer *out;
    const struct run *run;
    int64_t shift;
    struct name_forms names, sites;
    char *processors[DEVICE_CPU + 1];
    enum cell_at at; /* the cell being written */
};

/* Cleaned and guarded, with quotes doubled. */
static char *escaped(const char *raw)
{
    char *clean = text_clean(raw, 0);
    char *doubled = string_escaped(clean, "\"", '"');
    char *guarded = string_format("%s%s", csv_formula_guard(clean), doubled);
    free(doubled);
    free(clean);
    return guarded;
}

/* "function (file:line)" as the three cells Function, File and Line. */
static char *site_cells(const char *raw)
{
    char *site = escaped(raw);
    char *colon = strrchr(site, ':');
    size_t digits = colon ? strspn(colon + 1, "0123456789") : 0;
    char *file = NULL;
    if (digits && strcmp(colon + 1 + digits, ")") == 0)
        for (char *at = site; (at = strstr(at, " (")) && at < colon; at++)
            file = at;
    char *cells;
    if (file) {
        *file = *colon = '\0';
        file += strlen(" (");
        cells = string_format("\"%s\",\"%s%s\",%.*s", site, csv_formula_guard(file), file, (int)digits,
                              colon + 1);
    } else {
        cells = string_format("\"%s\",,", site);
    }
    free(site);
    return cells;
}

static struct writer *cell(struct rows *rows, enum cell_at at)
{
    write_bytes(rows->out, ",,,,,,,,,,,,,,,,,,,,,,,,,,,,,,", at - rows->at);
    rows->at = at;
    return rows->out;
}

static void put_text(struct rows *rows, enum cell_at at, const char *text)
{
    if (!text)
        return;
    write_text(cell(rows, at), "\"");
    write_text(rows->out, text);
    write_text(rows->out, "\"");
}

/* nvprof quotes the numbers that are not amounts. */
static void put_quoted_number(struct rows *rows, enum cell_at at, const char *opening, uint64_t value,
                              void (*write)(struct writer *, uint64_t))
{
    write_text(cell(rows, at), opening);
    write(rows->out, value);
    write_text(rows->out, "\"");
}

static void put_processors(struct rows *rows, const struct event *event)
{
    const char *first = rows->processors[event->device];
    const char *second = event_is(event, KINDS_UM) ? rows->processors[event->peer] : NULL;
    /* A blank here is what marks an API call. */
    if (!first && (second || event->kind == EVENT_KERNEL))
        first = "GPU";
    if (!first)
        return;
    write_text(cell(rows, AT_DEVICE), "\"");
    write_text(rows->out, first);
    write_text(rows->out, second ? ", " : "");
    write_text(rows->out, second ? second : "");
    write_text(rows->out, "\"");
}

static void put_gpu_activity(struct rows *rows, const struct event *event)
{
    if (event->kind != EVENT_KERNEL) {
        write_integer(cell(rows, AT_SIZE), event->bytes);
        double rate = known_ratio(event->bytes, event->duration) * (double)SECOND;
        if (rate < 0x1p62)
            write_integer(cell(rows, AT_THROUGHPUT), (int64_t)rate);
        bool memset = event->kind == EVENT_MEMSET;
        put_text(rows, AT_SOURCE_MEMORY, MEMORY_TYPES[memset ? event->target_memory : event->source_memory]);
        put_text(rows, AT_TARGET_MEMORY, memset ? NULL : MEMORY_TYPES[event->target_memory]);
    }
    put_processors(rows, event);
    if (event->context)
        put_quoted_number(rows, AT_CONTEXT, "\"", event->context, write_unsigned);
    if (event->context || event->stream)
        put_quoted_number(rows, AT_STREAM, "\"", event->stream, write_unsigned);
}

static void put_memory_record(struct rows *rows, const struct event *event)
{
    put_processors(rows, event);
    if (event->kind == EVENT_CPU_FAULT && event->pc)
        put_quoted_number(rows, AT_UNIFIED_MEMORY, "\"PC ", event->pc, write_hexadecimal);
    else if (event->kind == EVENT_GPU_FAULT && known(event->faults))
        put_quoted_number(rows, AT_UNIFIED_MEMORY, "\"", (uint64_t)event->faults, write_unsigned);
    else if (event_is(event, KINDS_UM & KINDS_SIZED))
        write_integer(cell(rows, AT_UNIFIED_MEMORY), event->bytes);
    if (event->address || run_has(rows->run, DETAIL_ADDRESSES))
        put_quoted_number(rows, AT_ADDRESS, "\"", event->address, write_hexadecimal);
}

static void put_added_columns(struct rows *rows, const struct event *event)
{
    put_text(rows, AT_CAUSE, (event->kind == EVENT_REMOTE_MAP ? MAP_CAUSES : CAUSES)[event->cause]);
    put_text(rows, AT_ACCESS, event->access ? access_id(event->access) : NULL);
    if (event->kind == EVENT_CPU_FAULT && event->name) {
        write_text(cell(rows, AT_SITE), name_form(&rows->sites, event->name));
        rows->at = AT_THREAD - 1;
    }
    if (event_is(event, KIND(EVENT_API) | KIND(EVENT_RANGE)) && event->thread)
        write_unsigned(cell(rows, AT_THREAD), event->thread);
    if (event_is(event, KINDS_ALLOCATION)) {
        write_integer(cell(rows, AT_ALLOCATION_SIZE), event->bytes);
        put_text(rows, AT_ALLOCATION_KIND, MEMORY_TYPES[event->target_memory]);
    }
    if (event_is(event, KINDS_ALLOCATION | KIND(EVENT_RANGE)) && event->name)
        put_text(rows, AT_LABEL, name_form(&rows->names, event->name));
}

static void put_row(struct rows *rows, const struct event *event)
{
    rows->at = AT_START;
    if (!event->untimed)
        write_integer(rows->out, event->start + rows->shift);
    if (event->duration || !event_is(event, KINDS_INSTANT))
        write_integer(cell(rows, AT_DURATION), event->duration);
    if (event_is(event, KINDS_GPU_ACTIVITY))
        put_gpu_activity(rows, event);
    else if (event_is(event, KINDS_ADDRESSED))
        put_memory_record(rows, event);
    const char *name =
        event->kind == EVENT_COPY_DTOD && event->peer ? "[CUDA memcpy PtoP]" : ROW_NAMES[event->kind];
    put_text(rows, AT_NAME, name ? name : event->name ? name_form(&rows->names, event->name) : "(unnamed)");
    put_added_columns(rows, event);
    write_text(cell(rows, AT_LABEL), "\n");
}

static void put_rows(struct writer *out, const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    struct rows rows = {.out = out,
                        .run = run,
                        .shift = shift_to_zero(run),
                        .names = name_forms_new(analysis, escaped),
                        .sites = name_forms_new(analysis, site_cells)};
    for (unsigned i = 0; i <= DEVICE_CPU; i++) {
        char *name = identity_processor(run, i);
        rows.processors[i] = name ? escaped(name) : NULL;
        free(name);
    }
    for (size_t i = 0; i < run->event_count + run->untimed_count; i++)
        put_row(&rows, &run->events[i]);
    for (unsigned i = 0; i <= DEVICE_CPU; i++)
        free(rows.processors[i]);
    name_forms_free(&rows.names);
    name_forms_free(&rows.sites);
}

void export_nvprof_csv(FILE *file, const struct analysis *const *runs, size_t count)
{
    struct writer out = {.file = file};
    for (size_t i = 0; i < count; i++) {
        put_preamble(&out, runs[i]->run);
        write_text(&out, HEADER);
        put_rows(&out, runs[i]);
        write_and_free(&out, string_format("======== umscope: end: %zu rows\n",
                                           runs[i]->run->event_count + runs[i]->run->untimed_count));
    }
    writer_flush(&out);
}
