/* Asks the CUDA driver what it has, in a child process, so that umscope itself never holds the GPU. */
#ifndef UMSCOPE_COLLECT_GPU_H
#define UMSCOPE_COLLECT_GPU_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/utsname.h>

enum {
    SURVEYED_GPU_LIMIT = 64
};

/* Each ability is the driver's own answer, 0 or 1. */
struct surveyed_gpu {
    char name[128];
    int capability; /* as 75 for 7.5 */
    size_t memory_bytes;
    int managed, demand_paging;
    int integrated;      /* it shares the CPU's memory */
    int pageable_access; /* kernels can use plain malloc memory: by HMM, or with the next by ATS */
    int host_page_tables;
};

struct gpu_survey {
    struct utsname system;
    bool wsl;
    bool blind;        /* the problem is umscope's own, and says nothing about the GPU */
    char problem[512]; /* why no GPU can be used; empty if one can, and only then are the next four set */
    struct surveyed_gpu gpus[SURVEYED_GPU_LIMIT];
    size_t count, newest;
    int driver_cuda; /* the newest CUDA that the driver runs, as 12040 for 12.4 */

    char recorder_problem[512]; /* why the recorder's library does not load; empty if it does */
    int recorder_cuda;          /* the CUDA major version that it was built with */
};

/* `recorder` is the path of the recorder's library, or NULL. */
void gpu_survey(const char *recorder, struct gpu_survey *survey);
/* The words of a recording's `platform` line, for the first GPU; NULL if there are none. Free it. */
char *gpu_platform_words(const struct gpu_survey *survey);

#endif
