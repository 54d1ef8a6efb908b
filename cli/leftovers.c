#include "cli/leftovers.h"

#include "os/files.h"
#include "trace/memory.h"
#include "trace/text.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static bool holds(const char *folder, const char *name, size_t stem_length, const char *extension)
{
    char *path = string_format("%s/%.*s%s", folder, (int)stem_length, name, extension);
    bool exists = path_exists(path);
    free(path);
    return exists;
}

/* A picture is taken for one of ours if it has a gnuplot script beside it. */
static bool is_left_over(const struct staging *staging, const char *name)
{
    const char *dot = strrchr(name, '.');
    if (fnmatch("page-[0-9]*.html", name, 0) == 0)
        return !holds(staging->folder, name, strlen(name), "");
    if (!dot || (strcmp(dot, ".svg") != 0 && strcmp(dot, ".png") != 0 && strcmp(dot, ".pdf") != 0))
        return false;
    size_t stem_length = (size_t)(dot - name);
    return holds(staging->destination, name, stem_length, ".gp") &&
           !holds(staging->folder, name, stem_length, dot);
}

char *leftovers_find(const struct staging *staging)
{
    enum {
        MOST_NAMED = 4
    };
    struct listing listing;
    if (folder_list(staging->destination, &listing) != 0)
        return NULL;
    struct text names = {0};
    size_t count = 0;
    for (size_t i = 0; i < listing.count; i++)
        if (is_left_over(staging, listing.names[i]) && count++ < MOST_NAMED)
            text_join(&names, ", ", listing.names[i]);
    if (count > MOST_NAMED)
        text_addf(&names, " and %zu more", count - MOST_NAMED);
    listing_free(&listing);
    return names.data;
}
