#include "trace/digest.h"

#include <stdlib.h>

const char *const DIGEST_TRAFFIC_KEYS[DIGEST_TRAFFIC_COUNT] = {
    "first_bytes", "repeat_bytes", "copy_back_bytes", "eviction_bytes", "refetch_bytes", "round_trip_bytes"};

struct digest *digest_new(void)
{
    struct digest *digest = memory_zeroed(1, sizeof *digest);
    for (int i = 0; i < DIGEST_TRAFFIC_COUNT; i++)
        digest->traffic[i] = UNKNOWN;
    return digest;
}

void digest_free(struct digest *digest)
{
    if (!digest)
        return;
    free(digest->saved_range);
    free(digest->gpu_ns);
    free(digest->kernels);
    for (size_t i = 0; i < digest->array_count; i++)
        free(digest->arrays[i].name);
    free(digest->arrays);
    free(digest);
}

const char *part_id(enum part part)
{
    static const char *const IDS[PART_COUNT] = {"migration", "gpu_fault", "kernel", "copy", "gap"};
    return IDS[part];
}
