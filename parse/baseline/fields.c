#include "parse/baseline/fields.h"

#include <string.h>

void field_is_wrong(struct json_fields fields, const char *key, const char *expected)
{
    error_record(fields.error, 0, "the saved baseline is damaged: \"%s\" should be %s; save it again", key,
                 expected);
}

static json_t *member(struct json_fields fields, const char *key)
{
    json_t *value = json_object_get(fields.object, key);
    return json_is_null(value) ? NULL : value;
}

static int64_t checked(struct json_fields fields, const char *key, const json_t *value, int64_t most)
{
    if (json_is_integer(value) && json_integer_value(value) >= 0 && json_integer_value(value) <= most)
        return json_integer_value(value);
    field_is_wrong(fields, key, "a whole number within its range");
    return 0;
}

int64_t field_number(struct json_fields fields, const char *key, int64_t most)
{
    return checked(fields, key, member(fields, key), most);
}

int64_t field_optional(struct json_fields fields, const char *key, int64_t most, int64_t otherwise)
{
    return member(fields, key) ? field_number(fields, key, most) : otherwise;
}

void field_numbers(struct json_fields fields, const char *key, int64_t most, int64_t *values, size_t count)
{
    json_t *list = member(fields, key);
    if (json_array_size(list) != count)
        field_is_wrong(fields, key, "a list of another length");
    for (size_t i = 0; i < count; i++)
        values[i] = checked(fields, key, json_array_get(list, i), most);
}

const char *field_text(struct json_fields fields, const char *key)
{
    json_t *value = member(fields, key);
    if (value && !json_is_string(value))
        field_is_wrong(fields, key, "text");
    return json_string_value(value);
}

unsigned field_choice(struct json_fields fields, const char *key, const char *(*id)(unsigned), unsigned count)
{
    const char *text = field_text(fields, key);
    for (unsigned i = 0; text && i < count; i++)
        if (strcmp(text, id(i)) == 0)
            return i;
    if (text)
        field_is_wrong(fields, key, "one of the words that umscope writes there");
    return 0;
}

bool field_flag(struct json_fields fields, const char *key)
{
    if (!json_is_boolean(member(fields, key)))
        field_is_wrong(fields, key, "true or false");
    return json_is_true(member(fields, key));
}

struct json_fields field_object(struct json_fields fields, const char *key)
{
    json_t *value = member(fields, key);
    if (value && !json_is_object(value))
        field_is_wrong(fields, key, "an object");
    return (struct json_fields){json_is_object(value) ? value : NULL, fields.error};
}

size_t field_length(struct json_fields fields, const char *key)
{
    if (!json_is_array(member(fields, key)))
        field_is_wrong(fields, key, "a list");
    return json_array_size(member(fields, key));
}

struct json_fields field_item(struct json_fields fields, const char *key, size_t index)
{
    json_t *item = json_array_get(member(fields, key), index);
    if (!json_is_object(item))
        field_is_wrong(fields, key, "a list of objects");
    return (struct json_fields){item, fields.error};
}
