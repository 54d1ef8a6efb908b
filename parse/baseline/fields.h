/*
 * The members of a JSON object, checked. A wrong one records an error and gives a harmless value, so that a
 * reader can go on and look at the error once.
 */
#ifndef UMSCOPE_PARSE_BASELINE_FIELDS_H
#define UMSCOPE_PARSE_BASELINE_FIELDS_H

#include "trace/error.h"

#include <jansson.h>

struct json_fields {
    json_t *object;
    struct error *error;
};

void field_is_wrong(struct json_fields fields, const char *key, const char *expected);

/* From 0 to `most`. */
int64_t field_number(struct json_fields fields, const char *key, int64_t most);
/* Likewise, but `otherwise` if it is null or absent. */
int64_t field_optional(struct json_fields fields, const char *key, int64_t most, int64_t otherwise);
/* Exactly `count` numbers. */
void field_numbers(struct json_fields fields, const char *key, int64_t most, int64_t *values, size_t count);
/* NULL if it is null or absent. */
const char *field_text(struct json_fields fields, const char *key);
/* The position of its text among the names that `id` gives; 0 if it is absent. */
unsigned field_choice(struct json_fields fields, const char *key, const char *(*id)(unsigned),
                      unsigned count);
bool field_flag(struct json_fields fields, const char *key);
/* Its `object` is NULL if the member is null or absent. */
struct json_fields field_object(struct json_fields fields, const char *key);
/* The length of a list of objects that must be there, and one of them. */
size_t field_length(struct json_fields fields, const char *key);
struct json_fields field_item(struct json_fields fields, const char *key, size_t index);

#endif
