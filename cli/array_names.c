#include "cli/array_names.h"

#include "cli/console.h"

const struct option ARRAY_NAME_OPTIONS[] = {
    {.name = "name",
     .type = OPTION_TEXT,
     .value = "0xADDRESS+SIZE=LABEL",
     .help = "give the array at these addresses a name; may be repeated",
     .repeats = true},
    {0},
};

int array_names_read(struct arrays *names, const struct arguments *arguments)
{
    *names = (struct arrays){0};
    struct error error = {0};
    const char *text;
    for (size_t i = 0; (text = option_text_at(arguments, "name", i)); i++)
        if (!arrays_add_name(names, text, &error))
            return refuse_usage(arguments, "--name %s", error.message);
    return STATUS_OK;
}
