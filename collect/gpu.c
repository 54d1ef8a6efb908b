#include "collect/gpu.h"

#include "collect/recorder/environment.h"
#include "trace/text.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* From cuda.h, which umscope builds without. */
enum {
    ERROR_STUB_LIBRARY = 34,
    ERROR_NO_DEVICE = 100,
    ERROR_NOT_PERMITTED = 800,
    ATTRIBUTE_INTEGRATED = 18,
    ATTRIBUTE_CAPABILITY_MAJOR = 75,
    ATTRIBUTE_CAPABILITY_MINOR = 76,
    ATTRIBUTE_MANAGED_MEMORY = 83,
    ATTRIBUTE_PAGEABLE_MEMORY_ACCESS = 88,
    ATTRIBUTE_CONCURRENT_MANAGED_ACCESS = 89,
    ATTRIBUTE_HOST_PAGE_TABLES = 100
};

struct driver {
    int (*init)(unsigned flags);
    int (*version)(int *version);
    int (*count)(int *count);
    int (*device)(int *device, int ordinal);
    int (*name)(char *name, int size, int device);
    int (*memory)(size_t *bytes, int device);
    int (*attribute)(int *value, int attribute, int device);
    int (*error_text)(int error, const char **text);
};

#define SAY(field, ...) snprintf((field), sizeof(field), __VA_ARGS__)

static bool bind_function(void *library, const char *name, void *function)
{
    void *address = dlsym(library, name);
    memcpy(function, (const void *)&address, sizeof address);
    return address != NULL;
}

static bool load_driver(struct driver *driver)
{
    void *library = dlopen("libcuda.so.1", RTLD_LAZY);
    return library && bind_function(library, "cuInit", (void *)&driver->init) &&
           bind_function(library, "cuDriverGetVersion", (void *)&driver->version) &&
           bind_function(library, "cuDeviceGetCount", (void *)&driver->count) &&
           bind_function(library, "cuDeviceGet", (void *)&driver->device) &&
           bind_function(library, "cuDeviceGetName", (void *)&driver->name) &&
           bind_function(library, "cuDeviceTotalMem_v2", (void *)&driver->memory) &&
           bind_function(library, "cuDeviceGetAttribute", (void *)&driver->attribute) &&
           bind_function(library, "cuGetErrorString", (void *)&driver->error_text);
}

/* The driver reports a device file that it may not open as "no device", or as an unknown error. */
static bool device_files_are_closed_to_us(void)
{
    return (access("/dev/nvidiactl", R_OK | W_OK) != 0 && errno == EACCES) ||
           (access("/dev/nvidia-uvm", R_OK | W_OK) != 0 && errno == EACCES);
}

static void explain(const struct driver *driver, int failure, struct gpu_survey *survey)
{
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    const char *text = NULL;
    if (failure == ERROR_STUB_LIBRARY)
        SAY(survey->problem, "no NVIDIA driver: libcuda.so.1 is the toolkit's stub; take its stubs folder "
                             "out of LD_LIBRARY_PATH");
    else if (failure == ERROR_NOT_PERMITTED || device_files_are_closed_to_us())
        SAY(survey->problem,
            "no permission to use the GPU: this user needs read and write access to /dev/nvidia*");
    else if (failure == ERROR_NO_DEVICE && visible)
        SAY(survey->problem, "no GPU is visible with CUDA_VISIBLE_DEVICES='%.100s'", visible);
    else if (failure == ERROR_NO_DEVICE)
        SAY(survey->problem,
            "no GPU: the NVIDIA driver finds none; on a cluster, record inside a job that has one");
    else
        SAY(survey->problem, "the NVIDIA driver does not start: %s (CUDA error %d)",
            driver->error_text(failure, &text) == 0 && text ? text : "no reason given", failure);
}

/* A driver that is too old to know an attribute lacks the ability. */
static int attribute_of(const struct driver *driver, int device, int attribute)
{
    int value = 0;
    return driver->attribute(&value, attribute, device) == 0 ? value : 0;
}

static int describe_gpu(const struct driver *driver, int device, struct surveyed_gpu *gpu)
{
    *gpu = (struct surveyed_gpu){
        .capability = 10 * attribute_of(driver, device, ATTRIBUTE_CAPABILITY_MAJOR) +
                      attribute_of(driver, device, ATTRIBUTE_CAPABILITY_MINOR),
        .managed = attribute_of(driver, device, ATTRIBUTE_MANAGED_MEMORY),
        .demand_paging = attribute_of(driver, device, ATTRIBUTE_CONCURRENT_MANAGED_ACCESS),
        .integrated = attribute_of(driver, device, ATTRIBUTE_INTEGRATED),
        .pageable_access = attribute_of(driver, device, ATTRIBUTE_PAGEABLE_MEMORY_ACCESS),
        .host_page_tables = attribute_of(driver, device, ATTRIBUTE_HOST_PAGE_TABLES)};
    int failure = driver->name(gpu->name, sizeof gpu->name - 1, device);
    return failure ? failure : driver->memory(&gpu->memory_bytes, device);
}

static int list_gpus(const struct driver *driver, struct gpu_survey *survey)
{
    int count = 0;
    int failure = driver->count(&count);
    for (int ordinal = 0; ordinal < count && ordinal < SURVEYED_GPU_LIMIT && !failure; ordinal++) {
        int device = 0;
        failure = driver->device(&device, ordinal);
        if (!failure)
            failure = describe_gpu(driver, device, &survey->gpus[survey->count++]);
        if (survey->gpus[ordinal].capability > survey->gpus[survey->newest].capability)
            survey->newest = (size_t)ordinal;
    }
    return failure || count ? failure : ERROR_NO_DEVICE;
}

static void survey_driver(struct gpu_survey *survey)
{
    struct driver driver;
    if (!load_driver(&driver)) {
        SAY(survey->problem,
            "no NVIDIA driver: libcuda.so.1 cannot be loaded; record on a machine that has a GPU");
        return;
    }
    int failure = driver.init(0);
    if (!failure)
        failure = driver.version(&survey->driver_cuda);
    if (!failure)
        failure = list_gpus(&driver, survey);
    if (failure)
        explain(&driver, failure, survey);
    else
        survey->problem[0] = '\0';
}

static void survey_recorder(const char *path, struct gpu_survey *survey)
{
    void *library = dlopen(path, RTLD_LAZY);
    const int *cuda = library ? dlsym(library, RECORDER_CUDA_MAJOR_SYMBOL) : NULL;
    SAY(survey->recorder_problem, "%s", cuda ? "" : dlerror());
    survey->recorder_cuda = cuda ? *cuda : 0;
}

static void survey_in_child(const char *recorder, struct gpu_survey *survey)
{
    /* A static program has no dynamic loader, and its dlopen() fails or crashes on a library with threads. */
    if (!getauxval(AT_BASE)) {
        *survey =
            (struct gpu_survey){.blind = true,
                                .problem = "a static umscope cannot ask the driver which profiler suits "
                                           "the GPU: choose with --with nvprof, nsys or cupti"};
        return;
    }
    /* These stand unless the child lives to replace them. */
    *survey = (struct gpu_survey){.problem = "the NVIDIA driver could not be asked for its GPUs",
                                  .recorder_problem = "it could not be tried"};
    struct gpu_survey *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return;
    *shared = *survey;
    pid_t child = fork();
    if (child == 0) {
        unsetenv("CUDA_INJECTION64_PATH");
        if (recorder)
            survey_recorder(recorder, shared);
        survey_driver(shared);
        _exit(0);
    }
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    *survey = *shared;
    munmap(shared, sizeof *shared);
}

void gpu_survey(const char *recorder, struct gpu_survey *survey)
{
    survey_in_child(recorder, survey);
    uname(&survey->system);
    survey->wsl = strcasestr(survey->system.release, "microsoft");
}

char *gpu_platform_words(const struct gpu_survey *survey)
{
    const struct surveyed_gpu *gpu = survey->gpus;
    const struct {
        const char *word;
        bool applies;
    } traits[] = {
        {"wsl", survey->wsl},
        {"integrated", gpu->integrated},
        {"arm", strcmp(survey->system.machine, "aarch64") == 0},
        {"power", strncmp(survey->system.machine, "ppc", strlen("ppc")) == 0},
        {"ats", gpu->pageable_access && gpu->host_page_tables},
        {"hmm", gpu->pageable_access && !gpu->host_page_tables},
    };
    struct text words = {0};
    for (size_t i = 0; !*survey->problem && i < COUNT_OF(traits); i++)
        if (traits[i].applies)
            text_join(&words, " ", traits[i].word);
    return words.data;
}
