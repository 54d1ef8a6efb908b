/* The recorder, which is built apart, shares this with the readers. */
#ifndef UMSCOPE_TRACE_FOREIGN_MODULE_H
#define UMSCOPE_TRACE_FOREIGN_MODULE_H

#include <fnmatch.h>
#include <stdbool.h>
#include <string.h>

/* Whether an executable or library is the system's, CUDA's or an installed package's: no user edits those. */
static inline bool module_is_foreign(const char *path)
{
    static const char *const PATHS[] = {
        "/lib/*", "/lib64/*",          "/usr/lib/*",        "/usr/lib64/*",
        "\\[*",   "*/site-packages/*", "*/dist-packages/*", "*/lib-dynload/*"};
    static const char *const NAMES[] = {"libcuda.so*",        "libcudart*", "libcupti*",  "libcublas*",
                                        "libcudnn*",          "libcufft*",  "libcurand*", "libcusolver*",
                                        "libcusparse*",       "libnv*",     "libnccl*",   "libumscope*",
                                        "libToolsInjection*", "libc[.-]*",  "libstdc++*", "libpthread*",
                                        "libgomp*",           "ld-linux*",  "libffi*",    "python",
                                        "python[0-9]*",       "libpython*"};
    const char *slash = strrchr(path, '/');
    bool foreign = false;
    for (size_t i = 0; i < sizeof PATHS / sizeof *PATHS && !foreign; i++)
        foreign = fnmatch(PATHS[i], path, 0) == 0;
    for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES && !foreign; i++)
        foreign = fnmatch(NAMES[i], slash ? slash + 1 : path, 0) == 0;
    return foreign;
}

#endif
