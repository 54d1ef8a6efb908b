#include "parse/database/pages.h"

#include "trace/units.h"

#include <endian.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    INTERIOR_PAGE = 5,
    LEAF_PAGE = 13,
    INTERIOR_HEADER = 12,
    LEAF_HEADER = 8,
    CELL_COUNT_AT = 3,
    RIGHT_CHILD_AT = 8,
    RESERVED_BYTES_AT = 20, /* in the file's header */
    OVERFLOW_MARGIN = 35,   /* a record this close to a page's size continues on other pages */
    DEEPEST = 8,
    SLACK = 32, /* zeros after a page, so that a number can be read before its bounds are checked */
};

void table_pages_open(struct table_pages *pages, struct database *database, const char *table, size_t width)
{
    enum {
        TYPE = 2,
        HIDDEN = 6,
        KEY = 5
    };
    *pages = (struct table_pages){.file = -1, .width = width};
    sqlite3_stmt *query = database_prepare(database, "PRAGMA table_xinfo([%s])", table);
    bool plain = true;
    for (; plain && database_next(database, query); pages->column_count++) {
        const char *type = cell_text(query, TYPE);
        plain = pages->column_count < PAGES_COLUMN_LIMIT && !cell_integer(query, HIDDEN);
        /* A key may be stored as the rowid, and a real as an integer. */
        if (plain)
            pages->columns[pages->column_count].stored_as_read =
                !cell_integer(query, KEY) && (!*type || strcasestr(type, "INT"));
    }
    sqlite3_finalize(query);
    int64_t page_size = database_one_integer(database, database_prepare(database, "PRAGMA page_size"));
    int64_t root = database_one_integer(
        database,
        database_prepare(
            database,
            "SELECT rootpage FROM sqlite_master WHERE name = '%s' COLLATE NOCASE AND type = 'table'", table));
    if (!plain || database->failed || root < 2 || root > UINT32_MAX)
        return;
    pages->file = open(database->path, O_RDONLY | O_CLOEXEC);
    uint8_t reserved = 0;
    if (pread(pages->file, &reserved, 1, RESERVED_BYTES_AT) != 1 || reserved)
        table_pages_close(pages);
    pages->page_size = (size_t)page_size;
    pages->root = (uint32_t)root;
}

void table_pages_want(struct table_pages *pages, int64_t column, size_t place, bool nullable)
{
    if ((uint64_t)column >= PAGES_COLUMN_LIMIT || !pages->columns[column].stored_as_read) {
        table_pages_close(pages);
        return;
    }
    pages->columns[column].wanted = true;
    pages->columns[column].nullable = nullable;
    pages->columns[column].place = (uint8_t)place;
}

void table_pages_close(struct table_pages *pages)
{
    if (pages->file >= 0)
        close(pages->file);
    pages->file = -1;
}

/* The first `size` bytes, from 1 to 8, as a signed big-endian number. */
static inline int64_t signed_at(const uint8_t *bytes, size_t size)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return (int64_t)be64toh(word) >> (64 - 8 * size);
}

static inline size_t offset_at(const uint8_t *bytes)
{
    return (uint16_t)signed_at(bytes, 2);
}

static inline uint64_t read_varint(const uint8_t **at)
{
    uint64_t value = 0;
    for (int i = 0; i < 8; i++) {
        uint8_t byte = *(*at)++;
        value = value << 7 | (byte & 0x7F);
        if (byte < 0x80)
            return value;
    }
    return value << 8 | *(*at)++;
}

/* Only records whose header has one byte for its size and one for each column. */
static bool decode_record(const struct table_pages *pages, const uint8_t *record, size_t size, int64_t *row)
{
    enum {
        NULL_TYPE,
        LAST_INTEGER = 6,
        ZERO = 8,
        ONE,
        FIRST_STRING = 12,
        LONGER_TYPE = 0x80
    };
    static const uint8_t SIZES[FIRST_STRING] = {0, 1, 2, 3, 4, 6, 8, 8};
    size_t count = pages->column_count;
    size_t at = count + 1;
    if (size < at || record[0] != at)
        return false;
    for (size_t i = 0; i < count; i++) {
        unsigned type = record[i + 1];
        size_t length = type < FIRST_STRING ? SIZES[type] : (type - FIRST_STRING) / 2;
        if (type >= LONGER_TYPE || at + length > size)
            return false;
        if (pages->columns[i].wanted) {
            int64_t *cell = &row[pages->columns[i].place];
            if (type != NULL_TYPE && type <= LAST_INTEGER)
                *cell = signed_at(record + at, length);
            else
                *cell = type == ZERO || type == ONE ? (int64_t)type - ZERO : UNKNOWN;
            if (!known(*cell) && (type != NULL_TYPE || !pages->columns[i].nullable))
                return false;
        }
        at += length;
    }
    return at == size;
}

struct tree_walk {
    const struct table_pages *pages;
    struct row_block *block;
    int64_t previous;  /* rowid */
    size_t pages_left; /* a damaged tree can lead to one page again and again */
};

/* The cell that the page's pointer number `index` leads to, or NULL. */
static const uint8_t *cell_at(const struct tree_walk *walk, const uint8_t *page, size_t header, size_t index)
{
    size_t pointers_end = header + 2 * offset_at(page + CELL_COUNT_AT);
    if (pointers_end > walk->pages->page_size)
        return NULL;
    size_t offset = offset_at(page + header + 2 * index);
    return offset >= pointers_end && offset < walk->pages->page_size ? page + offset : NULL;
}

static bool read_leaf(struct tree_walk *walk, const uint8_t *page)
{
    const struct table_pages *pages = walk->pages;
    struct row_block *block = walk->block;
    for (size_t i = 0, count = offset_at(page + CELL_COUNT_AT); i < count; i++) {
        const uint8_t *at = cell_at(walk, page, LEAF_HEADER, i);
        if (!at)
            return false;
        uint64_t size = read_varint(&at);
        int64_t rowid = (int64_t)read_varint(&at);
        if (rowid <= walk->previous || size > pages->page_size - OVERFLOW_MARGIN ||
            (size_t)(at - page) + size > pages->page_size)
            return false;
        walk->previous = rowid;
        if (rowid < block->first || rowid > block->last)
            continue;
        if (block->count == block->capacity ||
            !decode_record(pages, at, size, block->cells + block->count++ * pages->width))
            return false;
    }
    return true;
}

/* Each level of the tree has its own room in `page`. */
// NOLINTNEXTLINE(misc-no-recursion): DEEPEST bounds it
static bool read_tree(struct tree_walk *walk, uint32_t number, uint8_t *page, int depth)
{
    size_t size = walk->pages->page_size;
    if (depth == DEEPEST || number < 2 || !walk->pages_left-- ||
        pread(walk->pages->file, page, size, (off_t)(number - 1) * (off_t)size) != (ssize_t)size)
        return false;
    memset(page + size, 0, SLACK);
    if (page[0] != INTERIOR_PAGE)
        return page[0] == LEAF_PAGE && read_leaf(walk, page);
    for (size_t i = 0, count = offset_at(page + CELL_COUNT_AT); i < count; i++) {
        const uint8_t *cell = cell_at(walk, page, INTERIOR_HEADER, i);
        if (!cell)
            return false;
        const uint8_t *key = cell + 4;
        int64_t greatest = (int64_t)read_varint(&key);
        if (greatest >= walk->block->first &&
            !read_tree(walk, (uint32_t)signed_at(cell, 4), page + size + SLACK, depth + 1))
            return false;
        if (greatest >= walk->block->last)
            return true;
    }
    return read_tree(walk, (uint32_t)signed_at(page + RIGHT_CHILD_AT, 4), page + size + SLACK, depth + 1);
}

bool table_pages_read(const struct table_pages *pages, struct row_block *block)
{
    if (pages->file < 0)
        return false;
    struct tree_walk walk = {pages, block, INT64_MIN, 2 * block->capacity};
    uint8_t *room = memory_resize(NULL, DEEPEST, pages->page_size + SLACK);
    block->count = 0;
    bool read = read_tree(&walk, pages->root, room, 0);
    free(room);
    return read;
}
