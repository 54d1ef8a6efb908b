#include "report/explain/code.h"

#include <stdio.h>
#include <stdlib.h>

struct coding {
    struct text *text;
    const char *separator;
    const struct run *run;
    enum cuda_form form;
};

bool hint_has_two_forms(const struct attribution *attribution, struct hint hint)
{
    enum architecture architecture = attribution->gpu.architecture;
    return hint.kind >= HINT_PREFETCH && hint.kind <= HINT_CHOOSE_OWNER &&
           (architecture == ARCHITECTURE_UNKNOWN || architecture >= ARCHITECTURE_TURING);
}

static struct formatted location(const struct coding *coding, unsigned processor)
{
    bool new_form = coding->form == FORM_CUDA13;
    if (processor == DEVICE_CPU)
        return new_form ? (struct formatted){"{cudaMemLocationTypeHost, 0}"}
                        : (struct formatted){"cudaCpuDeviceId"};
    const struct device *device = run_device(coding->run, processor);
    char number[12] = "device";
    if (device && device->index >= 0)
        snprintf(number, sizeof number, "%d", device->index);
    struct formatted text;
    snprintf(text.text, sizeof text.text, new_form ? "{cudaMemLocationTypeDevice, %s}" : "%s", number);
    return text;
}

static void prefetch(const struct coding *coding, unsigned processor)
{
    text_join(coding->text, coding->separator, "cudaMemPrefetchAsync(");
    text_addf(coding->text, "ptr, size, %s%s, stream);", location(coding, processor).text,
              coding->form == FORM_CUDA13 ? ", 0" : "");
}

static void advise(const struct coding *coding, const char *advice, unsigned processor)
{
    text_join(coding->text, coding->separator, "cudaMemAdvise(");
    text_addf(coding->text, "ptr, size, cudaMemAdvise%s, %s);", advice, location(coding, processor).text);
}

void hint_code(struct text *text, const char *separator, const struct run *run, struct hint hint,
               enum cuda_form form)
{
    static const char *const PLAIN[HINT_KIND_COUNT] = {
        [HINT_PIN] = "cudaMallocHost(&ptr, size);",
        [HINT_COPY_IN] = "cudaMemcpy(ptr, host_buffer, size, cudaMemcpyDefault);",
        [HINT_ATTACH_TO_HOST] = "cudaStreamAttachMemAsync(stream, ptr, 0, cudaMemAttachHost);",
        [HINT_ALLOCATE_ONCE] = "cudaMallocManaged(&ptr, largest_size);",
    };
    const struct coding coding = {text, separator, run, form};
    if (hint.kind == HINT_PREFETCH || hint.kind == HINT_PREFETCH_EACH_WAY) {
        prefetch(&coding, hint.processor);
        if (hint.kind == HINT_PREFETCH_EACH_WAY)
            prefetch(&coding, DEVICE_CPU);
    } else if (hint.kind == HINT_LEAVE_ON_HOST || hint.kind == HINT_CHOOSE_OWNER) {
        bool on_host = hint.kind == HINT_LEAVE_ON_HOST;
        advise(&coding, "SetPreferredLocation", on_host ? DEVICE_CPU : hint.processor);
        advise(&coding, "SetAccessedBy", on_host ? hint.processor : DEVICE_NONE);
    } else if (hint.kind == HINT_READ_MOSTLY) {
        advise(&coding, "SetReadMostly", hint.processor);
    } else if (PLAIN[hint.kind]) {
        text_join(text, separator, PLAIN[hint.kind]);
    }
}
