// The runs that report/html/explorer.c embeds, with times counted from each run's first kernel.

/**
 * A position is an address less the run's base. A height counts only the bytes that the page map shows, which
 * are its bands.
 * @typedef {{start: number, end: number}} Span
 * @typedef {{low: number, high: number}} Extent
 * @typedef {Span & Extent & {heights: Extent, busy: number, count: number, amount: number | null, name: string,
 *     kind: string, cause: string}} Mark
 * @typedef {{id: string, gpu: string | null, recorded: boolean}} TrackFacts
 * @typedef {TrackFacts & {marks: Mark[], records: number, longest: number}} Track
 * @typedef {Extent & {name: string}} NamedArray
 * @typedef {{title: string, synthetic: boolean, managed: boolean, origin: number, hasKernel: boolean,
 *     faultOffset: number | null, base: string, arrays: NamedArray[], bands: Extent[]}} RunFacts
 * @typedef {RunFacts & {tracks: Track[]}} Run
 * @typedef {RunFacts & {names: string[], tracks: (TrackFacts & {marks: number[]})[]}} PackedRun
 * @typedef {{kinds: string[], causes: string[], runs: PackedRun[]}} Packed
 */

const FIELDS = 10;

/** A position between two bands falls on their border. @param {RunFacts} run @param {number} position */
const heightOf = (run, position) =>
    run.bands.reduce((sum, { low, high }) => sum + Math.min(Math.max(position, low), high) - low, 0);

/** @param {RunFacts} run @param {Extent} positions @returns {Extent} */
export const heightsOf = (run, { low, high }) => ({ low: heightOf(run, low), high: heightOf(run, high) });

/** @param {number[]} numbers @param {PackedRun} run @param {Packed} packed */
function unpackMarks(numbers, run, packed) {
    /** @type {Mark[]} */
    const marks = [];
    for (let at = 0, start = -run.origin, low = 0; at < numbers.length; at += FIELDS) {
        const [step, length, idle, count, amount, rise, size, name, kind, cause] = numbers.slice(
            at,
            at + FIELDS,
        );
        start += step;
        low += rise;
        marks.push({
            start,
            end: start + length,
            busy: length - idle,
            count,
            amount,
            low,
            high: low + size,
            heights: heightsOf(run, { low, high: low + size }),
            name: name < 0 ? "(name left out to keep the page small)" : (run.names[name - 1] ?? ""),
            kind: packed.kinds[kind] ?? "Records of several kinds",
            cause: cause ? packed.causes[cause].replace("_", " ") : "",
        });
    }
    return marks;
}

/** @param {Packed} packed @returns {Run[]} */
export function unpack(packed) {
    return packed.runs.map((run) => {
        const tracks = run.tracks.map((track) => {
            const marks = unpackMarks(track.marks, run, packed);
            const records = marks.reduce((sum, mark) => sum + mark.count, 0);
            const longest = marks.reduce((most, mark) => Math.max(most, mark.end - mark.start), 0);
            return { ...track, marks, records, longest };
        });
        return { ...run, tracks };
    });
}

/** @param {Mark} mark */
export const isMapped = ({ heights }) => heights.high > heights.low;

/** The marks that touch a span. @param {Track} track @param {Span} span */
export function marksIn(track, span) {
    /** @param {number} time */
    const firstAfter = (time) => {
        let low = 0;
        for (let high = track.marks.length; low < high;) {
            const middle = (low + high) >> 1;
            if (track.marks[middle].start > time) high = middle;
            else low = middle + 1;
        }
        return low;
    };
    const candidates = track.marks.slice(firstAfter(span.start - track.longest - 1), firstAfter(span.end));
    return candidates.filter((mark) => mark.end >= span.start);
}

/** From the first mark to the last. @param {Track[]} tracks @returns {Span} */
export function spanOf(tracks) {
    const span = { start: Infinity, end: -Infinity };
    for (const mark of tracks.flatMap((track) => track.marks)) {
        span.start = Math.min(span.start, mark.start);
        span.end = Math.max(span.end, mark.end);
    }
    return span;
}

/** @param {Run} run */
export const wholeMap = (run) => heightsOf(run, { low: 0, high: Infinity });

/** @param {Run} run @param {number} height */
export function positionAt(run, height) {
    const band =
        run.bands.find(({ high }) => height < heightOf(run, high)) ?? run.bands[run.bands.length - 1];
    return band.low + height - heightOf(run, band.low);
}

/** @param {Run} run @param {number} position */
export const arrayAt = (run, position) =>
    run.arrays.find(({ low, high }) => position >= low && position < high);

/** @param {Run} run @param {number} position */
export const addressAt = (run, position) => `0x${(BigInt(run.base) + BigInt(position)).toString(16)}`;
