// What the explorer says in words.
import { laneLabel } from "./draw.js";
import { formatBytes, formatCount, formatTime } from "./format.js";
import { addressAt, arrayAt, marksIn } from "./model.js";

/** A record of one GPU is set against that GPU's kernels only. @param {import("./draw.js").Selection} selection */
function kernelsDuring({ row, track, mark }) {
    if (track.id === "kernel") return "";
    const running = row.run.tracks
        .filter(({ id, gpu }) => id === "kernel" && (!track.gpu || gpu === track.gpu))
        .flatMap((kernels) => marksIn(kernels, mark).map((kernel) => ({ ...kernel, gpu: kernels.gpu })))
        .filter(({ count }) => count === 1);
    if (running.length !== 1) return running.length ? `during ${running.length} kernels` : "";
    return `during ${running[0].name}${running[0].gpu && !track.gpu ? ` on ${running[0].gpu}` : ""}`;
}

/** @param {import("./model.js").Run} run @param {import("./model.js").Mark} mark */
function place(run, { low, high, count }) {
    if (high === low) return "";
    const [first, last] = [arrayAt(run, low), arrayAt(run, high - 1)];
    if (count === 1)
        return `${first ? `${first.name} + ${formatBytes(low - first.low)}, at ` : ""}${addressAt(run, low)}`;
    const names = first && last ? [...new Set([first.name, last.name])].join(" to ") : "";
    return `${names && `${names}, `}${addressAt(run, low)} to ${addressAt(run, high - 1)}`;
}

/** @param {import("./draw.js").Selection} selection */
export function describeMark(selection) {
    const { row, track, mark } = selection;
    const merged = mark.count > 1;
    let amount = mark.amount === null ? "size not recorded" : "";
    if (mark.amount)
        amount = track.id === "gpuFault" ? `${formatCount(mark.amount)} faults` : formatBytes(mark.amount);
    const duration = mark.busy ? `, ${merged ? "busy " : ""}for ${formatTime(mark.busy)}` : "";
    const kind = track.gpu ? `${mark.kind} (${track.gpu})` : mark.kind;
    return [
        merged ? `${kind}: ${formatCount(mark.count)} records merged` : kind,
        mark.name,
        amount,
        place(row.run, mark),
        mark.cause && `cause: ${mark.cause}`,
        `at ${formatTime(mark.start, 100)}${duration}`,
        kernelsDuring(selection),
    ].filter(Boolean);
}

/** Where the picture departs from the records. @param {import("./model.js").Run} run */
export function caveats(run) {
    const merged = run.tracks
        .filter((track) => track.records > track.marks.length)
        .map(
            (track) =>
                `${laneLabel(track)} (${formatCount(track.records)} records in ${formatCount(track.marks.length)} marks)`,
        );
    return [
        merged.length &&
            `Detail was merged in ${merged.join(", ")}; run the report with --from and --to for every record of a stretch.`,
        run.faultOffset &&
            `CPU faults are moved by ${formatTime(run.faultOffset)} onto the migrations' clock.`,
        run.hasKernel
            ? `Time 0 is the first kernel, at ${formatTime(run.origin, 1000, 1e9)} in the profile.`
            : `With no kernel recorded, time 0 is ${formatTime(run.origin, 1000, 1e9)} in the profile.`,
    ]
        .filter(Boolean)
        .join(" ");
}
