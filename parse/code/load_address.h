/*
 * Neither vendor's profile says where a program was loaded. That address is a multiple of the page size, and
 * puts every fault on an instruction that touches memory, every return address after a call, and each in the
 * function that the profile names. Lines are given only if exactly one address does all that.
 */
#ifndef UMSCOPE_PARSE_CODE_LOAD_ADDRESS_H
#define UMSCOPE_PARSE_CODE_LOAD_ADDRESS_H

#include "parse/code/module.h"

struct loaded_frame {
    struct code_place *frame;
    bool faulted; /* otherwise it made a call, and the next address is where that returns */
};

/* Makes those of the frames that lie in the module relative to it, and gives them `name` as their module. */
bool frames_relocate(struct run *run, const struct code_module *module, uint32_t name,
                     struct loaded_frame *frames, size_t count, struct error *error);

#endif
