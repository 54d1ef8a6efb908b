#include "report/render/csv.h"

#include "report/export/event_table.h"
#include "report/export/export.h"
#include "report/export/writer.h"

static char *as_cell(const char *raw)
{
    struct text cell = {0};
    csv_add_text(&cell, raw);
    return text_take(&cell);
}

static void put_row(void *out, const union field_value *values)
{
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        if (!FIELDS[i].is_text)
            write_integer(out, values[i].integer);
        else if (values[i].text)
            write_text(out, values[i].text);
        write_bytes(out, i + 1 < FIELD_COUNT ? "," : "\n", 1);
    }
}

void export_csv(FILE *file, const struct analysis *const *runs, size_t count)
{
    struct writer out = {.file = file};
    /* DuckDB decides from the first rows whether a file uses quotes, so the header shows that it does. */
    for (size_t i = 0; i < FIELD_COUNT; i++)
        write_and_free(&out, string_format("\"%s\"%c", FIELDS[i].name, i + 1 < FIELD_COUNT ? ',' : '\n'));
    for (size_t i = 0; i < count; i++)
        event_table_write(runs[i], i + 1, &(struct event_table_writer){as_cell, put_row, &out});
    writer_flush(&out);
}
