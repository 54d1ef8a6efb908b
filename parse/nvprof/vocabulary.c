#include "parse/nvprof/vocabulary.h"

#include "parse/demangle.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct word {
    const char *text;
    unsigned meaning;
};

/* The commonest first. */
static const struct word ROWS[] = {
    {"[Unified Memory Memcpy HtoD]", EVENT_UM_HTOD},
    {"[Unified Memory Memcpy DtoH]", EVENT_UM_DTOH},
    {"[Unified Memory CPU page faults]", EVENT_CPU_FAULT},
    {"[Unified Memory GPU page faults]", EVENT_GPU_FAULT},
    {"[CUDA memcpy HtoD]", EVENT_COPY_HTOD},
    {"[CUDA memcpy DtoH]", EVENT_COPY_DTOH},
    {"[CUDA memcpy DtoD]", EVENT_COPY_DTOD},
    {"[CUDA memset]", EVENT_MEMSET},
    {"[Unified Memory Memcpy DtoD]", EVENT_UM_DTOD},
    {"[Unified Memory page thrash]", EVENT_THRASH},
    {"[Unified Memory page throttle]", EVENT_THROTTLE},
    {"[Unified Memory remote map]", EVENT_REMOTE_MAP},
    {"[Allocation]", EVENT_ALLOCATE},
    {"[Free]", EVENT_FREE},
    {"[NVTX range]", EVENT_RANGE},
    {"[CUDA memcpy HtoH]", EVENT_COPY_HTOH},
    {"[CUDA memcpy PtoP]", EVENT_COPY_DTOD},
    {"[CUDA memcpy HtoA]", EVENT_COPY_HTOD},
    {"[CUDA memcpy AtoH]", EVENT_COPY_DTOH},
    {"[CUDA memcpy AtoA]", EVENT_COPY_DTOD},
    {"[CUDA memcpy AtoD]", EVENT_COPY_DTOD},
    {"[CUDA memcpy DtoA]", EVENT_COPY_DTOD},
    {"[Range start]", ROW_RANGE_START},
    {"[Range end]", ROW_RANGE_END},
    {"[Marker]", ROW_NOT_USED},
    {"[SM/Memory Clock (MHz)]", ROW_NOT_USED},
    {"[Temperature (C)]", ROW_NOT_USED},
    {"[Power/Limit (mW)]", ROW_NOT_USED},
    {"[Fan Speed (%)]", ROW_NOT_USED},
};

static unsigned look_up(struct cell cell, const struct word *words, size_t count, unsigned otherwise)
{
    for (const struct word *word = words; word < words + count; word++)
        if (cell_is(cell, word->text))
            return word->meaning;
    return otherwise;
}

unsigned bracketed_kind(struct cell name)
{
    const char *end = memchr(name.text, ']', name.length);
    if (!end)
        return ROW_UNKNOWN;
    return look_up((struct cell){name.text, (size_t)(end + 1 - name.text)}, ROWS, COUNT_OF(ROWS),
                   ROW_UNKNOWN);
}

/* Where the digits that end at `end` begin. */
static size_t start_of_digits(struct cell cell, size_t end)
{
    while (end && cell.text[end - 1] >= '0' && cell.text[end - 1] <= '9')
        end--;
    return end;
}

struct cell kernel_name(struct cell name)
{
    if (!name.length || name.text[name.length - 1] != ']')
        return name;
    size_t digits = start_of_digits(name, name.length - 1);
    if (digits > 2 && digits < name.length - 1 && memcmp(name.text + digits - 2, " [", 2) == 0)
        name.length = digits - 2;
    return name;
}

uint32_t intern_kernel(struct run *run, struct cell name)
{
    char *symbol = string_slice(name.text, name.length);
    uint32_t id = intern_demangled(&run->names, symbol);
    free(symbol);
    return id;
}

struct cell api_name(struct cell name)
{
    const char *blank = memchr(name.text, ' ', name.length);
    if (blank && blank + 1 < name.text + name.length && (blank[1] == '(' || blank[1] == '['))
        name.length = (size_t)(blank - name.text);
    return name;
}

unsigned processor_named(struct run *run, struct cell name)
{
    enum {
        MOST_DIGITS = 6
    };
    if (cell_blank(name))
        return DEVICE_NONE;
    if (cell_is(name, "CPU"))
        return DEVICE_CPU;
    bool closed = name.text[name.length - 1] == ')';
    size_t end = name.length - closed;
    size_t digits = start_of_digits(name, end);
    int index = -1;
    if (digits >= 2 && memcmp(name.text + digits - 2, " (", 2) == 0 && end - digits <= MOST_DIGITS) {
        name.length = digits - 2;
        index = digits < end ? 0 : -1;
        for (size_t at = digits; at < end; at++)
            index = 10 * index + (name.text[at] - '0');
    }
    /* What a recording writes for a GPU that it cannot name. */
    if (cell_is(name, "GPU") && index < 0)
        return DEVICE_NONE;
    return run_add_device(run, name.text, name.length, index);
}

enum memory_kind memory_named(struct cell name)
{
    static const struct word KINDS[] = {
        {"Device", MEMORY_DEVICE},          {"Pageable", MEMORY_PAGEABLE}, {"Pinned", MEMORY_PINNED},
        {"Managed", MEMORY_MANAGED},        {"Array", MEMORY_ARRAY},       {"Device Static", MEMORY_DEVICE},
        {"Managed Static", MEMORY_MANAGED},
    };
    return (enum memory_kind)look_up(name, KINDS, COUNT_OF(KINDS), MEMORY_UNKNOWN);
}

enum access access_named(struct cell name)
{
    static const struct word TYPES[] = {{"read", ACCESS_READ},
                                        {"write", ACCESS_WRITE},
                                        {"atomic", ACCESS_ATOMIC},
                                        {"prefetch", ACCESS_PREFETCH}};
    return (enum access)look_up(name, TYPES, COUNT_OF(TYPES), ACCESS_UNKNOWN);
}

unsigned cause_named(struct cell name, enum event_kind kind)
{
    static const struct word OF_MIGRATION[] = {
        {"coherence", CAUSE_FAULT},
        {"prefetch", CAUSE_PREFETCH},
        {"user", CAUSE_USER},
        {"eviction", CAUSE_EVICTION},
        {"access-counters", CAUSE_ACCESS_COUNTERS},
    };
    static const struct word OF_MAPPING[] = {
        {"coherence", MAP_COHERENCE},         {"thrashing", MAP_THRASHING}, {"policy", MAP_POLICY},
        {"out-of-memory", MAP_OUT_OF_MEMORY}, {"eviction", MAP_EVICTION},
    };
    if (kind == EVENT_REMOTE_MAP)
        return look_up(name, OF_MAPPING, COUNT_OF(OF_MAPPING), MAP_UNKNOWN);
    return look_up(name, OF_MIGRATION, COUNT_OF(OF_MIGRATION), CAUSE_UNKNOWN);
}

bool is_api_name(struct cell name)
{
    bool api = name.length > 2 && memcmp(name.text, "cu", 2) == 0 && !memchr(name.text, '(', name.length);
    size_t prefix = api && name.length > 4 && memcmp(name.text, "cuda", 4) == 0 ? 4 : 2;
    return api && isupper((unsigned char)name.text[prefix]);
}
