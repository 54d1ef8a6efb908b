// The timeline and page map under one time axis: pointer, keyboard and buttons.
import { caveats, describeMark } from "./describe.js";
import { boxOf, colourKey, layOut, paint, shownHeights } from "./draw.js";
import { formatBytes, formatTime } from "./format.js";
import { heightsOf, isMapped, marksIn, spanOf, unpack, wholeMap } from "./model.js";

const HELP =
    "Drag to pan. Zoom with a double click, or with the wheel after a click or with Ctrl; with Shift, zoom addresses. " +
    "Keys: ↑ ↓ choose a lane, n p step through its records, + − zoom time, i o zoom addresses, ← → and Shift ↑ ↓ pan, 0 resets. " +
    "In lanes, pale is any activity and solid height the share of time busy.";

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {HTMLElement} parent @param {Tag} tag @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 */
export const append = (parent, tag, properties) =>
    parent.appendChild(Object.assign(document.createElement(tag), properties));

/** Moves a stretch so that it lies within bounds. @param {number[]} stretch @param {number[]} bounds @param {number} least */
function confine([from, to], [first, last], least) {
    const length = Math.min(Math.max(to - from, least), last - first);
    const start = Math.min(Math.max((from + to - length) / 2, first), last - length);
    return [Math.round(start), Math.round(start + length)];
}

/** A stretch `factor` times as long, around what it shows of a part. @param {number[]} stretch @param {number[]} part @param {number} factor */
function closeOn([from, to], [first, last], factor) {
    const seen = first <= to && last >= from;
    const middle = seen ? (Math.max(from, first) + Math.min(to, last)) / 2 : (first + last) / 2;
    return [middle - ((to - from) * factor) / 2, middle + ((to - from) * factor) / 2];
}

/** @param {{start: number, end: number}} span */
function padded({ start, end }) {
    const margin = Math.ceil(Math.max((end - start) / 25, 500));
    return { start: start - margin, end: end + margin };
}

export class Explorer {
    /** @param {HTMLElement} root @param {(link: string) => void} onmove told when the reader changes the view */
    constructor(root, onmove) {
        this.root = root;
        this.onmove = onmove;
        this.runs = unpack(JSON.parse(root.textContent ?? ""));
        const tracks = this.runs.flatMap((run) => run.tracks);
        const onGpu = tracks.filter(({ id, marks }) => id !== "cpuFault" && marks.length);
        this.whole = padded(spanOf(tracks));
        this.home = onGpu.length ? padded(spanOf(onGpu)) : this.whole;
        /** @type {import("./draw.js").View} */
        this.view = { ...layOut(this.runs), time: this.home, heights: new Map(), width: 0, selected: null };
        this.mapped = this.view.rows.filter(({ kind }) => kind === "map").map(({ run }) => run);
        this.clicked = false;

        const bar = append(root, "div", { className: "toolbar" });
        this.addButtons(bar);
        this.readout = append(bar, "span", { className: "readout" });
        this.canvas = append(root, "canvas", {
            tabIndex: 0,
            role: "application",
            ariaLabel: `Timeline and page map. ${HELP}`,
        });
        this.canvas.style.height = `${this.view.height}px`;
        this.tip = append(root, "div", { className: "tip", hidden: true, role: "status" });
        this.addKey();
        append(root, "p", { className: "caption", textContent: HELP });
        for (const run of this.runs)
            append(root, "p", { className: "caption", textContent: `${run.title}: ${caveats(run)}` });
        root.hidden = false;
        this.listen();
        this.reset(this.home);
        this.redraw();
    }

    /** @param {HTMLElement} bar */
    addButtons(bar) {
        const addresses = {
            "Addresses in": () => this.zoomAddresses(0.5),
            "Addresses out": () => this.zoomAddresses(2),
        };
        Object.entries({
            "Zoom in": () => this.zoom(0.5),
            "Zoom out": () => this.zoom(2),
            ...(this.mapped.length ? addresses : {}),
            "GPU activity": () => this.reset(this.home),
            "Whole run": () => this.reset(this.whole),
        }).forEach(([textContent, move]) =>
            append(bar, "button", { textContent, onclick: () => this.act(move) }),
        );
    }

    addKey() {
        const key = append(this.root, "ul", { className: "key", ariaLabel: "Colours of the page map" });
        for (const [textContent, colour] of colourKey(this.view.rows)) {
            const value = colour.startsWith("--") ? `var(${colour})` : colour;
            append(key, "li", { textContent }).style.setProperty("--swatch", value);
        }
    }

    listen() {
        const canvas = this.canvas;
        new ResizeObserver(() => this.redraw()).observe(canvas);
        matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.redraw());
        let grip = { x: 0, y: 0 };
        canvas.onpointerdown = (event) => {
            canvas.setPointerCapture(event.pointerId);
            this.clicked = true;
            grip = { x: event.offsetX, y: event.offsetY };
            this.hover(grip.x, grip.y);
        };
        canvas.onpointermove = ({ pointerId, offsetX: x, offsetY: y }) => {
            if (!canvas.hasPointerCapture(pointerId)) return this.hover(x, y);
            const row = this.rowAt(grip.y);
            this.act(() => {
                if (row?.kind === "map") this.moveAddresses(row.run, 1, 0, (y - grip.y) / row.height);
                this.pan((grip.x - x) / (this.view.width - this.view.left));
            });
            grip = { x, y };
        };
        canvas.onpointerleave = (event) => {
            this.clicked = false;
            if (event.pointerType === "mouse") this.act(() => (this.view.selected = null));
        };
        canvas.ondblclick = (event) => this.act(() => this.zoomAt(event, 0.25));
        // The focus is no sign that the reader wants to zoom: a link gives it too.
        canvas.addEventListener(
            "wheel",
            (event) => {
                if (!this.clicked && !event.ctrlKey) return;
                event.preventDefault();
                this.act(() => this.zoomAt(event, 1.25 ** Math.sign(event.deltaY || event.deltaX)));
            },
            { passive: false },
        );
        canvas.onkeydown = (event) => this.press(event);
    }

    /** @param {KeyboardEvent} event */
    press(event) {
        /** @type {Record<string, (() => void) | undefined>} */
        const moves = {
            "+": () => this.zoom(0.5),
            "=": () => this.zoom(0.5),
            "-": () => this.zoom(2),
            i: () => this.zoomAddresses(0.5),
            o: () => this.zoomAddresses(2),
            ArrowLeft: () => this.pan(-0.2),
            ArrowRight: () => this.pan(0.2),
            ArrowUp: () => (event.shiftKey ? this.panAddresses(0.2) : this.stepLane(-1)),
            ArrowDown: () => (event.shiftKey ? this.panAddresses(-0.2) : this.stepLane(1)),
            n: () => this.stepMark(1),
            p: () => this.stepMark(-1),
            0: () => this.reset(this.home),
            Escape: () => (this.view.selected = null),
        };
        const move = moves[event.key];
        if (!move || event.ctrlKey || event.metaKey || event.altKey) return;
        event.preventDefault();
        this.act(move);
    }

    /** Everything that the reader does goes through here, to be drawn and told of once. @param {() => void} move */
    act(move) {
        const before = this.link();
        move();
        this.redraw();
        if (this.link() !== before) this.onmove(this.link());
    }

    redraw() {
        const { time } = this.view;
        const step = (time.end - time.start) / 100;
        const sizes = this.mapped
            .map((run) => shownHeights(this.view, run))
            .map(({ low, high }) => formatBytes(high - low));
        this.readout.textContent =
            `${formatTime(time.start, step)} to ${formatTime(time.end, step)}` +
            (sizes.length ? `, ${sizes.join(" and ")} of pages` : "");
        this.view.width = this.canvas.clientWidth;
        if (this.view.width > this.view.left) paint(this.canvas, this.view);
        this.placeTip();
    }

    placeTip() {
        const { selected, time } = this.view;
        this.tip.hidden = !selected || selected.mark.end < time.start || selected.mark.start > time.end;
        if (!selected) return;
        const { row, mark } = selected;
        const box = boxOf(this.view, row, mark);
        const text = describeMark(selected).join("\n");
        // A screen reader would speak the same words again.
        if (this.tip.textContent !== text) this.tip.textContent = text;
        this.tip.style.left = "0";
        this.tip.style.left = `${Math.max(0, Math.min(box.x + 12, this.view.width - this.tip.offsetWidth))}px`;
        this.tip.style.top = `${this.canvas.offsetTop + Math.min(box.y + box.height, row.top + row.height) + 8}px`;
    }

    /** @param {number[]} stretch */
    showTime(stretch) {
        const [start, end] = confine(stretch, [this.whole.start, this.whole.end], 100);
        this.view.time = { start, end };
    }

    /** @param {import("./model.js").Run} run @param {number[]} stretch */
    showHeights(run, stretch) {
        const [low, high] = confine(stretch, [0, wholeMap(run).high], 16384);
        this.view.heights.set(run, { low, high });
    }

    /** @param {import("./model.js").Span} span */
    reset({ start, end }) {
        for (const run of this.mapped) this.view.heights.set(run, wholeMap(run));
        this.showTime([start, end]);
        this.view.selected = null;
    }

    /** On the selected record, if there is one. @param {number} factor */
    zoom(factor) {
        const { time, selected } = this.view;
        const target = selected?.mark ?? time;
        this.showTime(closeOn([time.start, time.end], [target.start, target.end], factor));
    }

    /** The map of the selected record's run, or else all of them. */
    chosenMaps() {
        const chosen = this.mapped.filter((run) => run === this.view.selected?.row.run);
        return chosen.length ? chosen : this.mapped;
    }

    /** @param {number} factor */
    zoomAddresses(factor) {
        const { selected } = this.view;
        for (const run of this.chosenMaps()) {
            const now = shownHeights(this.view, run);
            const target = selected?.row.run === run && isMapped(selected.mark) ? selected.mark.heights : now;
            this.showHeights(run, closeOn([now.low, now.high], [target.low, target.high], factor));
        }
    }

    /** @param {number} share */
    pan(share) {
        const { start, end } = this.view.time;
        this.showTime([start + (end - start) * share, end + (end - start) * share]);
    }

    /** @param {number} share */
    panAddresses(share) {
        for (const run of this.chosenMaps()) this.moveAddresses(run, 1, 0, share);
    }

    /** @param {import("./model.js").Run} run @param {number} factor @param {number} anchor @param {number} share */
    moveAddresses(run, factor, anchor, share) {
        const { low, high } = shownHeights(this.view, run);
        const from = low + (high - low) * ((1 - factor) * anchor + share);
        this.showHeights(run, [from, from + (high - low) * factor]);
    }

    /** What is under the pointer stays put. @param {MouseEvent} event @param {number} factor */
    zoomAt({ offsetX, offsetY, shiftKey }, factor) {
        const row = this.rowAt(offsetY);
        if (shiftKey && row?.kind === "map")
            return this.moveAddresses(row.run, factor, 1 - (offsetY - row.top) / row.height, 0);
        const { time, left, width } = this.view;
        const anchor = Math.max(0, offsetX - left) / (width - left);
        const shift = (time.end - time.start) * (1 - factor);
        this.showTime([time.start + shift * anchor, time.end - shift * (1 - anchor)]);
    }

    /** @param {number} y */
    rowAt(y) {
        return this.view.rows.find((row) => y >= row.top && y < row.top + row.height);
    }

    /** The nearest mark within a few pixels. @param {number} x @param {number} y */
    markAt(x, y) {
        const row = this.rowAt(y);
        if (!row || x < this.view.left) return null;
        const perPixel = (this.view.time.end - this.view.time.start) / (this.view.width - this.view.left);
        const time = this.view.time.start + (x - this.view.left) * perPixel;
        let nearest = { distance: 6, found: /** @type {import("./draw.js").Selection | null} */ (null) };
        for (const track of row.tracks) {
            for (const mark of marksIn(track, { start: time - 6 * perPixel, end: time + 6 * perPixel })) {
                if (row.kind === "map" && !isMapped(mark)) continue;
                const box = boxOf(this.view, row, mark);
                const distance = Math.hypot(
                    Math.max(box.x - x, x - box.x - box.width, 0),
                    Math.max(box.y - y, y - box.y - box.height, 0),
                );
                if (distance < nearest.distance) nearest = { distance, found: { row, track, mark } };
            }
        }
        return nearest.found;
    }

    /** @param {number} x @param {number} y */
    hover(x, y) {
        const [found, { selected }] = [this.markAt(x, y), this.view];
        if (found?.mark !== selected?.mark || found?.row !== selected?.row)
            this.act(() => (this.view.selected = found));
    }

    /** @param {import("./draw.js").Row} row @param {import("./model.js").Mark} mark */
    reveal(row, mark) {
        const { start, end } = this.view.time;
        this.view.selected = { row, track: row.tracks[0], mark };
        if (mark.end < start || mark.start > end) this.zoom(1);
        const shown = isMapped(mark) && shownHeights(this.view, row.run);
        if (shown && (mark.heights.high <= shown.low || mark.heights.low >= shown.high))
            this.zoomAddresses(1);
    }

    /** @param {number} direction */
    stepLane(direction) {
        const lanes = this.view.rows.filter((row) => row.kind === "lane" && row.tracks[0].marks.length);
        const { selected, time } = this.view;
        const next = selected ? lanes.findIndex((row) => row.tracks[0] === selected.track) + direction : 0;
        const row = lanes[(next + lanes.length) % lanes.length];
        const { marks } = row.tracks[0];
        const from = Math.max(selected?.mark.start ?? time.start, time.start);
        this.reveal(row, marks.find((mark) => mark.end >= from) ?? marks[marks.length - 1]);
    }

    /** @param {number} direction */
    stepMark(direction) {
        const { selected } = this.view;
        if (selected?.row.kind !== "lane") return this.stepLane(0);
        const { marks } = selected.track;
        this.reveal(selected.row, marks[marks.indexOf(selected.mark) + direction] ?? selected.mark);
    }

    /** A view as a fragment, such as #explorer-1?t=-500,9000&a1=0,65536. */
    link({ time, heights } = this.view) {
        const zoomed = this.runs.map((run, index) => {
            const shown = heights.get(run);
            return shown && shown.high - shown.low < wholeMap(run).high
                ? `&a${index}=${shown.low},${shown.high}`
                : "";
        });
        return `#${this.root.id}?t=${time.start},${time.end}${zoomed.join("")}`;
    }

    /** The view of a finding, from the attributes of its heading. @param {DOMStringMap} finding */
    linkTo(finding) {
        const run = this.runs[Number(finding.run)];
        const [start, end] = [finding.start, finding.end].map((time) => Number(time) - run.origin);
        const low = Number(BigInt(finding.address ?? 0) - BigInt(run.base));
        const shown = heightsOf(run, { low, high: low + Number(finding.size) });
        return this.link({
            ...this.view,
            time: end > start ? padded({ start, end }) : this.home,
            heights: new Map(shown.high > shown.low ? [[run, shown]] : []),
        });
    }

    /** Shows the view that follows the ? of a link. What makes no sense in it is passed over. @param {string} query */
    follow(query) {
        /** @param {string} name */
        const stretch = (name) => {
            const ends = (new URLSearchParams(query).get(name) ?? "").split(",").map(Number);
            return ends.length === 2 && ends.every(Number.isFinite) && ends[0] < ends[1] ? ends : null;
        };
        this.reset(this.home);
        this.showTime(stretch("t") ?? [this.home.start, this.home.end]);
        for (const run of this.mapped)
            this.showHeights(run, stretch(`a${this.runs.indexOf(run)}`) ?? [0, wholeMap(run).high]);
        this.clicked = false;
        this.redraw();
        this.canvas.focus({ preventScroll: true });
    }
}
