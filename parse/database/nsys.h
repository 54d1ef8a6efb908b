/* The SQLite exports of Nsight Systems. Each process that used a GPU becomes a run. */
#ifndef UMSCOPE_PARSE_DATABASE_NSYS_H
#define UMSCOPE_PARSE_DATABASE_NSYS_H

#include "parse/database/import.h"

#define NSYS_CHAINS "CUDA_CALLCHAINS"
#define NSYS_MEMORY "CUDA_GPU_MEMORY_USAGE_EVENTS"
#define NSYS_CPU_FAULTS "CUDA_UM_CPU_PAGE_FAULT_EVENTS"
#define NSYS_GPU_FAULTS "CUDA_UM_GPU_PAGE_FAULT_EVENTS"

/* The thread of a global id, or the process of a key. */
static inline int64_t nsys_low_id(int64_t id)
{
    return (int64_t)(or_zero(id) & 0xFFFFFF);
}

/* The reader's parts. This one adds every kind of record, and begins the runs. */
void nsys_read_records(struct import *import);
/* Gives each run its process id, command, devices and provenance. */
void nsys_describe_runs(struct import *import);
/* A setting of the capture, which lasts as long as the database; NULL if the export does not say. */
const char *nsys_setting(struct database *database, const char *name);

#endif
