#include "report/platform.h"

#include "trace/host.h"

#include <math.h>
#include <stdlib.h>

const char *platform_blind_spot(const struct run *run, const struct platform *platform)
{
    if (platform->shared_memory)
        return "This GPU shares the CPU's memory, so nothing migrates and faults cannot be seen here. Any "
               "cost of managed memory is in launch and synchronisation times.";
    if (platform->system == SYSTEM_WSL)
        return "WSL has no demand paging, and its migrations cannot be seen here. Profile on native Linux.";
    if (host_is(run, HOST_NO_UM_TRACING) && platform->unseen == KINDS_UM)
        return "The profiler cannot trace Unified Memory on this machine, so faults and migrations cannot be "
               "seen here.";
    if (platform->system == SYSTEM_WINDOWS)
        return "Windows has no demand paging: managed memory moves in bulk around launches, and faults "
               "cannot be seen here. To check faults, profile on Linux.";
    if (platform->only_system_memory && host_hides_migrations(run))
        return "This machine has ATS, so kernels can use malloc memory. Its remote accesses cannot be seen "
               "here, nor can its migrations before driver 580.";
    if (platform->system_memory == SYSTEM_MEMORY_ATS)
        return "This machine has ATS: either side can use the other's memory in place, which cannot be seen "
               "here, and access counters move pages with no fault.";
    if (platform->only_system_memory && run_shows(run, KINDS_UM))
        return "This machine has HMM and the program allocates no managed memory, so what migrated is malloc "
               "memory.";
    return NULL;
}

static char *interpretation(const struct bandwidth *bandwidth)
{
    const struct gpu *gpu = &bandwidth->gpu;
    if (bandwidth->hint == BANDWIDTH_EXCEEDS_LINK)
        return string_format("%s what this GPU's %s can carry (%s), so the time or the size is wrong",
                             format_ratio(bandwidth->rate / gpu->link_rate).text, gpu->link,
                             format_rate(gpu->link_rate).text);
    if (bandwidth->hint == BANDWIDTH_LIKE_PINNED)
        return string_format("%s of what %s can carry, which suggests pinned memory",
                             format_percent(fmin(1, bandwidth->rate / gpu->link_rate)).text, gpu->link);
    return string_format(
        "%s of what this GPU can carry over PCIe, which suggests pageable memory or a narrow slot",
        format_percent(bandwidth->rate / gpu->pcie_rate).text);
}

char *bandwidth_sentence(const struct bandwidth *bandwidth)
{
    if (bandwidth->hint == BANDWIDTH_NO_HINT)
        return NULL;
    bool to_gpu = bandwidth->kind == EVENT_COPY_HTOD || bandwidth->kind == EVENT_UM_HTOD;
    char *meaning = interpretation(bandwidth);
    char *sentence = string_format(
        "%s %s to the %s in %s is %s: %s.", KIND(bandwidth->kind) & KINDS_COPY ? "Copying" : "Migrating",
        format_bytes(bandwidth->bytes).text, to_gpu ? "GPU" : "CPU", format_time(bandwidth->ns).text,
        format_rate(bandwidth->rate).text, meaning);
    free(meaning);
    return sentence;
}

static json_t *json_of_ability(enum ability ability)
{
    return ability == ABILITY_UNKNOWN ? json_null() : json_boolean(ability == ABILITY_YES);
}

json_t *platform_json(const struct platform *platform)
{
    json_t *json = json_object();
    json_set_text(json, "system", host_system_id(platform->system));
    json_object_set_new(json, "demand_paging", json_of_ability(platform->demand_paging));
    json_set_text(json, "system_memory", system_memory_id(platform->system_memory));
    /* A profile can show these two, but never their absence. */
    json_object_set_new(json, "access_counters", platform->access_counters ? json_true() : json_null());
    json_object_set_new(json, "confidential", platform->confidential ? json_true() : json_null());
    json_set_text(json, "link", platform->link.name);
    json_set_real(json, "link_gb_per_s", platform->link.ceiling);
    json_set_real(json, "to_gpu_gb_per_s", platform->link.to_gpu_rate);
    json_set_real(json, "to_cpu_gb_per_s", platform->link.to_cpu_rate);
    return json;
}

json_t *eviction_json(const struct eviction *eviction)
{
    json_t *json = json_object();
    json_set_text(json, "evidence", eviction_evidence_id(eviction->evidence));
    json_set_integer(json, "least_bytes", eviction->least_bytes);
    json_set_integer(json, "working_set_bytes", eviction->working_set_bytes);
    json_set_integer(json, "gpu_room_bytes", eviction->gpu_room_bytes);
    return json;
}
