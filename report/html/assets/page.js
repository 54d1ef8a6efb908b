// Brings the page to life. Everything that it adds is optional: the page reads the same without it.
import { append } from "./explorer.js";
import { startLinks } from "./links.js";

/** Unknown values, then any total, go last in either direction. @param {HTMLTableElement} table @param {HTMLTableCellElement} heading */
function sortBy(table, heading) {
    const numeric = heading.classList.contains("number");
    const descending = heading.ariaSort ? heading.ariaSort === "ascending" : numeric;
    for (const other of table.querySelectorAll("th")) other.ariaSort = null;
    heading.ariaSort = descending ? "descending" : "ascending";
    const parts = [...table.tBodies[0].rows].filter((row) => !row.classList.contains("total"));
    const rows = parts.sort((first, second) => {
        const [a, b] = [first.cells[heading.cellIndex], second.cells[heading.cellIndex]];
        const unknown = Number(a.classList.contains("unknown")) - Number(b.classList.contains("unknown"));
        const order = numeric
            ? Number(a.dataset.value) - Number(b.dataset.value)
            : (a.textContent ?? "").localeCompare(b.textContent ?? "", "en", { numeric: true });
        return unknown || (descending ? -order : order) || 0;
    });
    table.tBodies[0].prepend(...rows);
}

for (const table of document.querySelectorAll("table")) {
    if (table.tBodies[0].rows.length < 2) continue;
    for (const heading of table.querySelectorAll("th")) {
        const textContent = heading.textContent;
        if (!textContent) continue;
        heading.replaceChildren();
        append(heading, "button", {
            textContent,
            title: "Sort by this column",
            onclick: () => sortBy(table, heading),
        });
    }
}

// From the image itself, so that it works wherever the page is sent.
for (const figure of document.querySelectorAll("figure")) {
    const [image, caption] = [
        figure.querySelector("img"),
        /** @type {HTMLElement | null} */ (figure.querySelector(".files")),
    ];
    if (image && caption)
        append(caption, "a", { textContent: "Save as SVG", href: image.src, download: `${figure.id}.svg` });
}

// Chapters come open, for readers and printers that run no script.
for (const fold of document.querySelectorAll("details")) fold.open = false;
const chapters = /** @type {NodeListOf<HTMLDetailsElement>} */ (document.querySelectorAll(".chapter"));
if (chapters.length === 1) chapters[0].open = true;
document.documentElement.classList.add("scripted");
startLinks();

// A closed section would not be printed.
addEventListener("beforeprint", () => {
    const closed = [...document.querySelectorAll("details")].filter((details) => !details.open);
    for (const details of closed) details.open = true;
    addEventListener("afterprint", () => closed.forEach((details) => (details.open = false)), { once: true });
});
