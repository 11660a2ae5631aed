// Findings, the timeline, memory, source, and what all views share.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import {
  assertShows,
  click,
  count,
  dataOf,
  example,
  inspect,
  launchChromium,
  press,
  program,
  routeOf,
  settle,
  textOf,
  visit,
  withPage,
} from "./support.mjs";

const megamorphic = inspect(example("slow/megamorphic.js"));
const leak = inspect(example("slow/leak.js"));
const browser = await launchChromium();
after(() => browser.close());

const TAB = "#bar [aria-current=page]";

test("the page opens on a finding, which leads to its source and its compile", () =>
  withPage(browser, megamorphic, "", async (page) => {
    const first = ".finding:first-of-type";
    await assertShows(page, `${first} h3`, /is megamorphic/);
    await assertShows(page, `${first} h3 code`, /^worth$/m);
    await assertShows(page, `${first} .stake b`, /^[\d.]+%$/);
    await assertShows(page, `${first} .quote`, /sum \+= records\[index\]\.price;/);
    assert.equal(await textOf(page, `${first} .quote mark`), "price");
    await assertShows(page, `${first} .evidence`, /Object \{id, price/);
    await assertShows(page, ".summary .legend", /interpreter.*baseline.*warp/);

    await click(page, `${first} .where a`, "megamorphic.js:12");
    await assertShows(page, ".row.selected", /^[\d.]+%12 .*price.*is megamorphic/);
    await assertShows(page, "aside h2", /^worth$/m);
    await assertShows(page, "aside .chip", /baseline/);

    await page.goBack();
    await click(page, `${first} .where a`, "compiled code");
    await assertShows(page, "[data-pane=bytecode] .lit", /GetProperty "price"/);
    await assertShows(page, ".stubs", /call_helper/);
  }));

test("the table of functions leads to their compiles", () =>
  withPage(browser, megamorphic, "view=findings", async (page) => {
    await click(page, ".functions tr:has(a:text-is('worth')) .chip", "baseline");
    await assertShows(page, ".picker", /^worthbaseline/);
  }));

test("the timeline describes events, zooms to a range and lists what is in it", () =>
  withPage(browser, leak, "view=timeline", async (page) => {
    const { timeline, duration } = dataOf(leak);
    await assertShows(page, ".section-head", new RegExp(`Events${timeline.events.length} in this range`));
    assert.equal(await count(page, "[data-track='Heap in use'] path"), 1);

    const lane = await page.locator("[data-track='Minor collections'] .plot").boundingBox();
    const xOf = (at) => lane.x + (lane.width * at) / duration;
    const collection = timeline.events.findLast((event) => event.kind === "minor-collection");
    await page.mouse.move(xOf(collection.at) - 1, lane.y + 10);
    assert((await textOf(page, ".tooltip")).includes(collection.text));

    await page.mouse.move(xOf(duration / 2), lane.y + 10);
    await page.mouse.down();
    await page.mouse.move(xOf(duration * 0.9), lane.y + 10);
    await page.mouse.up();
    const { from, to } = await routeOf(page);
    assert(
      Math.abs(from / duration - 0.5) < 0.01 && Math.abs(to / duration - 0.9) < 0.01,
      `${from} to ${to}`,
    );
    const within = timeline.events.filter((event) => event.at >= from && event.at - event.duration <= to);
    await assertShows(page, ".section-head", new RegExp(`Events${within.length} in this range`));

    await press(page, "0");
    await page.selectOption("select", "compile");
    assert.deepEqual(new Set(await page.locator(".event .kind").allTextContents()), new Set(["compile"]));
    await click(page, ".event:has-text('compiled handle') .to-compile a");
    await assertShows(page, ".picker", /^handle/);
  }));

test("the shares of a range are those of its slices", async () => {
  const { timeline, states } = dataOf(leak);
  const index = timeline.times.findIndex((times) => times.filter(Boolean).length === 1);
  const only = states[timeline.times[index].findIndex(Boolean)].name;
  const [from, to] = [0.1, 0.9].map((part) => ((index + part) * timeline.slice).toFixed(3));
  await withPage(browser, leak, `view=timeline&from=${from}&to=${to}`, async (page) => {
    assert.equal(await textOf(page, ".shares li:not(.muted)"), `${only} 100%`);
  });
});

test("the memory view shows who leaks, and through which calls", () =>
  withPage(browser, leak, "view=memory", async (page) => {
    const leaker = ".allocator:has-text('(object elements)'):has-text('leak.js:5')";
    await assertShows(page, `${leaker} td:last-child`, /^[\d.]+ MB$/);
    assert((await count(page, "[data-track=Alive] path")) > 2);
    await click(page, `${leaker} button`);
    await assertShows(page, ".stack", /Session leak\.js:5.*handle leak\.js:12.*new Session\(id\)/);
    assert.equal(await count(page, "[data-track=Alive] path"), 2);
    const chosen = Number((await routeOf(page)).allocator);
    await press(page, "j");
    assert.equal((await routeOf(page)).allocator, String(chosen + 1));
  }));

test("search finds functions, findings and text", () =>
  withPage(browser, megamorphic, "", async (page) => {
    await press(page, "/");
    await page.keyboard.type("WORTH");
    const kinds = new Set(await page.locator(".choice .kind").allTextContents());
    assert.deepEqual(kinds, new Set(["function", "finding", "source"]));
    await page.locator("dialog input").fill("fields[(index");
    await press(page, "Enter");
    assert.equal(await count(page, "dialog[open]"), 0);
    assert.deepEqual(await routeOf(page), { view: "source", source: "0", line: "5", column: "57" });
    await press(page, "j");
    await assertShows(page, ".row.selected", /return made/);
  }));

test("keys change the view, list themselves, and change the theme", () =>
  withPage(browser, megamorphic, "", async (page) => {
    for (const [index, title] of ["Findings", "Timeline", "Compiles", "Memory", "Source"].entries()) {
      await press(page, String(index + 1));
      assert.equal(await textOf(page, TAB), title);
    }
    await press(page, "?");
    await assertShows(page, "dialog", /Next or previous line.*Search/);
    await press(page, "Escape");

    const isDark = () =>
      page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)) < 128);
    assert(!(await isDark()));
    await page.emulateMedia({ colorScheme: "dark" });
    assert(await isDark());
    await press(page, "t");
    assert(!(await isDark()));
    await page.getByRole("button", { name: "Light or dark" }).click();
    assert(await isDark());
  }));

test("a bad hash falls back to something sensible", () =>
  withPage(browser, megamorphic, "", async (page) => {
    const fallbacks = {
      "view=constructor&%zz&finding=-1": "Findings",
      "view=timeline&from=9&to=1&kind=x": "Timeline",
      "view=compile&compile=1e9&pass=none&select=node:x&graph=dependence&root=?&depth=0&lir=x": "Compiles",
      "view=compile&select=assembly:999999&hide=source,bytecode,mir,lir,assembly": "Compiles",
      "view=compile&select=block:999&pass=999": "Compiles",
      "view=memory&allocator=length": "Memory",
      "view=source&place=__proto__": "Source",
      "view=source&source=0&line=99999&column=99999": "Source",
    };
    for (const [hash, title] of Object.entries(fallbacks)) {
      await visit(page, hash);
      await press(page, "j");
      assert.equal(await textOf(page, TAB), title, hash);
    }
    await visit(page, "view=compile&function=missing");
    await assertShows(page, ".notice", /no such compile/);
  }));

test("no view is wider than a window of 1100 pixels", () =>
  withPage(browser, leak, "", async (page) => {
    await page.setViewportSize({ width: 1100, height: 700 });
    await settle(page);
    for (const key of "12345") {
      await press(page, key);
      const excess = await page.$$eval("html, main, .card", (all) =>
        all.map((it) => it.scrollWidth - it.clientWidth),
      );
      assert.equal(Math.max(...excess), 0, `view ${key}`);
    }
  }));

test("each view says so when it has nothing to show", () =>
  withPage(browser, inspect(program("brief.js", "1;")), "", async (page) => {
    await assertShows(page, ".empty", /Nothing stands out/);
    await press(page, "2", "3");
    await assertShows(page, ".empty", /Nothing was compiled/);
    await press(page, "4", "5");
    assert.equal(await textOf(page, TAB), "Source");
  }));
