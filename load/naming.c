#include "load/naming.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    LONGEST_NUMBER = 9
};

static const char *const EXTENSIONS[] = {"gz",       "zst",   "csv",  "tsv",    "txt",     "log",
                                         "out",      "err",   "json", "db",     "sqlite3", "sqlite",
                                         "nsys-rep", "qdrep", "nvvp", "nvprof", "prof"};

static const char *const REPORTS[] = {
    "cuda_gpu_trace",
    "cuda_api_trace",
    "cuda_api_sum",
    "cuda_gpu_kern_sum",
    "cuda_gpu_mem_time_sum",
    "cuda_gpu_mem_size_sum",
    "cuda_gpu_sum",
    "um_total_sum",
    "um_cpu_page_faults_sum",
    "um_sum",
    "nvtx_sum",
    "nvtx_pushpop_trace",
    "osrt_sum",
    "gputrace",
    "cudaapitrace",
    "cudaapisum",
    "gpukernsum",
    "gpumemtimesum",
    "gpumemsizesum",
    "gpusum",
    "unifiedmemorytotals",
    "unifiedmemory",
    "nvtxsum",
    "osrtsum",
};

/* What people call nvprof's modes. */
static const char *const MODES[] = {"gpu-trace", "gpu_trace", "api-trace", "api_trace", "trace", "summary"};

/* Cuts the longest of `endings` that follows one of `separators`, if something is left before it. */
static bool cut_ending(char *stem, const char *separators, const char *const *endings, size_t count)
{
    for (char *separator = stem; *separator && (separator = strpbrk(separator + 1, separators));)
        for (size_t i = 0; i < count; i++)
            if ((separator[1] | ' ') == *endings[i] && strcasecmp(separator + 1, endings[i]) == 0) {
                *separator = '\0';
                return true;
            }
    return false;
}

bool naming_cut_extension(char *name)
{
    return cut_ending(name, ".", EXTENSIONS, COUNT_OF(EXTENSIONS));
}

bool naming_cut_report(char *name)
{
    return cut_ending(name, NAME_SEPARATORS, REPORTS, COUNT_OF(REPORTS));
}

char *naming_stem(const char *file_name)
{
    char *stem = string_slice(file_name, strlen(file_name));
    while (naming_cut_extension(stem))
        continue;
    if (!naming_cut_report(stem))
        cut_ending(stem, NAME_SEPARATORS, MODES, COUNT_OF(MODES));
    return stem;
}

int naming_number(const char *digits)
{
    size_t length = strspn(digits, "0123456789");
    return !length || length > LONGEST_NUMBER || digits[length] ? -1 : (int)strtol(digits, NULL, 10);
}

static char *last_part(char *stem)
{
    char *part = stem + strlen(stem);
    while (part > stem && !strchr(NAME_SEPARATORS, part[-1]))
        part--;
    return part;
}

static void cut_at(const char *stem, char *part)
{
    *(part > stem ? part - 1 : part) = '\0';
}

/* Cuts a last part made of `prefix` and digits, and returns the number; otherwise -1. */
static int cut_number(char *stem, const char *prefix)
{
    char *part = last_part(stem);
    if (strncasecmp(part, prefix, strlen(prefix)) != 0 || (part == stem && !*prefix))
        return -1;
    int number = naming_number(part + strlen(prefix));
    if (number >= 0)
        cut_at(stem, part);
    return number;
}

/* ".pid12", or ".pid12-2" where a pid came round again. */
static bool cut_pid(char *stem)
{
    char *dot = strrchr(stem, '.');
    if (!dot || dot == stem || strncmp(dot, ".pid", strlen(".pid")) != 0)
        return false;
    const char *digits = dot + strlen(".pid");
    size_t length = strspn(digits, "0123456789");
    if (!length || (digits[length] && (digits[length] != '-' || naming_number(digits + length + 1) < 0)))
        return false;
    *dot = '\0';
    return true;
}

void naming_cut_process(char *stem, struct run_label *label)
{
    int rank = cut_number(stem, "rank");
    if (label->rank < 0)
        label->rank = rank;
    label->concurrent |= cut_pid(stem);
}

void naming_apply(struct run_label *label, const char *stem)
{
    char *rest = string_slice(stem, strlen(stem));
    naming_cut_process(rest, label);
    label->repeat = cut_number(rest, "");
    char *variant = last_part(rest);
    label->variant = *variant ? string_copy(variant) : NULL;
    cut_at(rest, variant);
    label->name = *rest ? string_copy(rest) : NULL;
    free(rest);
}
