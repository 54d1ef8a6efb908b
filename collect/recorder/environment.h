/* What the recorder and `umscope record` agree on. */
#ifndef UMSCOPE_COLLECT_RECORDER_ENVIRONMENT_H
#define UMSCOPE_COLLECT_RECORDER_ENVIRONMENT_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The folder in which each process writes umscope-PID-N.csv. Unset, it is the working directory. */
#define RECORDER_FOLDER_VARIABLE "UMSCOPE_RECORDER_DIR"
#define RECORDER_FILE_PREFIX "umscope-"

/* An exported int: the CUDA major version of the CUPTI that the library was built with. */
#define RECORDER_CUDA_MAJOR_SYMBOL "umscope_recorder_cuda_major"

#define RECORDING_KEY_PREFIX "======== umscope: "

/* This process's rank in a job of several processes, or -1. */
static inline long environment_rank(void)
{
    /* Slurm comes last: under mpirun its variables describe the launcher's daemons, not the ranks. */
    static const char *const launchers[][2] = {
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
        {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
        {"PMI_RANK", "PMI_SIZE"},
        {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
    };
    for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++) {
        const char *rank = getenv(launchers[i][0]);
        const char *size = getenv(launchers[i][1]);
        if (rank && size)
            return strtol(size, NULL, 10) > 1 ? strtol(rank, NULL, 10) : -1;
    }
    return -1;
}

/* The version is the first word made of digits and dots; the words around it vary between driver builds. */
static inline bool environment_driver(char version[static 32])
{
    FILE *file = fopen("/proc/driver/nvidia/version", "re");
    bool found = false;
    while (file && !found && fscanf(file, "%31s", version) == 1)
        found = strchr(version, '.') && !version[strspn(version, "0123456789.")];
    if (file)
        fclose(file);
    return found;
}

#endif
