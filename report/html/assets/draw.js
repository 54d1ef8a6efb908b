// Lays the explorer out in rows and paints them.
import { formatBytes, formatTime } from "./format.js";
import { addressAt, heightsOf, isMapped, marksIn, positionAt } from "./model.js";

/**
 * @typedef {import("./model.js").Run} Run
 * @typedef {import("./model.js").Track} Track
 * @typedef {import("./model.js").Mark} Mark
 * @typedef {import("./model.js").Span} Span
 * @typedef {import("./model.js").Extent} Extent
 * @typedef {{kind: "title" | "lane" | "map", run: Run, tracks: Track[], top: number, height: number,
 *     startsGroup: boolean}} Row
 * @typedef {{row: Row, track: Track, mark: Mark}} Selection
 * @typedef {{rows: Row[], time: Span, heights: Map<Run, Extent>, left: number, width: number, height: number,
 *     selected: Selection | null}} View
 */

/** The label, colour and tint of each track, as in the figures. @type {Record<string, string[]>} */
const LOOKS = {
    toGpu: ["To GPU", "#0072B2", "#0072B244"],
    gpuFault: ["GPU faults", "#CC79A7", "#CC79A755"],
    kernel: ["Kernel", "--kernel", "--kernel-tint"],
    onGpus: ["Within GPUs", "#8A8F98", "#8A8F9855"],
    toCpu: ["To CPU", "#E69F00", "#E69F0055"],
    cpuFault: ["CPU faults", "--ink", "--ink"],
    thrash: ["Thrashing", "#D55E00", "#D55E00"],
    throttle: ["Throttling", "#8C510A", "#8C510A55"],
    remoteMap: ["Remote maps", "#009E73", "#009E73"],
};
const HEIGHTS = { title: 28, lane: 22, map: 220, axis: 24 };

/** @param {Track} track */
export const laneLabel = ({ id, gpu }) => (gpu ? `${gpu} · ${LOOKS[id][0]}` : LOOKS[id][0]);

/** The moves that tell where pages are; merged marks cannot. @param {Row} row */
function movesOf(row) {
    const moves = row.tracks.filter(({ id }) => id === "toGpu" || id === "toCpu");
    return moves.some((track) => track.records > track.marks.length) ? [] : moves;
}

/** The page maps' colours, by what they mean. @param {Row[]} rows */
export function colourKey(rows) {
    const maps = rows.filter(({ kind }) => kind === "map");
    const marked = maps.flatMap((row) => row.tracks).map(({ id }) => [LOOKS[id][0], LOOKS[id][1]]);
    const shaded = maps
        .flatMap(movesOf)
        .map(({ id }) => [id === "toGpu" ? "Last moved to a GPU" : "Last moved to the CPU", LOOKS[id][2]]);
    return new Map([...marked, ...shaded].map(([meaning, colour]) => [meaning, colour]));
}

/** @param {Run[]} runs */
export function layOut(runs) {
    /** @type {Row[]} */
    const rows = [];
    let top = HEIGHTS.axis;
    /** @param {Row["kind"]} kind @param {Run} run @param {Track[]} tracks */
    const add = (kind, run, tracks) => {
        const startsGroup = (tracks[0]?.gpu ?? null) !== (rows.at(-1)?.tracks[0]?.gpu ?? null);
        rows.push({ kind, run, tracks, top, height: HEIGHTS[kind], startsGroup });
        top += HEIGHTS[kind];
    };
    for (const run of runs) {
        add("title", run, []);
        for (const track of run.tracks) {
            const missed =
                !track.recorded && (track.id === "kernel" || (run.managed && track.id.endsWith("Fault")));
            if (track.marks.length || missed) add("lane", run, [track]);
        }
        const placed = run.tracks.filter(({ marks }) => marks.some(isMapped));
        if (placed.length) {
            top += 6;
            add("map", run, placed);
        }
    }
    const several = runs.some((run) => run.tracks.some(({ gpu }) => gpu));
    return { rows, height: top + HEIGHTS.axis, left: several ? 150 : 100 };
}

/** @param {View} view @param {number} time */
export const xOf = (view, time) =>
    view.left + ((time - view.time.start) / (view.time.end - view.time.start)) * (view.width - view.left);

/** @param {View} view @param {Run} run */
export const shownHeights = (view, run) => /** @type {Extent} */ (view.heights.get(run));

/** @param {View} view @param {Row} row a page map @param {number} height */
function yOf(view, row, height) {
    const { low, high } = shownHeights(view, row.run);
    return row.top + (row.height * (high - height)) / (high - low);
}

/** A mark's place on the canvas, never too small to see. @param {View} view @param {Row} row @param {Mark} mark */
export function boxOf(view, row, mark) {
    const x = Math.max(xOf(view, mark.start), view.left - 4);
    const width = Math.max(1.5, Math.min(xOf(view, mark.end), view.width + 4) - x);
    if (row.kind === "lane") return { x, width, y: row.top + 3, height: row.height - 6 };
    const bottom = yOf(view, row, mark.heights.low);
    const height = Math.max(1.5, bottom - yOf(view, row, mark.heights.high));
    return { x, width, y: bottom - height, height };
}

class Painter {
    /** @param {HTMLCanvasElement} canvas @param {View} view */
    constructor(canvas, view) {
        canvas.width = view.width * devicePixelRatio;
        canvas.height = view.height * devicePixelRatio;
        this.view = view;
        this.style = getComputedStyle(canvas);
        this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
        this.pen.scale(devicePixelRatio, devicePixelRatio);
        this.pen.textBaseline = "middle";
    }

    /** @param {string} colour a colour, or the name of a CSS variable */
    use(colour) {
        this.pen.fillStyle = this.pen.strokeStyle = colour.startsWith("--")
            ? this.style.getPropertyValue(colour)
            : colour;
    }

    /** @param {string} text @param {number} x @param {number} y @param {string} [colour] @param {string} [font] */
    write(text, x, y, colour = "--ink", font = "12px") {
        this.use(colour);
        this.pen.font = `${font} ${this.style.fontFamily}`;
        this.pen.fillText(text, x, y);
    }

    /** Beside the chart, cut to fit. @param {string} text @param {number} y @param {string} [colour] @param {string} [font] */
    label(text, y, colour = "--ink", font = "12px") {
        this.pen.font = `${font} ${this.style.fontFamily}`;
        let shown = text;
        for (
            let kept = text.length - 1;
            kept > 0 && this.pen.measureText(shown).width > this.view.left - 4;
            kept--
        )
            shown = `${text.slice(0, kept)}…`;
        this.write(shown, 0, y, colour, font);
    }

    axis() {
        const { time, left, width, height } = this.view;
        const reference = Math.max(Math.abs(time.start), Math.abs(time.end));
        const rough = Math.max(1, ((time.end - time.start) * 90) / (width - left));
        const power = 10 ** Math.floor(Math.log10(rough));
        const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
        for (let index = Math.ceil(time.start / step); index * step < time.end; index++) {
            const x = Math.round(xOf(this.view, index * step));
            this.use("--rule");
            this.pen.fillRect(x, 4, 1, height - 8);
            const label = formatTime(index * step, step, reference);
            if (x + 7 * label.length > width) continue;
            for (const y of [HEIGHTS.axis / 2, height - HEIGHTS.axis / 2])
                this.write(label, x + 4, y, "--faint");
        }
    }

    /** Pale shows any activity, and solid height the share of the time that was busy. @param {Row} row */
    lane(row) {
        const [track] = row.tracks;
        const [, solid, tint] = LOOKS[track.id];
        if (!track.recorded)
            this.write("not recorded", this.view.left + 4, row.top + row.height / 2, "--faint");
        const busy = new Float64Array(this.view.width + 1).fill(-1);
        for (const mark of marksIn(track, this.view.time)) {
            const from = Math.max(xOf(this.view, mark.start), this.view.left);
            const to = Math.min(xOf(this.view, mark.end), this.view.width);
            const share = mark.busy && mark.busy / (mark.end - mark.start);
            for (let x = Math.floor(from); x <= to; x++)
                busy[x] = Math.max(busy[x], 0) + share * (Math.min(to, x + 1) - Math.max(from, x));
        }
        for (const colour of [tint, solid]) {
            this.use(colour);
            busy.forEach((share, x) => {
                const height = (row.height - 6) * (colour === tint ? 1 : Math.min(1, share));
                if (share >= 0) this.pen.fillRect(x, row.top + row.height - 3 - height, 1, height);
            });
        }
    }

    /** Shades each line of pixels by where its pages last went. @param {Row} row */
    residency(row) {
        const moves = movesOf(row);
        const ordered = moves.flatMap(({ id, marks }) => marks.map((mark) => ({ mark, tint: LOOKS[id][2] })));
        ordered.sort((a, b) => a.mark.start - b.mark.start);
        const lines = Array.from({ length: row.height }, () => ({ since: 0, tint: "" }));
        /** @param {number} line @param {number} x @param {string} tint */
        const change = (line, x, tint) => {
            const { since, tint: before } = lines[line];
            if (before === tint) return;
            if (before && x > since) {
                this.use(before);
                this.pen.fillRect(since, row.top + line, x - since, 1);
            }
            lines[line] = { since: x, tint };
        };
        for (const { mark, tint } of ordered) {
            if (!isMapped(mark) || mark.start > this.view.time.end) continue;
            const { x, y, height } = boxOf(this.view, row, mark);
            const last = Math.min(row.height, y + height - row.top);
            for (let line = Math.max(0, Math.round(y - row.top)); line < last; line++) change(line, x, tint);
        }
        lines.forEach((_, line) => change(line, this.view.width, ""));
    }

    /** @param {Row} row */
    map(row) {
        this.residency(row);
        this.use("--faint");
        this.pen.strokeRect(this.view.left, row.top, this.view.width - this.view.left, row.height);
        for (const track of row.tracks) {
            const [, solid, tint] = LOOKS[track.id];
            for (const mark of marksIn(track, this.view.time)) {
                if (!isMapped(mark)) continue;
                const { x, y, width, height } = boxOf(this.view, row, mark);
                const vague = mark.count > 1 && width > 4 && height > 4;
                this.use(vague ? tint : solid);
                if (vague && solid === tint) this.pen.strokeRect(x, y, width, height);
                else this.pen.fillRect(x, y, width, height);
            }
        }
        this.breaks(row);
    }

    /** A dashed line stands for addresses that are left out. @param {Row} row */
    breaks(row) {
        const { run } = row;
        let labelled = Infinity;
        run.bands.slice(1).forEach((band, below) => {
            const skipped = band.low - run.bands[below].high;
            const y = Math.round(yOf(this.view, row, heightsOf(run, band).low));
            if (skipped <= 0 || y <= row.top || y >= row.top + row.height) return;
            this.use("--faint");
            for (let x = this.view.left; x < this.view.width; x += 8) this.pen.fillRect(x, y, 4, 1);
            if (labelled - y < 12) return;
            this.pen.textAlign = "right";
            this.write(`${formatBytes(skipped)} left out`, this.view.width - 4, y - 6, "--faint", "10px");
            this.pen.textAlign = "left";
            labelled = y;
        });
    }

    /** Brackets and names the arrays that are tall enough, between the addresses at either end. @param {Row} row */
    arrays(row) {
        const { run, top } = row;
        const bottom = top + row.height;
        const shown = shownHeights(this.view, run);
        this.label(addressAt(run, positionAt(run, shown.high - 1)), top + 6, "--faint", "10px");
        this.label(addressAt(run, positionAt(run, shown.low)), bottom - 5, "--faint", "10px");
        let labelled = bottom - 5;
        for (const array of run.arrays) {
            const { low, high } = heightsOf(run, array);
            const from = Math.max(top, yOf(this.view, row, high));
            const to = Math.min(bottom, yOf(this.view, row, low));
            if (to - from < 4) continue;
            this.use("--faint");
            this.pen.fillRect(this.view.left - 4, from + 1, 2, to - from - 2);
            const y = Math.min(Math.max((from + to) / 2, top + 19), labelled - 13);
            if (y < Math.max(from, top + 19) || y > to) continue;
            this.label(array.name, y);
            labelled = y;
        }
    }

    /** @param {Row} row */
    labels(row) {
        const middle = row.top + row.height / 2;
        if (row.kind === "title") {
            this.write(
                row.run.title + (row.run.synthetic ? " (synthetic)" : ""),
                0,
                middle + 2,
                "--ink",
                "bold 13px",
            );
        } else if (row.kind === "lane") {
            this.label(laneLabel(row.tracks[0]), middle);
        } else {
            this.arrays(row);
        }
    }

    /** @param {Row} row */
    row(row) {
        this.labels(row);
        if (row.kind === "lane" && row.startsGroup) {
            this.use("--rule");
            this.pen.fillRect(0, row.top, this.view.width, 1);
        }
        this.pen.save();
        this.pen.beginPath();
        this.pen.rect(this.view.left, row.top, this.view.width - this.view.left, row.height);
        this.pen.clip();
        if (row.kind === "lane") this.lane(row);
        if (row.kind === "map") this.map(row);
        const { selected } = this.view;
        if (
            selected &&
            row.tracks.includes(selected.track) &&
            (row.kind === "lane" || isMapped(selected.mark))
        ) {
            const { x, y, width, height } = boxOf(this.view, row, selected.mark);
            this.use("--accent");
            this.pen.lineWidth = 2;
            this.pen.strokeRect(x - 2, y - 2, width + 4, height + 4);
        }
        this.pen.restore();
    }
}

/** @param {HTMLCanvasElement} canvas @param {View} view */
export function paint(canvas, view) {
    const painter = new Painter(canvas, view);
    painter.axis();
    for (const row of view.rows) painter.row(row);
}
