/* Kernels' names, demangled once each. */
#include "collect/recorder/recording.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* From libsupc++, linked statically: loading libstdc++ could displace the program's own. */
char *demangle(const char *name, char *buffer, size_t *size, int *status) __asm__("__cxa_demangle");

struct kernel_name {
    const char *mangled;
    char *plain;
    char storage[];
};

static int compare_mangled(const void *left, const void *right)
{
    const struct kernel_name *a = left;
    const struct kernel_name *b = right;
    return strcmp(a->mangled, b->mangled);
}

static const struct kernel_name *remember(struct recording *recording, const char *name)
{
    size_t size = strlen(name) + 1;
    struct kernel_name *entry = malloc(sizeof *entry + size);
    if (!entry)
        return NULL;
    entry->mangled = memcpy(entry->storage, name, size);
    if (!tsearch(entry, &recording->kernel_names, compare_mangled)) {
        free(entry);
        return NULL;
    }
    entry->plain = demangle(name, NULL, NULL, NULL);
    return entry;
}

const char *recording_kernel_name(struct recording *recording, const char *name)
{
    /* The demangler also takes type codes, and would turn a kernel named `f` into `float`. */
    if (strncmp(name, "_Z", 2) != 0)
        return name;
    void *node = tfind(&(struct kernel_name){.mangled = name}, &recording->kernel_names, compare_mangled);
    const struct kernel_name *entry = node ? *(struct kernel_name **)node : remember(recording, name);
    return entry && entry->plain ? entry->plain : name;
}
