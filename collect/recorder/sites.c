/* The `call:` and `frame:` lines. Frames are left as offsets in modules, for `umscope record` to look up. */
#include "collect/recorder/calls.h"
#include "collect/recorder/recording.h"
#include "trace/foreign_module.h"

#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LONGEST_BUILD_ID = 64
};

struct module_query {
    uint64_t address;
    uint64_t offset;
    char path[PATH_MAX];
    char build[2 * LONGEST_BUILD_ID + 1];
};

static size_t padded(size_t size, size_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

static void read_build_id(const struct dl_phdr_info *module, const ElfW(Phdr) * notes, char *build)
{
    const unsigned char *start = (const unsigned char *)(module->dlpi_addr + notes->p_vaddr); // NOLINT
    size_t alignment = notes->p_align == 8 ? 8 : 4;
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= notes->p_memsz;) {
        const ElfW(Nhdr) *note = (const void *)(start + at);
        size_t content = at + padded(sizeof *note + note->n_namesz, alignment);
        at = content + padded(note->n_descsz, alignment);
        bool wanted = at <= notes->p_memsz && note->n_type == NT_GNU_BUILD_ID &&
                      note->n_descsz <= LONGEST_BUILD_ID && note->n_namesz == sizeof "GNU" &&
                      memcmp(note + 1, "GNU", sizeof "GNU") == 0;
        for (size_t i = 0; wanted && i < note->n_descsz; i++)
            snprintf(build + 2 * i, 3, "%02x", start[content + i]);
    }
}

static int describe_if_inside(struct dl_phdr_info *module, size_t module_size, void *data)
{
    static char program[PATH_MAX];
    struct module_query *query = data;
    bool inside = false;
    (void)module_size;
    query->offset = query->address - module->dlpi_addr;
    for (const ElfW(Phdr) *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum; part++)
        inside |= part->p_type == PT_LOAD && query->offset - part->p_vaddr < part->p_memsz;
    if (!inside)
        return 0;
    if (!*program && readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        return -1;
    snprintf(query->path, sizeof query->path, "%s", *module->dlpi_name ? module->dlpi_name : program);
    for (const ElfW(Phdr) *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum; part++)
        if (part->p_type == PT_NOTE)
            read_build_id(module, part, query->build);
    return 1;
}

/* Not dladdr: that waits for a thread in dlopen, whose constructors may be waiting for CUPTI and so for us.
 */
static bool find_module(uint64_t address, struct module_query *query)
{
    query->address = address;
    query->build[0] = '\0';
    return dl_iterate_phdr(describe_if_inside, query) == 1;
}

struct written_chain {
    uint32_t number;
    size_t depth;
    const uint64_t *addresses;
    uint64_t storage[];
};

static int compare_chains(const void *left, const void *right)
{
    const struct written_chain *a = left;
    const struct written_chain *b = right;
    if (a->depth != b->depth)
        return a->depth < b->depth ? -1 : 1;
    return memcmp(a->addresses, b->addresses, a->depth * sizeof *a->addresses);
}

/* The number of the chain, whose frames are written the first time; 0 if memory runs out. */
static uint32_t chain_number(struct recording *recording, const uint64_t *addresses, size_t depth)
{
    struct written_chain **found = tfind(&(struct written_chain){.depth = depth, .addresses = addresses},
                                         &recording->chains, compare_chains);
    if (found)
        return (*found)->number;
    struct written_chain *chain = malloc(sizeof *chain + depth * sizeof *addresses);
    if (chain)
        *chain = (struct written_chain){
            .number = recording->chain_count + 1, .depth = depth, .addresses = chain->storage};
    if (!chain || !memcpy(chain->storage, addresses, depth * sizeof *addresses) ||
        !tsearch(chain, &recording->chains, compare_chains)) {
        free(chain);
        return 0;
    }
    struct module_query module;
    for (size_t i = 0; i < depth; i++)
        if (find_module(addresses[i], &module) && !module_is_foreign(module.path))
            writer_named_key(&recording->writer, "module", module.path,
                             "frame: chain=%" PRIu32 " offset=0x%" PRIx64 " build=\"%s\"", chain->number,
                             module.offset, module.build);
    return ++recording->chain_count;
}

const char *recording_fault_site(struct recording *recording, uint64_t pc, char *text, size_t size)
{
    struct module_query module;
    if (!find_module(pc, &module))
        return NULL;
    uint32_t known_chains = recording->chain_count;
    if (!module_is_foreign(module.path) && chain_number(recording, &pc, 1) > known_chains)
        writer_key(&recording->writer, "call: kind=fault address=0x%" PRIx64 " chain=%" PRIu32, pc,
                   recording->chain_count);
    snprintf(text, size, "%.*s+0x%" PRIx64, PATH_MAX - 32, module.path, module.offset);
    return text;
}

void recording_add_calls(struct recording *recording)
{
    for (struct noted_call *call = calls_take(), *next; call; call = next) {
        uint64_t addresses[CODE_CHAIN_DEPTH];
        /* A return address may belong to the next line, so each is moved back into its call. */
        for (size_t i = 0; i < call->depth; i++)
            addresses[i] = (uintptr_t)call->returns[i] - 1;
        uint32_t chain = call->depth ? chain_number(recording, addresses, call->depth) : 0;
        const char *name =
            call->name && call->depth ? recording_kernel_name(recording, call->name) : call->name;
        char size[32] = "";
        if (call->bytes)
            snprintf(size, sizeof size, " bytes=%" PRIu64, call->bytes);
        writer_named_key(&recording->writer, "name", name ? name : "",
                         "call: kind=%s start=%" PRIu64 " end=%" PRIu64 " address=0x%" PRIx64
                         "%s location=%d advice=%d thread=%" PRIu32 " chain=%" PRIu32,
                         call->kind, call->start, call->end, call->address, size, call->location,
                         call->advice, call->thread, chain);
        next = call->next;
        free(call);
    }
}
