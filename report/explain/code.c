/* Hints as lines of C++, and what can go wrong with them. */
#include "report/explain/parts.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define IDENTIFIER "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789"

enum {
    LONGEST_EXPRESSION = 64
};

struct coding {
    struct text text;
    const struct run *run;
    bool by_location;
    struct call_operands operands;
};

bool hint_has_two_forms(const struct attribution *attribution, struct hint hint)
{
    enum architecture architecture = attribution->platform->gpu.architecture;
    return hint.kind >= HINT_PREFETCH && hint.kind <= HINT_CHOOSE_OWNER &&
           (architecture == ARCHITECTURE_UNKNOWN || architecture >= ARCHITECTURE_TURING);
}

static struct formatted location(const struct coding *coding, unsigned processor, const char *unknown)
{
    if (processor == DEVICE_CPU)
        return coding->by_location ? (struct formatted){"{cudaMemLocationTypeHost, 0}"}
                                   : (struct formatted){"cudaCpuDeviceId"};
    const struct device *device = run_device(coding->run, processor);
    char number[12];
    snprintf(number, sizeof number, "%d", device ? device->index : -1);
    struct formatted text;
    snprintf(text.text, sizeof text.text, coding->by_location ? "{cudaMemLocationTypeDevice, %s}" : "%s",
             number[0] == '-' ? unknown : number);
    return text;
}

PRINTF_LIKE(2) static void call(struct coding *coding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *statement = string_vformat(format, arguments);
    va_end(arguments);
    text_join(&coding->text, " ", statement);
    free(statement);
}

static void prefetch(struct coding *coding, unsigned processor)
{
    call(coding, "cudaMemPrefetchAsync(%s, %s, %s%s, %s);", coding->operands.pointer, coding->operands.size,
         location(coding, processor, "device").text, coding->by_location ? ", 0" : "",
         coding->operands.stream);
}

static void advise(struct coding *coding, const char *advice, struct formatted where)
{
    call(coding, "cudaMemAdvise(%s, %s, cudaMemAdvise%s, %s);", coding->operands.pointer,
         coding->operands.size, advice, where.text);
}

static void place_and_map(struct coding *coding, const struct platform *platform, struct hint hint)
{
    bool on_host = hint.kind == HINT_LEAVE_ON_HOST;
    advise(coding, "SetPreferredLocation", location(coding, on_host ? DEVICE_CPU : hint.processor, "device"));
    /* Under ATS every GPU has malloc memory mapped already. */
    if (!platform->only_system_memory || platform->system_memory != SYSTEM_MEMORY_ATS)
        advise(coding, "SetAccessedBy",
               on_host ? location(coding, hint.processor, "device") : location(coding, DEVICE_NONE, "peer"));
}

char *hint_code(const struct attribution *attribution, struct hint hint, int cuda_major,
                struct call_operands operands)
{
    struct coding coding = {{0}, attribution->run, cuda_major >= CUDA_13, operands};
    const char *pointer = operands.pointer;
    if (hint.kind == HINT_PREFETCH || hint.kind == HINT_PREFETCH_EACH_WAY)
        prefetch(&coding, hint.processor);
    if (hint.kind == HINT_PREFETCH_EACH_WAY)
        prefetch(&coding, DEVICE_CPU);
    else if (hint.kind == HINT_LEAVE_ON_HOST || hint.kind == HINT_CHOOSE_OWNER)
        place_and_map(&coding, attribution->platform, hint);
    else if (hint.kind == HINT_READ_MOSTLY)
        advise(&coding, "SetReadMostly", location(&coding, hint.processor, "device"));
    else if (hint.kind == HINT_SYNCHRONISE)
        call(&coding, "cudaDeviceSynchronize();");
    else if (hint.kind == HINT_COPY_VALUES && hint.processor == DEVICE_CPU)
        call(&coding, "cudaMemcpy(host_buffer, %s, %s, cudaMemcpyDeviceToHost);", pointer, operands.size);
    else if (hint.kind == HINT_COPY_VALUES)
        call(&coding, "cudaMemcpy(%s, host_buffer, %s, cudaMemcpyHostToDevice);", pointer, operands.size);
    else if (hint.kind == HINT_COPY_IN)
        call(&coding, "cudaMemcpy(%s, host_buffer, %s, cudaMemcpyDefault);", pointer, operands.size);
    else if (hint.kind == HINT_PIN)
        call(&coding, "cudaMallocHost(&%s, %s);", pointer, operands.size);
    else if (hint.kind == HINT_ATTACH_TO_HOST)
        call(&coding, "cudaStreamAttachMemAsync(%s, %s, 0, cudaMemAttachHost);", operands.stream, pointer);
    else if (hint.kind == HINT_ALLOCATE_ONCE)
        call(&coding, "cudaMallocManaged(&%s, largest_size);", pointer);
    return coding.text.data;
}

const char *hint_risk(enum hint_kind kind)
{
    static const char *const RISKS[HINT_KIND_COUNT] = {
        [HINT_LEAVE_ON_HOST] =
            "Data left on the host crosses the link at every access: where kernels reuse it, "
            "programs have run up to 32 times slower.",
        [HINT_READ_MOSTLY] =
            "Any write to read-mostly memory takes a fault for each page: where a kernel writes it, "
            "programs have run up to 768 times slower. It does nothing for malloc memory.",
        [HINT_CHOOSE_OWNER] =
            "The other GPUs then cross the link at every access, which is slower if they reuse "
            "the data. From driver 590, what the CPU reads of it comes a page at a time.",
        [HINT_SYNCHRONISE] = "The CPU's work then no longer overlaps the kernel.",
        [HINT_PIN] = "Pinning takes time too, and kernels reach pinned memory over the link.",
    };
    return RISKS[kind];
}

/* Such as grid.u, self->rows[i] or tiles[2]. */
static bool is_expression(const char *text)
{
    for (const char *at = text; !isdigit((unsigned char)*at) && strspn(at, IDENTIFIER);
         at += *at == '.' ? 1 : 2) {
        at += strspn(at, IDENTIFIER);
        while (*at == '[' && strspn(at + 1, IDENTIFIER) && at[1 + strspn(at + 1, IDENTIFIER)] == ']')
            at += 2 + strspn(at + 1, IDENTIFIER);
        if (*at != '.' && strncmp(at, "->", 2) != 0)
            return !*at && at - text <= LONGEST_EXPRESSION;
    }
    return false;
}

/* The plan's own names, and the keywords that someone might call an array by. */
static bool is_reserved(const char *name)
{
    char *word = string_format(" %s ", name);
    bool reserved =
        strstr(" device host_buffer largest_size offset peer size stream NULL and auto bool break case "
               "catch char class const continue default delete do double else enum explicit export "
               "extern false float for friend if inline int long mutable namespace new not operator or "
               "private protected public register return short signed sizeof static struct switch "
               "template this throw true try typedef union unsigned using virtual void volatile while xor ",
               word);
    free(word);
    return reserved;
}

char *array_expression(const struct array *array)
{
    if (array->label && is_expression(array->label) && !is_reserved(array->label) &&
        (strcmp(array->label, array->name) == 0 || strchr(array->label, '[')))
        return string_copy(array->label);
    char *name = string_format(
        "%s%.*s", isalpha((unsigned char)array->name[0]) && !is_reserved(array->name) ? "" : "array_",
        LONGEST_EXPRESSION, array->name);
    for (char *at = name; *(at += strspn(at, IDENTIFIER));)
        *at = '_';
    return name;
}
