#include "collect/recorder/writer.h"

#include "collect/recorder/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

/* Keeps a row under the 1 MiB that readers accept, even if every character is a quote. */
enum {
    LONGEST_TEXT = 200000
};

static const struct {
    const char *name;
    const char *unit;
} columns[FIELD_COUNT] = {
    [FIELD_START] = {"Start", "ns"},
    [FIELD_DURATION] = {"Duration", "ns"},
    [FIELD_GRID_X] = {"Grid X", ""},
    [FIELD_GRID_Y] = {"Grid Y", ""},
    [FIELD_GRID_Z] = {"Grid Z", ""},
    [FIELD_BLOCK_X] = {"Block X", ""},
    [FIELD_BLOCK_Y] = {"Block Y", ""},
    [FIELD_BLOCK_Z] = {"Block Z", ""},
    [FIELD_REGISTERS] = {"Registers Per Thread", ""},
    [FIELD_STATIC_SHARED] = {"Static SMem", "B"},
    [FIELD_DYNAMIC_SHARED] = {"Dynamic SMem", "B"},
    [FIELD_SIZE] = {"Size", "B"},
    [FIELD_THROUGHPUT] = {"Throughput", "B/s"},
    [FIELD_SOURCE_MEMORY] = {"SrcMemType", ""},
    [FIELD_DESTINATION_MEMORY] = {"DstMemType", ""},
    [FIELD_DEVICE] = {"Device", ""},
    [FIELD_CONTEXT] = {"Context", ""},
    [FIELD_STREAM] = {"Stream", ""},
    [FIELD_UNIFIED_MEMORY] = {"Unified Memory", "B"},
    [FIELD_ADDRESS] = {"Virtual Address", ""},
    [FIELD_NAME] = {"Name", ""},
    [FIELD_CORRELATION] = {"Correlation_ID", ""},
    [FIELD_CAUSE] = {"Cause", ""},
    [FIELD_ACCESS] = {"Access", ""},
    [FIELD_FUNCTION] = {"Function", ""},
    [FIELD_FILE] = {"File", ""},
    [FIELD_LINE] = {"Line", ""},
    [FIELD_THREAD] = {"Thread", ""},
    [FIELD_ALLOCATION_SIZE] = {"Allocation Size", "B"},
    [FIELD_ALLOCATION_KIND] = {"Allocation Kind", ""},
    [FIELD_LABEL] = {"Label", ""},
};

bool writer_open(struct recording_writer *writer, const char *folder)
{
    writer->failure = 0;
    writer->rows = 0;
    writer->used = 0;
    /* A process id comes up again after exec, and on each host that shares the folder. */
    for (unsigned attempt = 0;; attempt++) {
        char path[PATH_MAX];
        int length =
            snprintf(path, sizeof path, "%s/" RECORDER_FILE_PREFIX "%d-%u.csv", folder, getpid(), attempt);
        if (length >= (int)sizeof path) {
            errno = ENAMETOOLONG;
            return false;
        }
        writer->fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (writer->fd >= 0 || errno != EEXIST)
            return writer->fd >= 0 && fstat(writer->fd, &writer->file) == 0;
    }
}

/* A program that closes every descriptor may since have opened a file of its own under our number. */
static bool owns_descriptor(const struct recording_writer *writer)
{
    struct stat now;
    return fstat(writer->fd, &now) == 0 && now.st_dev == writer->file.st_dev &&
           now.st_ino == writer->file.st_ino;
}

void writer_flush(struct recording_writer *writer)
{
    if (writer->used && !writer->failure && !owns_descriptor(writer))
        writer->failure = EBADF;
    for (size_t done = 0; done < writer->used && !writer->failure;) {
        ssize_t written = write(writer->fd, writer->buffer + done, writer->used - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            writer->failure = errno;
    }
    writer->used = 0;
}

void writer_close(struct recording_writer *writer)
{
    writer_flush(writer);
    if (owns_descriptor(writer) && close(writer->fd) != 0 && !writer->failure)
        writer->failure = errno;
}

static void put(struct recording_writer *writer, char character)
{
    if (writer->used == sizeof writer->buffer)
        writer_flush(writer);
    writer->buffer[writer->used++] = character;
}

static void put_text(struct recording_writer *writer, const char *text, bool double_quotes)
{
    for (size_t i = 0; text[i] && i < LONGEST_TEXT; i++) {
        if (double_quotes && text[i] == '"')
            put(writer, '"');
        if ((unsigned char)text[i] < ' ' || text[i] == '\x7f')
            put(writer, ' ');
        else
            put(writer, text[i]);
    }
}

/* printf would take most of the time that a row costs. */
static inline void put_number(struct recording_writer *writer, uint64_t number, unsigned base)
{
    char digits[20];
    size_t count = 0;
    do {
        digits[count++] = "0123456789abcdef"[number % base];
        number /= base;
    } while (number);
    while (count)
        put(writer, digits[--count]);
}

static void put_cell(struct recording_writer *writer, struct recorded_cell cell)
{
    if (cell.form == CELL_BLANK || (cell.form == CELL_TEXT && !cell.text))
        return;
    if (cell.form == CELL_NUMBER) {
        put_number(writer, cell.number, 10);
        return;
    }
    put(writer, '"');
    if (cell.form == CELL_TEXT) {
        put_text(writer, cell.text, true);
    } else if (cell.form == CELL_QUOTED_NUMBER) {
        put_number(writer, cell.number, 10);
    } else {
        put_text(writer, cell.form == CELL_PROGRAM_COUNTER ? "PC 0x" : "0x", false);
        put_number(writer, cell.number, 16);
    }
    put(writer, '"');
}

static void end_cell(struct recording_writer *writer, size_t column)
{
    put(writer, column + 1 < FIELD_COUNT ? ',' : '\n');
}

static void put_line(struct recording_writer *writer, const char *prefix, const char *text)
{
    put_text(writer, prefix, false);
    put_text(writer, text, false);
    put(writer, '\n');
}

void writer_key(struct recording_writer *writer, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    put_line(writer, RECORDING_KEY_PREFIX, text);
}

void writer_named_key(struct recording_writer *writer, const char *field, const char *name,
                      const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    put_text(writer, RECORDING_KEY_PREFIX, false);
    put_text(writer, text, false);
    put(writer, ' ');
    put_text(writer, field, false);
    put(writer, '=');
    put_cell(writer, field_text(name));
    put(writer, '\n');
}

void writer_begin_table(struct recording_writer *writer, const char *command)
{
    char banner[64];
    snprintf(banner, sizeof banner, "==%d== Profiling application: ", getpid());
    put_line(writer, banner, command);
    snprintf(banner, sizeof banner, "==%d== Profiling result:", getpid());
    put_line(writer, banner, "");
    for (size_t column = 0; column < FIELD_COUNT; column++) {
        put_cell(writer, field_text(columns[column].name));
        end_cell(writer, column);
    }
    for (size_t column = 0; column < FIELD_COUNT; column++) {
        put_text(writer, columns[column].unit, false);
        end_cell(writer, column);
    }
}

void writer_row(struct recording_writer *writer, const struct recorded_row *row)
{
    for (size_t column = 0; column < FIELD_COUNT; column++) {
        put_cell(writer, row->cells[column]);
        end_cell(writer, column);
    }
    writer->rows++;
}
