#include "os/files.h"
#include "parse/bytes/source.h"
#include "tests/support/testing.h"
#include "trace/text.h"

#include <stdlib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

enum {
    PLAIN_BYTES = 3 * SOURCE_HEAD
};

static char plain[PLAIN_BYTES];

static void add_gzip(struct text *archive, const char *bytes, size_t length)
{
    unsigned char packed[2 * PLAIN_BYTES];
    z_stream stream = {.next_in = (const Bytef *)bytes,
                       .avail_in = (uInt)length,
                       .next_out = packed,
                       .avail_out = sizeof packed};
    assert_int_equal(deflateInit2(&stream, 6, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY), Z_OK);
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    text_add_bytes(archive, (const char *)packed, stream.total_out);
    deflateEnd(&stream);
}

static void add_zstd(struct text *archive, const char *bytes, size_t length)
{
    char packed[2 * PLAIN_BYTES];
    ZSTD_CCtx *context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    text_add_bytes(archive, packed, ZSTD_compress2(context, packed, sizeof packed, bytes, length));
    ZSTD_freeCCtx(context);
}

enum outcome {
    WHOLE,
    SHORT,
    CUT,
    REFUSED
};

static enum outcome read_all(const char *archive, size_t length)
{
    char buffer[2 * PLAIN_BYTES];
    struct error error = {0};
    struct source *source = source_open_memory(archive, length, &error);
    ssize_t first = source ? source_read(source, buffer, 1001, &error) : -1;
    ssize_t rest =
        first < 0 ? -1 : source_read(source, buffer + first, sizeof buffer - (size_t)first, &error);
    enum outcome outcome = REFUSED;
    if (rest >= 0 && source->cut)
        outcome = CUT;
    else if (rest >= 0)
        outcome = first + rest == PLAIN_BYTES && memcmp(buffer, plain, PLAIN_BYTES) == 0 ? WHOLE : SHORT;
    assert_int_equal(outcome == REFUSED, error.message[0] != '\0');
    source_close(source);
    return outcome;
}

static void check_codec(void (*add)(struct text *, const char *, size_t))
{
    enum {
        SIGNATURE = 4
    };
    struct text archive = {0};
    add(&archive, plain, 100);
    size_t boundary = archive.length;
    add(&archive, plain + 100, PLAIN_BYTES - 100);
    assert_int_equal(read_all(archive.data, archive.length), WHOLE);
    for (size_t length = SIGNATURE; length < archive.length;
         length += length < boundary + 20 || length + 20 > archive.length ? 1 : 13)
        assert_int_equal(read_all(archive.data, length), length == boundary ? SHORT : CUT);
    /* A changed byte is caught, unless it is in a field that means nothing. */
    for (size_t at = SIGNATURE; at < archive.length; at += 7) {
        archive.data[at] ^= 0x10;
        assert_int_not_equal(read_all(archive.data, archive.length), SHORT);
        archive.data[at] ^= 0x10;
    }
    text_add(&archive, "trailing text");
    assert_int_equal(read_all(archive.data, archive.length), REFUSED);
    text_free(&archive);
}

TEST(gzip_members_cuts_and_damage)
{
    check_codec(add_gzip);
}

TEST(zstd_frames_cuts_and_damage)
{
    check_codec(add_zstd);
}

TEST(a_path_holds_the_plain_bytes_until_the_source_closes)
{
    struct text archive = {0};
    add_gzip(&archive, plain, PLAIN_BYTES);
    struct error error = {0};
    struct source *source = source_open_memory(archive.data, archive.length, &error);
    char *path = string_copy(source_path(source, &error));
    char *copy;
    size_t length;
    assert_int_equal(file_read(path, &copy, &length), 0);
    assert_int_equal(length, PLAIN_BYTES);
    assert_memory_equal(copy, plain, length);
    source_close(source);
    assert_false(path_exists(path));

    source = source_open_memory(archive.data, archive.length - 1, &error);
    assert_null(source_path(source, &error));
    assert_non_null(strstr(error.message, "cut short"));
    source_close(source);
    free(copy);
    free(path);
    text_free(&archive);
}

int main(void)
{
    uint64_t seed = 1;
    for (size_t at = 0; at < PLAIN_BYTES; at++)
        plain[at] = (char)random_between(&seed, 'a', 'd');
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gzip_members_cuts_and_damage),
        cmocka_unit_test(zstd_frames_cuts_and_damage),
        cmocka_unit_test(a_path_holds_the_plain_bytes_until_the_source_closes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
