#include "collect/rewrite.h"

#include "collect/recorder/environment.h"
#include "collect/route.h"
#include "parse/code/resolve.h"
#include "trace/code_lines.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct raw_row {
    uint64_t start;
    const char *text; /* ends in a newline */
};

static void add_other_line(struct raw_recording *recording, const char *text, size_t length)
{
    char *line = string_slice(text, length);
    const char *key = after_prefix(line, RECORDING_KEY_PREFIX);
    if (!key) {
        words_take(&recording->table, line);
        return;
    }
    size_t key_length = strcspn(key, ":");
    const char *value = key + key_length + strspn(key + key_length, ": ");
    if (after_prefix(key, "end:") && !recording->closing)
        recording->closing = string_copy(key);
    else if (!code_line_read(recording->code, key, key_length, value, strlen(value)))
        words_add(&recording->keys, key);
    free(line);
}

static void index_lines(struct raw_recording *recording)
{
    size_t capacity = 0;
    const char *end = recording->text + recording->size;
    for (const char *at = recording->text, *newline; (newline = memchr(at, '\n', (size_t)(end - at))) != NULL;
         at = newline + 1) {
        if (!isdigit((unsigned char)*at)) {
            add_other_line(recording, at, (size_t)(newline - at));
            continue;
        }
        recording->rows =
            memory_reserve(recording->rows, &capacity, recording->row_count + 1, sizeof *recording->rows);
        recording->rows[recording->row_count++] = (struct raw_row){strtoull(at, NULL, 10), at};
    }
}

int raw_recording_open(struct raw_recording *recording, const char *path)
{
    struct stat status;
    *recording = (struct raw_recording){.code = run_new("")};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    int failure = fstat(descriptor, &status) == 0 ? 0 : errno;
    if (!failure && status.st_size > 0) {
        void *text = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        if (text == MAP_FAILED) {
            failure = errno;
        } else {
            recording->text = text;
            recording->size = (size_t)status.st_size;
            recording->has_managed_memory =
                memmem(text, recording->size, ",\"Managed\",", strlen(",\"Managed\","));
            index_lines(recording);
        }
    }
    close(descriptor);
    return failure;
}

/* Ties keep the order of the file. */
static int compare_rows(const void *left, const void *right)
{
    const struct raw_row *a = left;
    const struct raw_row *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->text > b->text) - (a->text < b->text);
}

static size_t row_length(const struct raw_recording *recording, const struct raw_row *row)
{
    const char *newline = memchr(row->text, '\n', (size_t)(recording->text + recording->size - row->text));
    return (size_t)(newline - row->text) + 1;
}

static void write_cell(const char *text, FILE *file)
{
    char *clean = text_clean(text, 0);
    fputc('"', file);
    for (const char *at = clean; *at; at++)
        fwrite(*at == '"' ? "\"\"" : at, 1, *at == '"' ? 2 : 1, file);
    fputs("\",", file);
    free(clean);
}

/* A CPU fault's row ends in Function, which is MODULE+0xOFFSET, and six blanks: File, Line and four more. */
static void write_row(const struct run *code, const char *row, size_t length, FILE *file)
{
    static const char PC[] = ",\"PC 0x";
    static const char ROW_END[] = "\",,,,,,\n";
    const char *end = row + length - strlen(ROW_END);
    const char *pc = length > strlen(ROW_END) && memcmp(end, ROW_END, strlen(ROW_END)) == 0
                         ? memmem(row, length, PC, strlen(PC))
                         : NULL;
    struct code_place place =
        pc ? code_fault(code, strtoull(pc + strlen(PC), NULL, 16), NAME_NONE) : (struct code_place){0};
    const char *function = place.line ? memrchr(row, '"', (size_t)(end - row)) : NULL;
    if (!function || function[-1] != ',') {
        fwrite(row, 1, length, file);
        return;
    }
    fwrite(row, 1, (size_t)(function - row), file);
    write_cell(names_text(&code->names, place.function), file);
    write_cell(names_text(&code->names, place.file), file);
    fprintf(file, "%u,,,,\n", (unsigned)place.line);
}

static void write_code(struct run *code, FILE *file)
{
    struct text lines = {0};
    code_resolve_here(code);
    code_sort(&code->code);
    code_lines_write(code, 0, &lines);
    if (lines.length)
        fputs(lines.data, file);
    text_free(&lines);
}

int raw_recording_rewrite(struct raw_recording *recording, const char *path)
{
    FILE *file = fopen(path, "we");
    if (!file)
        return errno;
    for (size_t i = 0; i < recording->keys.count; i++)
        fprintf(file, RECORDING_KEY_PREFIX "%s\n", recording->keys.items[i]);
    write_code(recording->code, file);
    for (size_t i = 0; i < recording->table.count; i++)
        fprintf(file, "%s\n", recording->table.items[i]);
    if (recording->row_count)
        qsort(recording->rows, recording->row_count, sizeof *recording->rows, compare_rows);
    for (size_t i = 0; i < recording->row_count && !ferror(file); i++)
        write_row(recording->code, recording->rows[i].text, row_length(recording, &recording->rows[i]), file);
    if (recording->closing)
        fprintf(file, RECORDING_KEY_PREFIX "%s\n", recording->closing);
    int failure = ferror(file) ? EIO : 0;
    return fclose(file) != 0 ? errno : failure;
}

void raw_recording_close(struct raw_recording *recording)
{
    if (recording->text)
        munmap((void *)recording->text, recording->size);
    run_free(recording->code);
    free(recording->rows);
    free(recording->closing);
    words_free(&recording->keys);
    words_free(&recording->table);
    *recording = (struct raw_recording){0};
}
