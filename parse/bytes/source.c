#include "parse/bytes/source.h"

#include "os/staging.h"
#include "parse/bytes/codec.h"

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

/* The bytes as they are kept: behind a descriptor, or else in memory. */
struct stored_bytes {
    int descriptor;
    const char *memory;
    int64_t size, position;
};

/* The start of a stream, read early to tell what it is and handed out again. */
struct source_start {
    char bytes[SOURCE_HEAD + 1];
    size_t length, used;
};

struct source {
    char *name;
    struct stored_bytes stored;
    struct source_start head;

    const struct codec *codec;
    void *codec_state;
    struct codec_buffers buffers;
    unsigned char *block;
    bool cut;

    struct staging scratch;
    char *copy;
};

static ssize_t read_stored(struct stored_bytes *stored, void *buffer, size_t size, struct error *error)
{
    size_t filled = 0;
    if (stored->descriptor < 0) {
        size_t left = (size_t)(stored->size - stored->position);
        filled = size < left ? size : left;
        if (filled)
            memcpy(buffer, stored->memory + stored->position, filled);
    }
    while (stored->descriptor >= 0 && filled < size) {
        ssize_t got = read(stored->descriptor, (char *)buffer + filled, size - filled);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR) {
            error_record(error, 0, "cannot read it: %s", strerror(errno));
            return -1;
        }
        filled += got > 0 ? (size_t)got : 0;
    }
    stored->position += (int64_t)filled;
    return (ssize_t)filled;
}

static ssize_t read_compressed(struct source *source, void *buffer, size_t size, struct error *error)
{
    struct codec_buffers *buffers = &source->buffers;
    buffers->out = buffer;
    buffers->out_end = buffers->out + size;
    while (buffers->out < buffers->out_end) {
        if (buffers->in == buffers->in_end) {
            ssize_t got = read_stored(&source->stored, source->block, BLOCK_BYTES, error);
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
                         : read_stored(&source->stored, buffer, size, error);
}

static bool read_head(struct source *source, struct error *error)
{
    ssize_t got = read_past_head(source, source->head.bytes, SOURCE_HEAD, error);
    if (got < 0)
        return false;
    source->head.length = (size_t)got;
    source->head.bytes[got] = '\0';
    return true;
}

static bool begin_decompressing(struct source *source, struct error *error)
{
    source->codec = codec_for(source->head.bytes, source->head.length);
    if (!source->codec)
        return true;
    source->codec_state = source->codec->open();
    if (!source->codec_state)
        return error_set(error, "out of memory while starting to decompress it");
    source->block = memory_resize(NULL, BLOCK_BYTES, 1);
    memcpy(source->block, source->head.bytes, source->head.length);
    source->buffers =
        (struct codec_buffers){.in = source->block, .in_end = source->block + source->head.length};
    return read_head(source, error);
}

static struct source *start(const char *name, struct stored_bytes stored, struct error *error)
{
    struct source *source = memory_zeroed(1, sizeof *source);
    source->name = string_copy(name);
    source->stored = stored;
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
    return start(path, (struct stored_bytes){.descriptor = descriptor, .size = regular ? status.st_size : 0},
                 error);
}

struct source *source_open_memory(const void *data, size_t length, struct error *error)
{
    return start(NULL, (struct stored_bytes){.descriptor = -1, .memory = data, .size = (int64_t)length},
                 error);
}

void source_close(struct source *source)
{
    if (!source)
        return;
    if (source->stored.descriptor >= 0)
        close(source->stored.descriptor);
    if (source->codec_state)
        source->codec->close(source->codec_state);
    staging_end(&source->scratch);
    free(source->block);
    free(source->copy);
    free(source->name);
    free(source);
}

const char *source_head(const struct source *source, size_t *length)
{
    *length = source->head.length;
    return source->head.bytes;
}

ssize_t source_read(struct source *source, void *buffer, size_t size, struct error *error)
{
    struct source_start *head = &source->head;
    size_t early = head->length - head->used < size ? head->length - head->used : size;
    memcpy(buffer, head->bytes + head->used, early);
    head->used += early;
    if (early == size || head->length < SOURCE_HEAD)
        return (ssize_t)early;
    ssize_t got = read_past_head(source, (char *)buffer + early, size - early, error);
    return got < 0 ? -1 : got + (ssize_t)early;
}

bool source_was_cut(const struct source *source)
{
    return source->cut;
}

const char *source_name(const struct source *source)
{
    return source->name;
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
    if (source->name && !is_standard_input(source->name) && source->stored.size && !source->codec)
        return source->name;
    return source->copy || spool(source, error) ? source->copy : NULL;
}

int64_t source_position(const struct source *source)
{
    return source->stored.position;
}

int64_t source_size(const struct source *source)
{
    return source->stored.size;
}
