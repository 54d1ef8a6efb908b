// Keeps the address in step with the page, so that a link, a reload and Back all lead where they should.
import { Explorer } from "./explorer.js";

/** Browsers refuse changes of address that come as fast as a drag or a wheel makes them. */
const PAUSE_MS = 150;

/** @type {Map<string, Explorer>} */
const explorers = new Map();
const pending = { link: "", timer: 0 };

const targetOf = (/** @type {string} */ link) => link.slice(1).split("?")[0];

/** Where the address says what to show, Firefox would now and then scroll back to an older place afterwards. */
function ownScrolling() {
    history.scrollRestoration = document.getElementById(targetOf(location.hash)) ? "manual" : "auto";
}

/** All the moves in one explorer share an entry in the history. */
function settle() {
    if (!pending.link) return;
    if (targetOf(pending.link) === targetOf(location.hash)) history.replaceState(null, "", pending.link);
    else history.pushState(null, "", pending.link);
    pending.link = "";
    ownScrolling();
}

/** The address follows when a gesture ends, or pauses. @param {string} link */
function remember(link) {
    pending.link = link;
    clearTimeout(pending.timer);
    pending.timer = setTimeout(settle, PAUSE_MS);
}

function followAddress() {
    pending.link = "";
    ownScrolling();
    const target = document.getElementById(targetOf(location.hash));
    for (let fold = target?.closest("details"); fold; fold = fold.parentElement?.closest("details"))
        fold.open = true;
    explorers.get(targetOf(location.hash))?.follow(location.hash.split("?")[1] ?? "");
    target?.scrollIntoView();
}

/** Back is to return to the place that a link was in, so that place becomes the address first. @param {MouseEvent} event */
function leaveFrom({ target, ctrlKey, metaKey, shiftKey }) {
    const link = target instanceof Element ? target.closest("a[href^='#']") : null;
    if (!(link instanceof HTMLAnchorElement) || ctrlKey || metaKey || shiftKey) return;
    if (link.hash === location.hash) return followAddress();
    const finding = link.closest("[data-explorer]");
    if (finding && link.hash !== `#${finding.id}`) history.replaceState(null, "", `#${finding.id}`);
    ownScrolling();
}

export function startLinks() {
    for (const root of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".explorer")))
        explorers.set(root.id, new Explorer(root, remember));
    for (const heading of /** @type {NodeListOf<HTMLElement>} */ (
        document.querySelectorAll("[data-explorer]")
    )) {
        const href = explorers.get(heading.dataset.explorer ?? "")?.linkTo(heading.dataset);
        Object.assign(heading.querySelector("a") ?? {}, { href, title: "Show this in the explorer" });
    }
    for (const ending of ["keyup", "pointerup", "click", "dblclick"])
        document.addEventListener(ending, settle);
    document.addEventListener("click", leaveFrom);
    addEventListener("hashchange", followAddress);
    // The browser follows the address too, as the page finishes loading, and takes the focus away.
    addEventListener("load", followAddress);
    followAddress();
}
