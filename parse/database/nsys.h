/* The SQLite exports of Nsight Systems. Each process that used a GPU becomes a run. */
#ifndef UMSCOPE_PARSE_DATABASE_NSYS_H
#define UMSCOPE_PARSE_DATABASE_NSYS_H

#include "parse/database/import.h"

#define NSYS_CHAINS "CUDA_CALLCHAINS"
#define NSYS_CPU_FAULTS "CUDA_UM_CPU_PAGE_FAULT_EVENTS"
#define NSYS_GPU_FAULTS "CUDA_UM_GPU_PAGE_FAULT_EVENTS"

bool read_nsys_database(struct database *database, const struct read_options *options, struct sink *sink);

/* A global id packs a machine, a process and a thread: 16, 24 and 24 bits. This drops the thread. */
static inline int64_t nsys_process_key(int64_t global_id)
{
    return (int64_t)(or_zero(global_id) >> 24);
}

static inline int64_t nsys_low_id(int64_t id)
{
    return (int64_t)(or_zero(id) & 0xFFFFFF);
}

/* The reader's parts. This one adds every kind of record, and begins the runs. */
void nsys_read_records(struct import *import);
/* Gives each run its process id, command, devices and provenance. */
void nsys_describe_runs(struct import *import);
/* A setting of the capture, which the caller frees; NULL if the export does not say. */
char *nsys_setting(struct database *database, const char *name);

#endif
