#include "parse/nvprof/nvprof.h"

struct run *nvprof_run(struct reader *reader, const char *format, unsigned part, unsigned conflicts)
{
    struct log_process *process = reader->process;
    unsigned both = process->parts | part;
    bool mixed = (both & PARTS_TRACE) && (both & PARTS_SUMMARY);
    bool repeated = (process->parts & part & PARTS_SUMMARY) && !(process->signs & SIGN_PER_GPU);
    if (mixed || repeated) {
        process->announced = false;
        process->signs &= ~(unsigned)SIGN_UNIFIED_ANNOUNCED;
        conflicts = process->parts;
    }
    return reader_run(reader, &NVPROF, format, part, conflicts);
}
