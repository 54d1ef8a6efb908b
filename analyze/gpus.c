#include "analyze/gpus.h"

#include "trace/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum link {
    LINK_USUAL, /* that of the architecture */
    LINK_NONE,
    LINK_UNKNOWN,
    LINK_PCIE2,
    LINK_PCIE3,
    LINK_PCIE4,
    LINK_PCIE5,
    LINK_PCIE6,
    LINK_NVLINK1,
    LINK_NVLINK2,
    LINK_C2C,
};

/* One way, after line coding. NVLink is given with every link of the GPU led to the host. */
static const struct {
    const char *name;
    double rate;
} LINKS[] = {
    [LINK_NONE] = {NULL, NAN},          [LINK_UNKNOWN] = {NULL, NAN},
    [LINK_PCIE2] = {"PCIe 2.0", 8},     [LINK_PCIE3] = {"PCIe 3.0", 15.75},
    [LINK_PCIE4] = {"PCIe 4.0", 31.51}, [LINK_PCIE5] = {"PCIe 5.0", 63.02},
    [LINK_PCIE6] = {"PCIe 6.0", 121},   [LINK_NVLINK1] = {"NVLink 1", 80},
    [LINK_NVLINK2] = {"NVLink 2", 150}, [LINK_C2C] = {"NVLink-C2C", 450},
};

static const enum link USUAL_PCIE[] = {
    [ARCHITECTURE_UNKNOWN] = LINK_UNKNOWN, [ARCHITECTURE_FERMI] = LINK_PCIE2,
    [ARCHITECTURE_KEPLER] = LINK_PCIE3,    [ARCHITECTURE_MAXWELL] = LINK_PCIE3,
    [ARCHITECTURE_PASCAL] = LINK_PCIE3,    [ARCHITECTURE_VOLTA] = LINK_PCIE3,
    [ARCHITECTURE_TURING] = LINK_PCIE3,    [ARCHITECTURE_AMPERE] = LINK_PCIE4,
    [ARCHITECTURE_ADA] = LINK_PCIE4,       [ARCHITECTURE_HOPPER] = LINK_PCIE5,
    [ARCHITECTURE_BLACKWELL] = LINK_PCIE5,
};

struct model {
    const char *patterns; /* shell patterns for the name without brand words, with | between them */
    enum architecture architecture;
    enum link link;
};

/* The first match wins. Numbers that were sold with two architectures, such as GT 730, are left out. */
static const struct model MODELS[] = {
    {"GK20A*", ARCHITECTURE_KEPLER, LINK_NONE},
    {"Tegra X1*|GM20B*", ARCHITECTURE_MAXWELL, LINK_NONE},
    {"Tegra X2*|GP10B*", ARCHITECTURE_PASCAL, LINK_NONE},
    {"*Xavier*", ARCHITECTURE_VOLTA, LINK_NONE},
    {"*Orin*", ARCHITECTURE_AMPERE, LINK_NONE},
    {"*Thor*|GB10", ARCHITECTURE_BLACKWELL, LINK_NONE},
    {"Tegra*|Jetson*", ARCHITECTURE_UNKNOWN, LINK_NONE},
    {"[CMS]20[579][05]|GTX [45][5-9][05]*", ARCHITECTURE_FERMI, LINK_USUAL},
    {"K620*|K1200*|K2200*|GTX 745|GTX 750*|GTX 9[5-8]*|GTX TITAN X|M[1-6]|M[1-6]0|M[2-6]000*|920MX|9[34]0M*",
     ARCHITECTURE_MAXWELL, LINK_USUAL},
    {"K20|K20[cm]|K20X|K20Xm", ARCHITECTURE_KEPLER, LINK_PCIE2},
    {"K[1-8]*|920M|GTX 6[5-9]0|GTX 6[56]0 Ti*|GTX 7[6-8]0*|GT [67]50M|GTX TITAN|GTX TITAN [BZ]*",
     ARCHITECTURE_KEPLER, LINK_USUAL},
    {"P100-P*|GP100|P4|P6|P40|P[1-6][0-9][0-9]0*|P[46][02]0|GTX 10[5-8]*|GT 1030|TITAN Xp*|TITAN X (*|TITAN "
     "X",
     ARCHITECTURE_PASCAL, LINK_USUAL},
    {"P100*", ARCHITECTURE_PASCAL, LINK_NVLINK1},
    {"V100-P*|V100S*|V100-DGXS*|V100-FHHL*|GV100|TITAN V*", ARCHITECTURE_VOLTA, LINK_USUAL},
    {"V100*", ARCHITECTURE_VOLTA, LINK_NVLINK2},
    {"RTX PRO *|RTX 50[5-9]*|B[12]00*", ARCHITECTURE_BLACKWELL, LINK_USUAL},
    {"B300*", ARCHITECTURE_BLACKWELL, LINK_PCIE6},
    {"GB[23]00*", ARCHITECTURE_BLACKWELL, LINK_C2C},
    {"RTX * Ada*|RTX 40[5-9]*|L4|L40*|L20|L2", ARCHITECTURE_ADA, LINK_USUAL},
    {"T4|T4G|T[46]00|T1[02]00*|GTX 16[356]*|RTX 20[6-8]*|TITAN RTX", ARCHITECTURE_TURING, LINK_USUAL},
    {"A100*|A800*|A10|A10G|A16|A2|A30*|A40*|RTX A[1-6]*|RTX 30[5-9]*", ARCHITECTURE_AMPERE, LINK_USUAL},
    {"GH200*", ARCHITECTURE_HOPPER, LINK_C2C},
    {"H100*|H200*|H800*|H20|H20[- ]*", ARCHITECTURE_HOPPER, LINK_USUAL},
};

#define BEFORE_PASCAL "GT [4-9][0-9][0-9]*|GTX [4-9][0-9][0-9]*|[6-9][0-9][05]M*"

/* For names that say nothing. Where a capability was sold with and without NVLink, NVLink is allowed for. */
static const struct {
    int first, last;
    enum architecture architecture;
    enum link link;
} CAPABILITIES[] = {
    {32, 32, ARCHITECTURE_KEPLER, LINK_NONE},      {53, 53, ARCHITECTURE_MAXWELL, LINK_NONE},
    {62, 62, ARCHITECTURE_PASCAL, LINK_NONE},      {72, 72, ARCHITECTURE_VOLTA, LINK_NONE},
    {87, 87, ARCHITECTURE_AMPERE, LINK_NONE},      {20, 21, ARCHITECTURE_FERMI, LINK_USUAL},
    {30, 37, ARCHITECTURE_KEPLER, LINK_USUAL},     {50, 52, ARCHITECTURE_MAXWELL, LINK_USUAL},
    {60, 60, ARCHITECTURE_PASCAL, LINK_NVLINK1},   {61, 61, ARCHITECTURE_PASCAL, LINK_USUAL},
    {70, 70, ARCHITECTURE_VOLTA, LINK_NVLINK2},    {75, 75, ARCHITECTURE_TURING, LINK_USUAL},
    {80, 86, ARCHITECTURE_AMPERE, LINK_USUAL},     {89, 89, ARCHITECTURE_ADA, LINK_USUAL},
    {90, 90, ARCHITECTURE_HOPPER, LINK_C2C},       {100, 100, ARCHITECTURE_BLACKWELL, LINK_C2C},
    {103, 103, ARCHITECTURE_BLACKWELL, LINK_C2C},  {120, 120, ARCHITECTURE_BLACKWELL, LINK_USUAL},
    {101, 101, ARCHITECTURE_BLACKWELL, LINK_NONE}, {110, 110, ARCHITECTURE_BLACKWELL, LINK_NONE},
    {121, 121, ARCHITECTURE_BLACKWELL, LINK_NONE},
};

enum {
    CUT_NAME_LENGTH = 15
};

static const char *without_brand(const char *name)
{
    static const char *const BRANDS[] = {"NVIDIA ", "Tesla ", "GeForce ", "Quadro ", "GRID "};
    for (size_t i = 0; i < COUNT_OF(BRANDS); i++)
        if (strncmp(name, BRANDS[i], strlen(BRANDS[i])) == 0)
            name += strlen(BRANDS[i]);
    return name;
}

static void set_short_name(struct gpu *gpu, const char *name)
{
    /* Counted in characters, which take up to four bytes. */
    char *clean = text_clean(without_brand(name), sizeof gpu->name - 1);
    if (strlen(clean) >= sizeof gpu->name) {
        free(clean);
        clean = text_clean(without_brand(name), sizeof gpu->name / 4 - 1);
    }
    size_t length = strlen(clean);
    while (length && clean[length - 1] == ' ')
        length--;
    snprintf(gpu->name, sizeof gpu->name, "%.*s", (int)length, clean);
    free(clean);
}

static bool matches_any(const char *patterns, const char *name)
{
    for (;;) {
        size_t length = strcspn(patterns, "|");
        char pattern[32];
        /* A folder asks this of every run, and most patterns fail at their first letter. */
        bool may_match = *patterns == *name || !isalnum((unsigned char)*patterns);
        if (may_match)
            *stpncpy(pattern, patterns, length < sizeof pattern ? length : sizeof pattern - 1) = '\0';
        if (may_match && fnmatch(pattern, name, 0) == 0)
            return true;
        if (!patterns[length])
            return false;
        patterns += length + 1;
    }
}

static struct model find_model(const struct device *device, const char *short_name)
{
    struct model by_name = {NULL, ARCHITECTURE_UNKNOWN, LINK_USUAL};
    /* "RTX 6000" alone is Turing only under the Quadro brand; otherwise it is a cut "RTX 6000 Ada". */
    if (strstr(device->name, "Quadro RTX "))
        by_name.architecture = ARCHITECTURE_TURING;
    else
        for (size_t i = 0; i < COUNT_OF(MODELS) && !by_name.patterns; i++)
            if (matches_any(MODELS[i].patterns, short_name))
                by_name = MODELS[i];
    for (size_t i = 0; i < COUNT_OF(CAPABILITIES); i++)
        if (device->compute_capability >= CAPABILITIES[i].first &&
            device->compute_capability <= CAPABILITIES[i].last)
            return CAPABILITIES[i].architecture == by_name.architecture
                       ? by_name
                       : (struct model){NULL, CAPABILITIES[i].architecture, CAPABILITIES[i].link};
    return by_name;
}

static enum ability demand_paging(struct model model)
{
    if (model.architecture == ARCHITECTURE_UNKNOWN)
        return ABILITY_UNKNOWN;
    if (model.architecture < ARCHITECTURE_PASCAL)
        return ABILITY_NO;
    if (model.link != LINK_NONE)
        return ABILITY_YES;
    /* On the newest Tegra it depends on the system software. */
    return model.architecture < ARCHITECTURE_BLACKWELL ? ABILITY_NO : ABILITY_UNKNOWN;
}

/* The name may be cut to 15 characters, as in nvprof's text traces. NULL gives an unknown GPU. */
static struct gpu gpu_identify(const struct device *device)
{
    struct gpu gpu = {.link_rate = NAN, .pcie_rate = NAN};
    if (!device)
        return gpu;
    set_short_name(&gpu, device->name);
    struct model model = find_model(device, gpu.name);
    bool own_pcie = model.link >= LINK_PCIE2 && model.link <= LINK_PCIE6;
    enum link pcie = own_pcie ? model.link : USUAL_PCIE[model.architecture];
    enum link link = model.link == LINK_USUAL ? pcie : model.link;
    gpu.architecture = model.architecture;
    gpu.demand_paging = demand_paging(model);
    /* Whichever architecture a three-digit GeForce has, it is older than Pascal. */
    if (gpu.demand_paging == ABILITY_UNKNOWN && matches_any(BEFORE_PASCAL, gpu.name))
        gpu.demand_paging = ABILITY_NO;
    gpu.integrated = link == LINK_NONE;
    gpu.link = LINKS[link].name;
    gpu.link_rate = LINKS[link].rate;
    if (link != LINK_NONE && link != LINK_C2C)
        gpu.pcie_rate = LINKS[pcie].rate;
    return gpu;
}

/* Databases list every GPU of the machine, whether or not the program used it. */
static void find_used(const struct run *run, bool used[DEVICE_CPU + 1])
{
    bool any = false;
    memset(used, 0, DEVICE_CPU + 1);
    for (size_t i = 0; i < run->totals.count; i++)
        if (run_device(run, run->totals.rows[i].device))
            any = used[run->totals.rows[i].device] = true;
    for (size_t i = 1; !any && i <= run->device_count; i++)
        used[i] = true;
}

static void keep_common(struct gpu *all, const struct gpu *one)
{
    if (strcmp(all->name, one->name) != 0)
        snprintf(all->name, sizeof all->name, "%s", *all->name && *one->name ? "mixed GPUs" : "");
    if (all->architecture != one->architecture)
        all->architecture = ARCHITECTURE_UNKNOWN;
    if (all->demand_paging != one->demand_paging)
        all->demand_paging = ABILITY_UNKNOWN;
    all->integrated = all->integrated && one->integrated;
    if (!one->link || one->link_rate > all->link_rate) {
        all->link = one->link;
        all->link_rate = one->link_rate;
    }
    if (all->pcie_rate != one->pcie_rate)
        all->pcie_rate = NAN;
}

struct gpu gpu_of_run(const struct run *run)
{
    bool used[DEVICE_CPU + 1];
    find_used(run, used);
    struct gpu all = gpu_identify(NULL);
    bool first = true;
    for (unsigned processor = 1; processor <= run->device_count; processor++) {
        if (!used[processor])
            continue;
        struct gpu one = gpu_identify(run_device(run, processor));
        if (first)
            all = one;
        keep_common(&all, &one);
        first = false;
    }
    if (run->windows)
        all.demand_paging = ABILITY_NO;
    return all;
}

static bool is_cut_from(const char *cut, const char *whole)
{
    /* A blank at the cut is lost with the column's padding. */
    size_t length = strlen(cut);
    bool at_cut = length == CUT_NAME_LENGTH || length == CUT_NAME_LENGTH - 1;
    return at_cut && strncmp(cut, whole, length) == 0 && (length == CUT_NAME_LENGTH || whole[length] == ' ');
}

static bool may_be_same(const struct device *a, const struct device *b)
{
    if (a->compute_capability && b->compute_capability && a->compute_capability != b->compute_capability)
        return false;
    return !*a->name || !*b->name || strcmp(without_brand(a->name), without_brand(b->name)) == 0 ||
           is_cut_from(a->name, b->name) || is_cut_from(b->name, a->name);
}

static bool uses_model_absent_from(const struct run *run, const struct run *other)
{
    bool used[DEVICE_CPU + 1];
    bool other_used[DEVICE_CPU + 1];
    find_used(run, used);
    find_used(other, other_used);
    for (unsigned i = 1; i <= run->device_count; i++) {
        bool found = !used[i];
        for (unsigned j = 1; j <= other->device_count && !found; j++)
            found = other_used[j] && may_be_same(run_device(run, i), run_device(other, j));
        if (!found)
            return true;
    }
    return false;
}

bool gpus_differ(const struct run *a, const struct run *b)
{
    return a->device_count && b->device_count &&
           (uses_model_absent_from(a, b) || uses_model_absent_from(b, a));
}
