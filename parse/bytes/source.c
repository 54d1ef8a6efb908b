#include "parse/bytes/source.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BLOCK_BYTES = 128 * 1024
};

static ssize_t read_stored(struct source *source, void *buffer, size_t size, struct error *error)
{
    size_t filled = 0;
    if (source->descriptor < 0) {
        size_t left = (size_t)(source->size - source->position);
        filled = size < left ? size : left;
        if (filled)
            memcpy(buffer, source->memory + source->position, filled);
    }
    while (source->descriptor >= 0 && filled < size) {
        ssize_t got = read(source->descriptor, (char *)buffer + filled, size - filled);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR) {
            error_record(error, 0, "cannot read it: %s", strerror(errno));
            return -1;
        }
        filled += got > 0 ? (size_t)got : 0;
    }
    source->position += (int64_t)filled;
    return (ssize_t)filled;
}

static ssize_t read_compressed(struct source *source, void *buffer, size_t size, struct error *error)
{
    struct codec_buffers *buffers = &source->buffers;
    buffers->out = buffer;
    buffers->out_end = buffers->out + size;
    while (buffers->out < buffers->out_end) {
        if (buffers->in == buffers->in_end) {
            ssize_t got = read_stored(source, source->block, BLOCK_BYTES, error);
            if (got < 0)
                return -1;
            buffers->in = source->block;
            buffers->in_end = source->block + got;
        }
        bool drained = buffers->in == buffers->in_end;
        const unsigned char *before = buffers->out;
        const char *damage = source->codec->step(source->codec_state, buffers);
        if (damage) {
            error_record(error, 0,
                         "cannot decompress its %s data (%s); test it with `%s -t` and copy it again",
                         source->codec->name, damage, source->codec->name);
            return -1;
        }
        if (drained && buffers->out == before) {
            source->cut = !buffers->complete;
            break;
        }
    }
    return buffers->out - (unsigned char *)buffer;
}

static ssize_t read_past_head(struct source *source, void *buffer, size_t size, struct error *error)
{
    return source->codec ? read_compressed(source, buffer, size, error)
                         : read_stored(source, buffer, size, error);
}

static bool read_head(struct source *source, struct error *error)
{
    ssize_t got = read_past_head(source, source->head, SOURCE_HEAD, error);
    if (got < 0)
        return false;
    source->head_length = (size_t)got;
    source->head[got] = '\0';
    return true;
}

static bool begin_decompressing(struct source *source, struct error *error)
{
    source->codec = codec_for(source->head, source->head_length);
    if (!source->codec)
        return true;
    source->codec_state = source->codec->open();
    if (!source->codec_state)
        return error_set(error, "out of memory while starting to decompress it");
    source->block = memory_resize(NULL, BLOCK_BYTES, 1);
    memcpy(source->block, source->head, source->head_length);
    source->buffers =
        (struct codec_buffers){.in = source->block, .in_end = source->block + source->head_length};
    return read_head(source, error);
}

static struct source *start(const char *name, int descriptor, const char *memory, int64_t size,
                            struct error *error)
{
    struct source *source = memory_zeroed(1, sizeof *source);
    source->name = string_copy(name);
    source->descriptor = descriptor;
    source->memory = memory;
    source->size = size;
    if (read_head(source, error) && begin_decompressing(source, error))
        return source;
    source_close(source);
    return NULL;
}

static bool is_standard_input(const char *path)
{
    return strcmp(path, "-") == 0;
}

struct source *source_open(const char *path, struct error *error)
{
    int descriptor =
        is_standard_input(path) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        error_record(error, 0, "cannot open it: %s", strerror(errno));
        return NULL;
    }
    struct stat status;
    bool regular = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    return start(path, descriptor, NULL, regular ? status.st_size : 0, error);
}

struct source *source_open_memory(const void *data, size_t length, struct error *error)
{
    return start(NULL, -1, data, (int64_t)length, error);
}

void source_close(struct source *source)
{
    if (!source)
        return;
    if (source->descriptor >= 0)
        close(source->descriptor);
    if (source->codec_state)
        source->codec->close(source->codec_state);
    staging_end(&source->scratch);
    free(source->block);
    free(source->copy);
    free(source->name);
    free(source);
}

ssize_t source_read(struct source *source, void *buffer, size_t size, struct error *error)
{
    size_t left = source->head_length - source->head_used;
    size_t early = left < size ? left : size;
    memcpy(buffer, source->head + source->head_used, early);
    source->head_used += early;
    if (early == size || source->head_length < SOURCE_HEAD)
        return (ssize_t)early;
    ssize_t got = read_past_head(source, (char *)buffer + early, size - early, error);
    return got < 0 ? -1 : got + (ssize_t)early;
}

static bool cannot_copy(int cause, struct error *error)
{
    return error_set(error, "cannot copy it to scratch space: %s; set TMPDIR to a folder with room",
                     strerror(cause));
}

static bool copy_to(struct source *source, FILE *file, struct error *error)
{
    char *block = memory_resize(NULL, BLOCK_BYTES, 1);
    ssize_t got;
    do
        got = source_read(source, block, BLOCK_BYTES, error);
    while (got > 0 && fwrite(block, 1, (size_t)got, file) == (size_t)got);
    int cause = errno;
    free(block);
    if (got > 0)
        return cannot_copy(cause, error);
    if (source->cut)
        return error_set(error, "its %s data is cut short; copy it again", source->codec->name);
    return got == 0;
}

static bool spool(struct source *source, struct error *error)
{
    int cause = staging_scratch(&source->scratch);
    if (cause)
        return cannot_copy(cause, error);
    source->copy = string_format("%s/profile", source->scratch.folder);
    FILE *file = fopen(source->copy, "wbe");
    if (!file)
        return cannot_copy(errno, error);
    bool copied = copy_to(source, file, error);
    return fclose(file) == 0 ? copied : cannot_copy(errno, error);
}

const char *source_path(struct source *source, struct error *error)
{
    if (source->name && !is_standard_input(source->name) && source->size && !source->codec)
        return source->name;
    return source->copy || spool(source, error) ? source->copy : NULL;
}
