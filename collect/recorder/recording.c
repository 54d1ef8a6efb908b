#include "collect/recorder/recording.h"

#include "collect/recorder/clock.h"
#include "collect/recorder/environment.h"
#include "collect/recorder/ranges.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Reads the start of a file as one string, with spaces for its NULs. Empty if it cannot be read. */
static void read_text(const char *path, char *text, size_t size)
{
    size_t length = 0;
    FILE *file = fopen(path, "re");
    if (file) {
        length = fread(text, 1, size - 1, file);
        fclose(file);
    }
    while (length && !text[length - 1])
        length--;
    text[length] = '\0';
    for (size_t i = 0; i < length; i++)
        if (!text[i])
            text[i] = ' ';
}

void recording_begin(struct recording *recording)
{
    struct recording_writer *writer = &recording->writer;
    char text[8192] = "";
    uint32_t version = CUPTI_API_VERSION;

    writer_key(writer, "format 1");
    cuptiGetVersion(&version);
    writer_key(writer, "tool: umscope recorder, CUPTI %" PRIu32 " (CUDA %d.%d)", version, CUDA_VERSION / 1000,
               CUDA_VERSION % 1000 / 10);
    writer_key(writer, "cuda: %d.%d", CUDA_VERSION / 1000, CUDA_VERSION % 1000 / 10);
    if (environment_driver(text))
        writer_key(writer, "driver: %s", text);
    if (gethostname(text, sizeof text - 1) == 0)
        writer_key(writer, "host: %s", text);
    if (environment_rank() >= 0)
        writer_key(writer, "rank: %ld", environment_rank());
    writer_key(writer, "page size: %ld", sysconf(_SC_PAGESIZE));
    writer_key(writer, "origin: %" PRIu64, clock_origin());
    recording->origin = clock_follow_cupti();
    read_text("/proc/self/cmdline", text, sizeof text);
    writer_begin_table(writer, text);
}

static void add_ranges(struct recording *recording)
{
    for (struct nvtx_range *range = ranges_take(&recording->dropped), *next; range; range = next) {
        struct recorded_row row = {{
            [FIELD_NAME] = field_text("[NVTX range]"),
            [FIELD_THREAD] = field_number(range->thread),
            [FIELD_LABEL] = field_text(range->label),
        }};
        recording_add_span(recording, &row, recording->origin + range->start, recording->origin + range->end);
        next = range->next;
        free(range);
    }
}

void recording_flush(struct recording *recording)
{
    add_ranges(recording);
    recording_add_calls(recording);
    if (recording->dropped)
        writer_key(&recording->writer, "dropped: %" PRIu64, recording->dropped);
    recording->dropped = 0;
    writer_flush(&recording->writer);
}

void recording_end(struct recording *recording, bool complete)
{
    struct recording_writer *writer = &recording->writer;
    recording_flush(recording);
    if (ranges_still_open())
        writer_key(writer, "warning: NVTX ranges left out because they never ended: %" PRIu64,
                   ranges_still_open());
    if (complete)
        writer_key(writer, "end: %" PRIu64 " rows", writer->rows);
    writer_close(writer);
}

void recording_add_instant(struct recording *recording, struct recorded_row *row, uint64_t time)
{
    if (time == CUPTI_TIMESTAMP_UNKNOWN || time < recording->origin) {
        recording->dropped++;
        return;
    }
    row->cells[FIELD_START] = field_number(time - recording->origin);
    writer_row(&recording->writer, row);
}

void recording_add_span(struct recording *recording, struct recorded_row *row, uint64_t start, uint64_t end)
{
    if (end < start) {
        recording->dropped++;
        return;
    }
    row->cells[FIELD_DURATION] = field_number(end - start);
    recording_add_instant(recording, row, start);
}

const char *recording_device(struct recording *recording, uint32_t index)
{
    if (index >= RECORDING_DEVICES)
        return "GPU";
    char *label = recording->device_labels[index];
    if (!*label)
        snprintf(label, DEVICE_LABEL_SIZE, "GPU (%" PRIu32 ")", index);
    return label;
}
