/*
 * Jansson values from ours: unknown becomes null, and text is made valid UTF-8. Each returns a new reference.
 */
#ifndef UMSCOPE_REPORT_RENDER_JSON_H
#define UMSCOPE_REPORT_RENDER_JSON_H

#include "report/render/table.h"

#include <jansson.h>

/* {"schema": 1} */
json_t *json_document(void);
json_t *json_of_text(const char *text);
json_t *json_of_integer(int64_t value);
json_t *json_of_real(double value);
json_t *json_of_address(uint64_t address);
/* An array with an object per row. Frees the table. */
json_t *json_of_table(struct table *table);

/* Shorthands for json_object_set_new(). */
void json_set_text(json_t *object, const char *key, const char *text);
void json_set_integer(json_t *object, const char *key, int64_t value);
void json_set_real(json_t *object, const char *key, double value);
/* Adds an empty object or array, and lends it. */
json_t *json_set_object(json_t *object, const char *key);
json_t *json_set_array(json_t *object, const char *key);

void json_render(struct text *out, const json_t *value);
/* On one line, without its end, for a document that is written in parts. Frees the value. */
void json_render_line(struct text *out, json_t *value);

#endif
