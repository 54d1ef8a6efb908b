#include "parse/foreign.h"

#include "trace/memory.h"
#include "trace/text.h"

#include <string.h>

#define BRING_A_TIMELINE "profile with `nsys profile` or `umscope record`"
#define EXPORT_AS_SQLITE "export it again with `nsys export --type sqlite`, or give the .nsys-rep"
#define NSIGHT_COMPUTE                                                                                       \
    "it is output of Nsight Compute, which records no migrations or timeline; " BRING_A_TIMELINE
#define PYTORCH                                                                                              \
    "it is output of the PyTorch profiler, which records no Unified Memory migrations; " BRING_A_TIMELINE
#define NSYS_EXPORT(form) "it is " form " from `nsys export`, which umscope does not read; " EXPORT_AS_SQLITE
#define COLUMNAR(form)                                                                                       \
    "it is " form ", which umscope does not read; if `nsys export` wrote it, " EXPORT_AS_SQLITE

#define MAGIC(bytes) bytes, sizeof(bytes) - 1
static const struct {
    const char *magic;
    size_t length;
    const char *refusal;
} SIGNATURES[] = {
    {MAGIC("NVR\0"),
     "it is an Nsight Compute report, which has no migrations or timeline; " BRING_A_TIMELINE},
    {MAGIC("\0\4\0\0\4\0\0\0"), "it is in nvprof's binary format from before SQLite, which is undocumented; "
                                "print it with the nvprof that "
                                "wrote it: `nvprof -i FILE --csv --print-gpu-trace --log-file OUT.csv`"},
    {MAGIC("\211HDF\r\n"), COLUMNAR("an HDF5 file")},
    {MAGIC("ARROW1\0"), COLUMNAR("an Arrow file")},
    {MAGIC("\xff\xff\xff\xff"), COLUMNAR("an Arrow stream")},
    {MAGIC("PAR1\x15"), COLUMNAR("a Parquet file")},
    {MAGIC("PK\3\4"), "it is a zip archive or a spreadsheet; unpack it, or save the sheet as CSV"},
    {MAGIC("\xd0\xcf\x11\xe0"), "it is a spreadsheet or another Office file; save it as CSV"},
    {MAGIC("\3757zXZ"), "it is compressed with xz; use `xz -dc FILE | umscope COMMAND -`"},
    {MAGIC("BZh"), "it is compressed with bzip2; use `bzip2 -dc FILE | umscope COMMAND -`"},
    {MAGIC("\x1f\x8b"), "it is compressed twice; decompress it once"},
    {MAGIC("\x28\xb5\x2f\xfd"), "it is compressed twice; decompress it once"},
    {MAGIC("\177ELF"), "it is a program; profile it with `umscope record -o FILE -- PROGRAM`"},
};

const char *foreign_signature(const char *head, size_t length)
{
    enum {
        SIGNATURE_ROOM = 64,
        TAR_MAGIC_AT = 257
    };
    static const char STREAM[] = "NVIDIA Nsight Systems Stream";
    for (size_t i = 0; i < COUNT_OF(SIGNATURES); i++)
        if (length >= SIGNATURES[i].length && memcmp(head, SIGNATURES[i].magic, SIGNATURES[i].length) == 0)
            return SIGNATURES[i].refusal;
    if (memmem(head, length < SIGNATURE_ROOM ? length : SIGNATURE_ROOM, STREAM, strlen(STREAM)))
        return "it is an unfinished Nsight Systems recording (.qdstrm); run `QdstrmImporter -i FILE` from "
               "the same "
               "version of Nsight Systems, and give umscope the .nsys-rep that it writes";
    if (string_starts(head, "<?xml") && strstr(head, "<session"))
        return "it is a Visual Profiler session, which umscope does not read; profile with `nvprof -o FILE "
               "PROGRAM`, "
               "or give the nvprof database that the session was made from";
    if (length > TAR_MAGIC_AT && !head[TAR_MAGIC_AT - 1] && string_starts(head + TAR_MAGIC_AT, "ustar"))
        return "it is a tar archive; unpack it and give the folder";
    return NULL;
}

static const struct {
    const char *words, *further_words;
    const char *refusal;
} TEXTS[] = {
    {"==PROF==", "", NSIGHT_COMPUTE},
    {"Metric Unit", "Metric Value", NSIGHT_COMPUTE},
    {"Section: GPU Speed Of Light", "", NSIGHT_COMPUTE},
    {"Self CPU", "", PYTORCH},
    {"\"deviceProperties\"", "", PYTORCH},
    {"\"traceEvents\"", "",
     "it is a Chrome trace, as the PyTorch profiler writes, and has no Unified Memory "
     "migrations; " BRING_A_TIMELINE},
    {"DurationNs", "Name", ROCM_REFUSAL},
    {"KernelName", "gpu-id", ROCM_REFUSAL},
    {"Agent_Id", "Start_Timestamp", ROCM_REFUSAL},
    {"rocprof", "", ROCM_REFUSAL},
    {"ROCProfiler", "", ROCM_REFUSAL},
    {"\"globalTid\"", "", NSYS_EXPORT("JSON")},
    {"\"globalPid\"", "", NSYS_EXPORT("JSON")},
    {"{\"type\":\"String\",\"id\"", "", NSYS_EXPORT("JSON")},
    {"{\"data\":[\"[Unknown]\"", "", NSYS_EXPORT("JSON")},
    {"lobalTid: ", "", NSYS_EXPORT("text")},
    {"lobalPid: ", "", NSYS_EXPORT("text")},
    {" (ns)\":", "",
     "it is JSON from `nsys stats`, which umscope does not read; run that with `-f csv`, or give the SQLite "
     "export"},
};

const char *foreign_text(const char *text)
{
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++)
        if (strstr(text, TEXTS[i].words) && strstr(text, TEXTS[i].further_words))
            return TEXTS[i].refusal;
    return NULL;
}
