#include "analyze/timeline/page_grid.h"

#include "analyze/driver/replay.h"

#include <stdlib.h>

#define CELL_MOVES (CELL_TO_GPU | CELL_TO_CPU | CELL_BETWEEN_GPUS)

struct row_state {
    int64_t on_gpu, on_cpu;               /* bytes */
    size_t moving_until[DIRECTION_COUNT]; /* the bin after the last in which it moves */
};

struct grid_fill {
    struct page_grid *map;
    struct row_state *states;
    size_t row_count;
    size_t bin;   /* the first that is not yet written */
    size_t until; /* the bin after the last of the migration at hand */
};

struct rows rows_of(const struct bands *bands, uint64_t page, const size_t wanted[BAND_LIMIT])
{
    struct rows rows = {.bands = *bands, .page = page};
    for (size_t i = 0; i < bands->count; i++) {
        uint64_t pages = (bands->items[i].high - bands->items[i].low) / page;
        uint64_t pages_in_row = (pages - 1) / (wanted[i] ? wanted[i] : 1) + 1;
        rows.row_bytes[i] = pages_in_row * page;
        rows.first[i + 1] = rows.first[i] + (pages - 1) / pages_in_row + 1;
    }
    return rows;
}

static uint8_t cell_of(const struct row_state *state, size_t bin)
{
    unsigned moves = 0;
    for (unsigned direction = 0; direction < DIRECTION_COUNT; direction++)
        moves |= state->moving_until[direction] > bin ? CELL_TO_GPU << direction : 0;
    if (moves || !(state->on_gpu | state->on_cpu))
        return (uint8_t)moves;
    return state->on_gpu >= state->on_cpu ? CELL_ON_GPU : CELL_ON_CPU;
}

static void write_until(struct grid_fill *fill, size_t bin)
{
    for (; fill->bin < bin; fill->bin++)
        for (size_t row = 0; row < fill->row_count; row++)
            fill->map->cells[fill->bin * fill->row_count + row] = cell_of(&fill->states[row], fill->bin);
}

static void move_in_row(struct row_state *state, const struct traffic_piece *piece, int64_t bytes,
                        size_t until)
{
    if (piece->placed)
        *(piece->from == DEVICE_CPU ? &state->on_cpu : &state->on_gpu) -= bytes;
    if (piece->event->kind == EVENT_FREE)
        return;
    *(piece->to == DEVICE_CPU ? &state->on_cpu : &state->on_gpu) += bytes;
    size_t *moving_until = &state->moving_until[direction_of(piece->event)];
    *moving_until = until > *moving_until ? until : *moving_until;
}

static void move(void *context, const struct traffic_piece *piece)
{
    struct grid_fill *fill = context;
    const struct rows *rows = &fill->map->rows;
    uint64_t end = piece->address + (uint64_t)piece->size;
    for (size_t band = band_search(rows->bands.items, rows->bands.count, piece->address);
         band < rows->bands.count && rows->bands.items[band].low < end; band++) {
        struct band whole = rows->bands.items[band];
        uint64_t row_bytes = rows->row_bytes[band];
        uint64_t to = (end < whole.high ? end : whole.high) - whole.low;
        for (uint64_t at = piece->address > whole.low ? piece->address - whole.low : 0, size; at < to;
             at += size) {
            size = row_bytes - at % row_bytes < to - at ? row_bytes - at % row_bytes : to - at;
            move_in_row(&fill->states[rows->first[band] + at / row_bytes], piece, (int64_t)size, fill->until);
        }
    }
}

/* Without sizes there is no replay, and each migration counts as its page. */
static void follow(struct grid_fill *fill, struct replay *replay, const struct event *event, struct span span)
{
    const struct binning *binning = &fill->map->binning;
    write_until(fill, bin_at(binning, span.start));
    fill->until = bin_at(binning, max64(span.start, span.end - 1)) + 1;
    if (replay)
        replay_step(replay, event);
    else if (event->kind != EVENT_FREE)
        move(fill, &(struct traffic_piece){event, event->address, max64(event->bytes, 1),
                                           .to = event->kind == EVENT_UM_DTOH ? DEVICE_CPU : DEVICE_NONE});
}

static void add_kernel(struct page_grid *map, struct occupancy *kernels, struct span span)
{
    const struct phases *phases = &map->binning.phases;
    for (size_t at = 0; at < phases->count; at++) {
        int64_t start = max64(max64(span.start, kernels->reach), phases->items[at].span.end);
        int64_t end = at + 1 < phases->count ? min64(span.end, phases->items[at + 1].span.start) : span.end;
        map->kernels_after[at] += max64(0, end - start);
    }
    occupancy_add(kernels, span);
}

struct page_grid page_grid_fill(const struct track *track, const struct binning *binning,
                                const struct rows *rows)
{
    size_t row_count = rows->first[rows->bands.count];
    size_t cell_count = row_count * bin_count(binning);
    struct page_grid map = {*binning, *rows, .cells = memory_zeroed(cell_count, sizeof *map.cells)};
    struct grid_fill fill = {&map, memory_zeroed(row_count, sizeof *fill.states), row_count, 0, 0};
    const struct traffic_visitor observer = {.piece = move, .freed = move, .context = &fill};
    struct replay *replay = replay_possible(track->run) ? replay_begin(track->run, observer) : NULL;
    struct occupancy kernels = occupancy_begin(binning);
    for (size_t i = 0; i < track->run->event_count; i++) {
        const struct event *event = &track->run->events[i];
        if (event->kind == EVENT_KERNEL)
            add_kernel(&map, &kernels, track_span(track, i));
        if (event_is(event, KINDS_MIGRATION | KIND(EVENT_FREE)))
            follow(&fill, replay, event, track_span(track, i));
        struct band touched;
        if (!event_band(event, rows->page, &touched))
            continue;
        struct span span = track_span(track, i);
        size_t phase = phase_at(&binning->phases, span.start);
        size_t band = band_search(rows->bands.items, rows->bands.count, touched.low);
        map.kinds_in[phase] |= KIND(event->kind);
        if (band == rows->bands.count || touched.low < rows->bands.items[band].low) {
            map.outside_count++;
            continue;
        }
        if (event_is(event, KINDS_MIGRATION))
            continue;
        size_t row = rows->first[band] + (touched.low - rows->bands.items[band].low) / rows->row_bytes[band];
        if (!map.marks[event->kind])
            map.marks[event->kind] = memory_zeroed(cell_count, sizeof(uint32_t));
        uint32_t *mark = &map.marks[event->kind][bin_in_phase(binning, phase, span.start) * row_count + row];
        *mark = *mark ? *mark : (uint32_t)i + 1;
    }
    if (replay)
        replay_end(replay);
    write_until(&fill, bin_count(binning));
    map.kernels = occupancy_stretches(&kernels, &map.kernel_count);
    occupancy_free(&kernels);
    free(fill.states);
    return map;
}

void page_grid_free(struct page_grid *map)
{
    free(map->cells);
    free(map->kernels);
    for (size_t i = 0; i < EVENT_KIND_COUNT; i++)
        free(map->marks[i]);
}

/* Cells of one phase and one band; each end is excluded. */
struct block {
    size_t phase, band;
    size_t bin, bin_end, row, row_end;
};

struct patching {
    const struct page_grid *map;
    size_t bins_in_cell, rows_in_cell;
    struct patch *patches;
    size_t count, capacity;
};

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Any move shows; otherwise the place that most cells have. */
static unsigned coarse_cell(const struct patching *patching, struct block block)
{
    const struct page_grid *map = patching->map;
    size_t row_count = map->rows.first[map->rows.bands.count];
    unsigned all = 0;
    int lead_of_gpu = 0;
    for (size_t bin = block.bin; bin < least(block.bin + patching->bins_in_cell, block.bin_end); bin++)
        for (size_t row = block.row; row < least(block.row + patching->rows_in_cell, block.row_end); row++) {
            unsigned cell = map->cells[bin * row_count + row];
            all |= cell;
            lead_of_gpu += (cell == CELL_ON_GPU) - (cell == CELL_ON_CPU);
        }
    if (!all || (all & CELL_MOVES))
        return all & CELL_MOVES;
    return lead_of_gpu >= 0 ? CELL_ON_GPU : CELL_ON_CPU;
}

static struct patch patch_of(const struct page_grid *map, struct block block, unsigned cell)
{
    struct span phase = map->binning.phases.items[block.phase].span;
    struct band band = map->rows.bands.items[block.band];
    uint64_t row_bytes = map->rows.row_bytes[block.band];
    size_t first_row = map->rows.first[block.band];
    bool at_top = block.row_end == map->rows.first[block.band + 1];
    int64_t end = bin_span(&map->binning, block.phase, block.bin_end - 1).end;
    return (struct patch){block.phase,
                          block.band,
                          {bin_span(&map->binning, block.phase, block.bin).start,
                           min64(end, max64(phase.end, phase.start + 1))},
                          {band.low + (block.row - first_row) * row_bytes,
                           at_top ? band.high : band.low + (block.row_end - first_row) * row_bytes},
                          cell};
}

/* `open` holds, for each bin, 1 + the index of the patch that last started there. */
static void add_patch(struct patching *patching, struct patch patch, size_t *open)
{
    struct patch *below = *open ? &patching->patches[*open - 1] : NULL;
    if (below && below->cell == patch.cell && below->span.end == patch.span.end &&
        below->addresses.high == patch.addresses.low) {
        below->addresses.high = patch.addresses.high;
        return;
    }
    APPEND(patching->patches, patching->count, patching->capacity, patch);
    *open = patching->count;
}

static void patch_block(struct patching *patching, struct block whole)
{
    size_t *open = memory_zeroed(whole.bin_end, sizeof *open);
    for (size_t row = whole.row; row < whole.row_end; row += patching->rows_in_cell) {
        struct block rest = whole;
        rest.row = row;
        rest.row_end = least(row + patching->rows_in_cell, whole.row_end);
        while (rest.bin < whole.bin_end) {
            struct block alike = rest;
            unsigned cell = coarse_cell(patching, rest);
            do
                rest.bin = least(rest.bin + patching->bins_in_cell, whole.bin_end);
            while (rest.bin < whole.bin_end && coarse_cell(patching, rest) == cell);
            alike.bin_end = rest.bin;
            if (cell)
                add_patch(patching, patch_of(patching->map, alike, cell), &open[alike.bin]);
        }
    }
    free(open);
}

struct patch *page_grid_patches(const struct page_grid *map, size_t limit, size_t *count)
{
    const size_t *bins = map->binning.first;
    const size_t *rows = map->rows.first;
    size_t blocks = map->binning.phases.count * map->rows.bands.count;
    struct patching patching = {map, .bins_in_cell = 1, .rows_in_cell = 1};
    for (;;) {
        patching.count = 0;
        for (size_t phase = 0; phase < map->binning.phases.count; phase++)
            for (size_t band = 0; band < map->rows.bands.count; band++)
                patch_block(&patching, (struct block){phase, band, bins[phase], bins[phase + 1], rows[band],
                                                      rows[band + 1]});
        if (patching.count <= limit || patching.count <= blocks)
            break;
        if (patching.rows_in_cell <= patching.bins_in_cell)
            patching.rows_in_cell++;
        else
            patching.bins_in_cell++;
    }
    *count = patching.count;
    return patching.patches;
}
