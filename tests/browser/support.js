// Reports of small synthetic profiles, and browsers to open them in. SCREENSHOTS=DIR keeps each test's last state.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { after, test } from "node:test";
import puppeteer from "puppeteer-core";

const UMSCOPE = process.env.UMSCOPE ?? "build/umscope";
const PROGRAMS = {
    chrome: ["chromium", "chromium-browser", "google-chrome"],
    firefox: ["firefox-esr", "firefox"],
};
export const folder = mkdtempSync(join(tmpdir(), "umscope-browser-"));
const browsers = new Map();

function launch(browser) {
    const variable = browser === "chrome" ? "CHROMIUM" : "FIREFOX";
    const candidates = process.env.PATH.split(delimiter).flatMap((place) =>
        PROGRAMS[browser].map((name) => join(place, name)),
    );
    const executablePath =
        process.env[variable] ??
        candidates.find(existsSync) ??
        assert.fail(`install ${PROGRAMS[browser][0]}, or set ${variable}`);
    // Chromium's sandbox does not start as root, which CI is.
    return puppeteer.launch({ browser, executablePath, args: browser === "chrome" ? ["--no-sandbox"] : [] });
}

after(async () => {
    for (const browser of browsers.values()) await (await browser).close();
    rmSync(folder, { recursive: true });
});

export function save(name, text) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
    return join(folder, name);
}

/** Writes a report into a folder, and returns the address of its page there. */
export function reportInFolder(name, ...inputs) {
    execFileSync(UMSCOPE, ["report", ...inputs, "-o", join(folder, name)], { stdio: "pipe" });
    return `file://${join(folder, name, "index.html")}`;
}

/** The same, but for a copy of the page that was sent alone. */
export function report(name, ...inputs) {
    copyFileSync(new URL(reportInFolder(name, ...inputs)), join(folder, `${name}.html`));
    return `file://${join(folder, name)}.html`;
}

/** A test of one page, which must raise no error and ask for nothing but pages of the report. */
export function pageTest(title, url, body, { browser = "chrome", width = 1280, script = true } = {}) {
    test(browser === "chrome" ? title : `${title}, in ${browser}`, async () => {
        if (!browsers.has(browser)) browsers.set(browser, launch(browser));
        const page = await (await browsers.get(browser)).newPage();
        await page.setViewport({ width, height: 900 });
        if (!script) await page.setJavaScriptEnabled(false);
        const problems = [];
        page.on(
            "console",
            (message) => ["error", "warn"].includes(message.type()) && problems.push(message.text()),
        );
        page.on("pageerror", (error) => problems.push(error.message));
        page.on("dialog", (dialog) => problems.push(dialog.message()));
        page.on(
            "request",
            (request) => /^data:|^file:.*\.html(#|$)/.test(request.url()) || problems.push(request.url()),
        );
        try {
            await page.goto(url);
            await body(page);
            if (process.env.SCREENSHOTS)
                await page.screenshot({ path: join(process.env.SCREENSHOTS, `${title}.png`) });
            assert.deepEqual(problems, []);
        } finally {
            await page.close();
        }
    });
}

export const textOf = (page, selector) => page.$eval(selector, (element) => element.textContent);
export const textsOf = (page, selector) =>
    page.$$eval(selector, (all) => all.map((each) => each.textContent));
export const isShown = (page, selector) => page.$eval(selector, (element) => element.checkVisibility());
export const hashOf = (page) => page.evaluate(() => location.hash);

export async function press(page, ...keys) {
    for (const key of keys) await page.keyboard.press(key);
}

/** Waits until the element is in the window, to the nearest pixel, and not folded away. */
export const untilInView = (page, selector) =>
    page.waitForFunction(
        (wanted) => {
            const element = document.querySelector(wanted);
            const top = element?.getBoundingClientRect().top;
            return element?.checkVisibility() && top > -1 && top < innerHeight;
        },
        {},
        selector,
    );

/** The words that the explorer paints, from the top down. */
export const paintedWords = (page) =>
    page.$eval("canvas", (canvas) => {
        const words = [];
        canvas.getContext("2d").fillText = (text, x, y) => words.push({ text, y });
        canvas.dispatchEvent(new KeyboardEvent("keydown", { key: "Escape" }));
        delete canvas.getContext("2d").fillText;
        return words.sort((a, b) => a.y - b.y).map(({ text }) => text);
    });
