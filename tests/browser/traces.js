// Synthetic traces for the browser tests.

const BASE = 0x7f0000000000;
const MS = 1e6;

/** Rows are [start, duration, GPU, name, bytes, offset from the base]. */
function recording(rows) {
    const lines = rows
        .sort((a, b) => a[0] - b[0])
        .map(([start, duration, gpu, name, bytes = "", offset]) => {
            const address = offset === undefined ? "" : `0x${(BASE + offset).toString(16)}`;
            return `${start},${duration},"Test GPU (${gpu})",${bytes},${address},"${name}"\n`;
        });
    return (
        "======== umscope: synthetic: written by a test\n==1== Profiling result:\n" +
        '"Start","Duration","Device","Unified Memory","Virtual Address","Name"\nns,ns,,B,,\n' +
        lines.join("")
    );
}

const move = (start, gpu, way, offset) => [start, 9000, gpu, `[Unified Memory Memcpy ${way}]`, 65536, offset];

/** After ten quiet steps, two stretches of 64 KiB that lie 1.5 MiB apart go back and forth on each of twenty. */
export function bouncing(slowness = 1) {
    const rows = [];
    for (let step = 0; step < 30; step++) {
        const start = (1 + step * slowness) * MS;
        rows.push([start, 0.5 * slowness * MS, 0, "step"]);
        for (const offset of step < 10 ? [] : [0, 3 << 19])
            rows.push(
                move(start + 10000 + offset / 100, 0, "HtoD", offset),
                move(start + 0.7 * slowness * MS + offset / 100, 0, "DtoH", offset),
            );
    }
    return recording(rows);
}

export const withoutPaging = () =>
    recording(Array.from({ length: 30 }, (_, step) => [(1 + step) * MS, 0.3 * MS, 0, "step"]));

/** GPU 1 comes first in the file, and each migrates while both kernels run. */
export const twoGpus = (name) =>
    recording([
        [1 * MS, 33 * MS, 1, name ?? "on_one"],
        [2 * MS, 30 * MS, 0, name ?? "on_zero"],
        move(5 * MS, 1, "HtoD", 1 << 24),
        move(6 * MS, 0, "HtoD", 0),
    ]);

/** nvprof's text cuts the GPUs' names before their numbers. */
export const cutNames = () =>
    [
        "======== umscope: synthetic: written by a test",
        "==1== Profiling result:",
        "   Start  Duration           Device   Context    Stream  Unified Memory  Virtual Address  Name",
        "1.00000s  33.000ms  Tesla V100-SXM2         2        15               -                -  second(int) [2]",
        "1.00100s  30.000ms  Tesla V100-SXM2         1         7               -                -  first(int) [1]",
        "1.00200s  9.0000us  Tesla V100-SXM2         -         -     64.000000KB   0x7f0000000000  [Unified Memory Memcpy HtoD]",
        "",
    ].join("\n");

export const counters = () =>
    "======== umscope: synthetic: written by a test\n==1== Profiling result:\n==1== Event result:\n" +
    '"Device","Kernel","Invocations","Event Name","Min","Max","Avg","Total"\n' +
    [950, 1200000, 48000]
        .map((count) => `"Test GPU (0)","step",1,"event_${count}",${`${count},`.repeat(3)}${count}\n`)
        .join("");
