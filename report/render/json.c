#include "report/render/json.h"

#include <math.h>
#include <stdlib.h>

json_t *json_document(void)
{
    json_t *document = json_object();
    json_set_integer(document, "schema", 1);
    return document;
}

json_t *json_of_text(const char *text)
{
    if (!text)
        return json_null();
    char *clean = text_clean(text, 0);
    json_t *value = json_string(clean);
    free(clean);
    return value;
}

json_t *json_of_integer(int64_t value)
{
    return known(value) ? json_integer(value) : json_null();
}

json_t *json_of_real(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_of_address(uint64_t address)
{
    return json_string(format_address(address).text);
}

static json_t *json_of_cell(const struct column *column, const struct table_cell *cell)
{
    if (cell->state != CELL_VALUE)
        return json_null();
    if (column->type == COLUMN_TEXT)
        return json_of_text(cell->text);
    if (column->type == COLUMN_ADDRESS)
        return json_of_address(cell->address);
    if (column->type == COLUMN_FLAG)
        return json_boolean(cell->integer);
    return column_is_real(column) ? json_real(cell->real) : json_integer(cell->integer);
}

json_t *json_of_table(struct table *table)
{
    json_t *rows = json_array();
    for (size_t row = 0; row < table_rows(table); row++) {
        json_t *object = json_object();
        for (size_t i = 0; i < table->column_count; i++)
            if (table->columns[i].key)
                json_object_set_new(object, table->columns[i].key,
                                    json_of_cell(&table->columns[i], table_cell(table, row, i)));
        json_array_append_new(rows, object);
    }
    table_free(table);
    return rows;
}

void json_set_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, json_of_text(text));
}

void json_set_integer(json_t *object, const char *key, int64_t value)
{
    json_object_set_new(object, key, json_of_integer(value));
}

void json_set_real(json_t *object, const char *key, double value)
{
    json_object_set_new(object, key, json_of_real(value));
}

json_t *json_set_object(json_t *object, const char *key)
{
    json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

json_t *json_set_array(json_t *object, const char *key)
{
    json_object_set_new(object, key, json_array());
    return json_object_get(object, key);
}

static int add_piece(const char *bytes, size_t length, void *out)
{
    text_add_bytes(out, bytes, length);
    return 0;
}

void json_render(struct text *out, const json_t *value)
{
    json_dump_callback(value, add_piece, out, JSON_INDENT(2) | JSON_REAL_PRECISION(12));
    text_add(out, "\n");
}

void json_render_line(struct text *out, json_t *value)
{
    json_dump_callback(value, add_piece, out, JSON_REAL_PRECISION(12));
    json_decref(value);
}
