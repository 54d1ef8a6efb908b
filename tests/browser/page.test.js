// The report as a page: links, tables, print and layout.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import {
    folder,
    hashOf,
    isShown,
    pageTest,
    press,
    report,
    reportInFolder,
    save,
    textOf,
    textsOf,
    untilInView,
} from "./support.js";
import { bouncing, counters, twoGpus, withoutPaging } from "./traces.js";

for (const [index, name] of ["alpha", "beta", "gamma"].entries()) {
    save(`runs/${name}-explicit.csv`, withoutPaging());
    save(`runs/${name}-managed.csv`, bouncing(index + 1));
}
const study = report("study", join(folder, "runs"));
const pair = report("pair", join(folder, "runs/beta-explicit.csv"), join(folder, "runs/beta-managed.csv"));
const small = report("small", "tests/fixtures/recording/every-row.csv");

for (const browser of ["chrome", "firefox"]) {
    pageTest(
        "a finding leads to a view that survives a reload, and Back returns",
        study,
        async (page) => {
            const readout = () => textOf(page, "#explorer-2 .readout");
            await page.click("#chapter-2 > summary");
            const home = await readout();
            await page.click("#chapter-2 .finding a");
            await page.waitForSelector("#explorer-2 canvas:focus");
            await untilInView(page, "#explorer-2");
            const found = await readout();
            await press(page, "+", "+", "i");
            const [zoomed, hash] = [await readout(), await hashOf(page)];
            assert.equal(new Set([home, found, zoomed]).size, 3);

            assert.equal(await page.evaluate(() => history.scrollRestoration), "manual");
            await page.reload();
            await untilInView(page, "#explorer-2 canvas");
            assert.equal(await readout(), zoomed);
            await page.evaluate(() => history.back());
            await untilInView(page, "#finding-2-2-1");
            assert.equal(await hashOf(page), "#finding-2-2-1");

            await page.goto("about:blank");
            await page.goto(study + hash);
            await untilInView(page, "#explorer-2 canvas");
            assert.equal(await readout(), zoomed);
        },
        { browser },
    );
}

for (const id of ["chapter-3", "finding-3-2-1"]) {
    pageTest(`a link to ${id} unfolds it alone`, `${study}#${id}`, async (page) => {
        await untilInView(page, `#${id}`);
        assert.deepEqual(await page.$$eval(".chapter[open]", (all) => all.map((each) => each.id)), [
            "chapter-3",
        ]);
    });
}

for (let index = 10; index < 36; index++) {
    save(`many/p${index}-explicit.csv`, counters());
    save(`many/p${index}-managed.csv`, index < 35 ? counters() : bouncing());
}
const many = reportInFolder("many-pages", join(folder, "many"));

for (const browser of ["chrome", "firefox"]) {
    pageTest(
        "the overview leads to a finding on a further page, and that leads back",
        many,
        async (page) => {
            assert.equal((await textsOf(page, "#findings + * a[href*='#chapter']")).length, 26);
            await Promise.all([page.waitForNavigation(), page.click("a[href^='page-2.html#finding']")]);
            await untilInView(page, "#chapter-26 .finding:target");
            await Promise.all([page.waitForNavigation(), page.click("#chapter-26 .back a")]);
            await untilInView(page, "#conclusion");
            await page.click("a[href='#chapter-24']");
            await untilInView(page, "#chapter-24 .conclusion");
            await page.click("#chapter-24 .back a");
            await untilInView(page, "#conclusion");
        },
        { browser },
    );
}

pageTest("a damaged link shows the whole run", `${pair}#explorer-1?t=9,x&a1=5,1`, async (page) => {
    const shown = await textOf(page, ".readout");
    await press(page, "0");
    assert.equal(await textOf(page, ".readout"), shown);
});

pageTest("the top finding is a link on the first screen", pair, async (page) => {
    await untilInView(page, "#conclusion a[href^='#finding']");
    await page.click("#conclusion a[href^='#finding']");
    await untilInView(page, ".finding:target");
    assert.match(await textOf(page, ".finding:target"), /^1\. /);
});

pageTest(
    "a run's report opens with its plan",
    report("bounces", join(folder, "runs/beta-managed.csv")),
    async (page) => {
        assert.match(await textOf(page, "#conclusion > :first-child"), /\d+ (line|change)s?\b/);
        await untilInView(page, "#conclusion :is(pre, ul:not(.warnings))");
    },
);

pageTest("each finding says when it happens", pair, async (page) => {
    const facts = await textsOf(page, ".finding + dl");
    assert.equal(facts.length, (await textsOf(page, ".finding")).length);
    assert.match(facts[0], /When\s+from 0\.023 s to 0\.060 s/);
    for (const each of facts) assert.match(each, /When\s+(from|at) \d/);
});

pageTest(
    "launches on two GPUs are not said to be no repeats",
    report("twice", save("twice.csv", twoGpus("same"))),
    async (page) => {
        const text = await textOf(page, "main");
        assert.match(text, /2 kernel launches/);
        assert.doesNotMatch(text, /No kernel ran twice(?! on)/);
    },
);

pageTest("every finding is shown once, and none is said to be left out", small, async (page) => {
    const numbers = (await textsOf(page, ".finding")).map((title) => parseInt(title));
    assert.ok(numbers.length > 0);
    assert.deepEqual(
        numbers,
        numbers.map((_, index) => index + 1),
    );
    assert.doesNotMatch(await textOf(page, "main"), /more findings? (is|are) not shown/);
});

pageTest("sent alone, the page has no dead link, and its figures can be saved", study, async (page) => {
    const dead = await page.$$eval("a", (links) =>
        links
            .map((link) => link.getAttribute("href"))
            .filter(
                (href) => !href.startsWith("data:") && !document.getElementById(href.slice(1).split("?")[0]),
            ),
    );
    assert.deepEqual(dead, []);
    const session = await page.browser().target().createCDPSession();
    await session.send("Browser.setDownloadBehavior", {
        behavior: "allow",
        downloadPath: folder,
        eventsEnabled: true,
    });
    const saved = new Promise((done) =>
        session.on("Browser.downloadProgress", ({ state }) => state !== "inProgress" && done()),
    );
    await page.click("#slowdown a[download]");
    await saved;
    assert.match(readFileSync(join(folder, "slowdown.svg"), "utf8"), /<\/svg>/);
});

for (const script of [false, true]) {
    pageTest(
        `print holds every chapter ${script ? "with" : "without"} JavaScript`,
        study,
        async (page) => {
            const printed = execFileSync("pdftotext", ["-", "-"], {
                input: await page.pdf(),
                encoding: "utf8",
            });
            for (const name of ["alpha", "beta", "gamma"])
                assert.match(printed, new RegExp(`Totals of .*${name}.managed`));
        },
        { script },
    );
}

pageTest(
    "figures remain without JavaScript",
    pair,
    async (page) => {
        const drawn = await page.$$eval("img", (images) => images.map((image) => image.naturalWidth > 0));
        assert.deepEqual(drawn, [true, true, true, true]);
        assert.equal(await isShown(page, "#explore"), false);
    },
    { script: false },
);

/** Sorts by a column, and gives its cells. */
async function sorted(page, title) {
    const button = await page.$(`::-p-xpath(//table[.//th[.='${title}']]//button[.='${title}'])`);
    await button.press("Enter");
    return button.evaluate(({ parentElement: heading }) =>
        [...heading.closest("table").tBodies[0].rows].map((row) => row.cells[heading.cellIndex].textContent),
    );
}

pageTest("tables sort by value, not by text", small, async (page) => {
    const descending = await sorted(page, "Bandwidth");
    assert.deepEqual([descending[0], descending.at(-1)], ["12.1 GB/s", "4.00 MB/s"]);
    assert.deepEqual((await sorted(page, "Bandwidth")).at(0), "4.00 MB/s");
});

pageTest("a total stays last", pair, async (page) => {
    assert.equal((await sorted(page, "Part")).at(-1), "Total");
    assert.equal((await sorted(page, "Part")).at(-1), "Total");
});

pageTest("counters sort by value too", report("counters", save("counters.csv", counters())), async (page) => {
    assert.deepEqual(await sorted(page, "Mean"), ["1,200,000", "48,000", "950"]);
});

pageTest("dark mode is dark, and print is not", pair, async (page) => {
    const ground = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "dark" }]);
    assert.equal(await ground(), "rgb(21, 24, 28)");
    await page.emulateMediaType("print");
    assert.equal(await ground(), "rgb(255, 255, 255)");
    assert.equal(await isShown(page, "canvas"), false);
});

pageTest(
    "a narrow window does not scroll sideways",
    `${study}#chapter-1`,
    async (page) => {
        assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= 360);
    },
    { width: 360 },
);
