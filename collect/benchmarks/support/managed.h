// Every managed-memory call. MANAGED=0 links unmanaged.cpp in place of managed.cpp, and so holds none.
#ifndef UMSCOPE_BENCHMARKS_MANAGED_H
#define UMSCOPE_BENCHMARKS_MANAGED_H

#include "collect/benchmarks/support/memory.h"

enum class Side {
    Cpu,
    Gpu,
};

bool managed_is_built();

// Throws Status::Unsupported if this build or this GPU cannot run the variant.
void managed_require_support(Variant variant);

void *managed_allocate(size_t bytes);
void managed_advise(void *memory, size_t bytes, Use use);

// A write to read-mostly memory takes a fault for each page, so it is on only while nothing writes.
void managed_set_read_mostly(void *memory, size_t bytes, bool on);

// Asynchronous, in the default stream.
void managed_prefetch(void *memory, size_t bytes, Side to);

#endif
