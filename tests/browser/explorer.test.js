// The explorer: what it draws, and how it moves.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { isShown, pageTest, paintedWords, press, report, save, textOf, textsOf } from "./support.js";
import { bouncing, cutNames, twoGpus } from "./traces.js";

const HOSTILE = "</script><img src=x onerror=alert(1)><!--`";
const everyRow = readFileSync("tests/fixtures/recording/every-row.csv", "utf8");
const small = report("small", save("small.csv", everyRow.replace("void add<float>", HOSTILE)));
const pair = report("pair", "samples/diffusion3d");
const bounces = report("bounces", save("bounces.csv", bouncing()), "--name", "0x7f0000000000+2MiB=grid");

const readout = (page) => textOf(page, ".readout");
const untilChanged = (page, was) =>
    page.waitForFunction((before) => document.querySelector(".readout").textContent !== before, {}, was);

/** The stretches of time and of the page map that the address gives. */
const viewOf = (page) =>
    page.evaluate(() => {
        const query = new URLSearchParams(location.hash.split("?")[1]);
        return Object.fromEntries([...query].map(([name, ends]) => [name, ends.split(",").map(Number)]));
    });

async function pointAt(page, x, y) {
    const box = await (await page.$("canvas")).boundingBox();
    await page.mouse.move(box.x + x, box.y + y);
    return { x: box.x + x, y: box.y + y };
}

pageTest(
    "after a click the wheel zooms, dragging pans, and a key resets",
    `${pair}#explorer-1`,
    async (page) => {
        const picture = () => page.$eval("canvas", (canvas) => canvas.toDataURL());
        const [home, homePicture] = [await readout(page), await picture()];
        const { x, y } = await pointAt(page, 600, 10);
        await page.mouse.click(x, y);
        await page.mouse.wheel({ deltaY: -100 });
        await untilChanged(page, home);
        const zoomed = await readout(page);
        await page.mouse.down();
        await page.mouse.move(x - 50, y);
        await page.mouse.up();
        assert.notEqual(await readout(page), zoomed);
        assert.notEqual(await picture(), homePicture);
        await press(page, "0");
        assert.equal(await readout(page), home);
    },
);

pageTest("after a jump to the explorer the wheel scrolls", bounces, async (page) => {
    await page.click(".finding a");
    await page.waitForSelector("canvas:focus");
    const [shown, top] = [await readout(page), await page.evaluate(() => scrollY)];
    await pointAt(page, 600, 100);
    await page.mouse.wheel({ deltaY: -100 });
    await page.waitForFunction((was) => scrollY < was, { timeout: 10000 }, top);
    assert.equal(await readout(page), shown);
});

pageTest(
    "keys close on the selected record, in time and in addresses",
    `${bounces}#explorer-1`,
    async (page) => {
        await press(page, "ArrowDown", "n", "n", "n");
        const told = await textOf(page, ".tip");
        assert.match(told, /grid \+ 1\.50 MiB, at 0x7f0000180000\nat 11\.0257 ms/);
        await press(page, ..."++++++iii");
        const { t, a0 } = await viewOf(page);
        assert.ok(t[0] < 11025728 && t[1] > 11034728 && t[1] - t[0] < 600000, `${t}`);
        assert.ok(a0[0] >= 65536 && a0[1] - a0[0] === 16384, `${a0}`);
        assert.ok((await isShown(page, ".tip")) && (await textOf(page, ".tip")) === told);
        await page.keyboard.down("Shift");
        await press(page, "ArrowUp");
        await page.keyboard.up("Shift");
        assert.ok((await viewOf(page)).a0[0] > a0[0]);
        await press(page, ..."ooo");
        assert.equal((await viewOf(page)).a0, undefined);
    },
);

pageTest("the page map leaves out unused addresses, names arrays and has a key", bounces, async (page) => {
    await page.click(".finding a");
    await page.waitForSelector("canvas:focus");
    assert.match(await readout(page), /, 128 KiB of pages$/);
    const words = await paintedWords(page);
    assert.ok(words.includes("1.44 MiB left out") && words.includes("grid"), `${words}`);
    const painted = await page.$eval("canvas", (canvas) => {
        const column = canvas
            .getContext("2d")
            .getImageData(canvas.width - 99, canvas.height - 240, 1, 210).data;
        return column.filter((alpha, index) => index % 4 === 3 && alpha).length;
    });
    assert.ok(painted > 200, `${painted} of 210 lines are painted`);
    assert.deepEqual(await textsOf(page, ".key li"), [
        "To GPU",
        "To CPU",
        "Last moved to a GPU",
        "Last moved to the CPU",
    ]);
});

pageTest(
    "each GPU has its lanes, in order, and its own kernel in tooltips",
    `${report("gpus", save("gpus.csv", twoGpus()))}#explorer-1`,
    async (page) => {
        const lanes = (await paintedWords(page)).filter((words) => words.includes("·"));
        assert.deepEqual(lanes, ["GPU 0 · To GPU", "GPU 0 · Kernel", "GPU 1 · To GPU", "GPU 1 · Kernel"]);
        await press(page, "ArrowDown");
        assert.match(await textOf(page, ".tip"), /\(GPU 0\)\n[^]*during on_zero$/);
        await press(page, "ArrowDown", "ArrowDown");
        assert.match(await textOf(page, ".tip"), /\(GPU 1\)\n[^]*during on_one$/);
    },
);

pageTest(
    "where names are cut, contexts get the lanes and the top says so",
    `${report("cut", save("cut.txt", cutNames()))}#explorer-1`,
    async (page) => {
        const lanes = (await paintedWords(page)).filter((words) => /Kernel|To GPU/.test(words));
        assert.deepEqual(lanes, ["Context 1 · Kernel", "Context 2 · Kernel", "To GPU"]);
        assert.match(await textOf(page, "#conclusion .warnings"), /cannot be told apart/);
        await press(page, "ArrowDown", "ArrowUp");
        assert.match(await textOf(page, ".tip"), /during 2 kernels$/);
    },
);

pageTest("remote mappings are not called thrashing", `${small}#explorer-1`, async (page) => {
    const lanes = (await paintedWords(page)).filter((words) => /Thr|Remote/.test(words)).join();
    assert.deepEqual(lanes.match(/Thr\w+|Remote maps/g).sort(), ["Remote maps", "Thrashing", "Throttling"]);
});

pageTest("merged detail is owned up to", pair, async (page) => {
    assert.match(await textOf(page, ".explorer"), /Detail was merged in To CPU \(32,768 records in/);
});

pageTest(
    "the keyboard and the pointer give kernel, bytes and address",
    `${small}#explorer-1`,
    async (page) => {
        await press(page, "ArrowDown", "n", "n", "n");
        const told = await textOf(page, ".tip");
        assert.match(told, /^Migration to GPU \(GPU 0\)\n2 MiB\n.*0x7f0000200000\ncause: user prefetch\n/);
        assert.ok(told.includes(`during ${HOSTILE}`));
        const tip = await (await page.$(".tip")).boundingBox();
        await press(page, "Escape");
        assert.equal(await isShown(page, ".tip"), false);
        await page.mouse.move(tip.x, tip.y - 15);
        assert.equal(await textOf(page, ".tip"), told);
        assert.ok(await isShown(page, ".tip"));
    },
);
