// The compile view: links between its panes, and its two graphs.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import {
  assertShows,
  click,
  count,
  dataOf,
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

// It has nested loops, a call to inline, work to hoist and to share, and a load that follows a store.
const file = program(
  "grid.js",
  `function mix(value) {
  return value ^ 21845;
}
function sweep(cell, rows, scale) {
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < 9; column++) {
      const step = (scale | 3) + (scale | 3);
      if (column & 1) cell.total = mix(cell.total + step) & 65535;
    }
  }
  return cell.total;
}
for (let round = 0; round < 200000; round++) sweep({ total: 0 }, 8, round & 7);
`,
);
const grid = inspect(file, "--without-pass", "peel");
const browser = await launchChromium();
after(() => browser.close());

// Which compile is hottest depends on samples, so this names the last one that calls enter.
const { compiles, functions } = dataOf(grid);
const sweep = compiles.findLastIndex(
  (it) => functions[it.function].name === "sweep" && it.loopHeader === null,
);
const SWEEP = `view=compile&compile=${sweep}`;
const XOR_INSTRUCTION = /xor .*0x5555|eor /;
const PASS = ".pass[aria-pressed=true]";
const pane = (name) => `[data-pane=${name}]`;
const lit = (name) => `${pane(name)} :is(.lit, .selected)`;

/** Opens `sweep` in a window so tall that its whole graph can be read. */
const withSweep = (parameters, use) =>
  withPage(browser, grid, "", async (page) => {
    await page.setViewportSize({ width: 1600, height: 3200 });
    await visit(page, `${SWEEP}&${parameters}`);
    await use(page);
  });

/** By the value of a data attribute, where each element that has it is on the screen. */
const rectangles = (page, name) =>
  page.$$eval(
    `[data-${name}]`,
    (all, name) =>
      Object.fromEntries(all.map((it) => [it.dataset[name], it.getBoundingClientRect().toJSON()])),
    name,
  );
const intersect = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
const encloses = (a, b) => a.left < b.left && b.right < a.right && a.top < b.top && b.bottom < a.bottom;

test("a selection in any pane lights up all the others", () =>
  withSweep("", async (page) => {
    const marks = {
      source: /value \^ 21845/,
      bytecode: /Xor/,
      mir: /xor/,
      lir: /xor/,
      assembly: XOR_INSTRUCTION,
    };
    for (const [from, mark] of Object.entries(marks)) {
      await click(page, `${pane(from)} :is(.row, .node)`, mark);
      assert.equal(await count(page, `${pane(from)} .selected`), 1, from);
      for (const [to, expected] of Object.entries(marks)) await assertShows(page, lit(to), expected);
      assert.doesNotMatch(await textOf(page, lit("source")), /for \(/);
      await press(page, "Escape");
      assert.equal(await count(page, ".lit, .kin, .selected"), 0);
    }
  }));

test("a selection scrolls the other panes to what it lights", () =>
  withPage(browser, grid, `${SWEEP}&select=line:0.11`, async (page) => {
    await page.setViewportSize({ width: 1440, height: 600 });
    await settle(page);
    await visit(page, `${SWEEP}&select=line:0.2`);
    for (const name of ["source", "bytecode", "mir", "lir", "assembly"]) {
      const boxes = (selector) =>
        page.$$eval(selector, (all) => all.map((it) => it.getBoundingClientRect().toJSON()));
      const [window] = await boxes(`${pane(name)} :is(.rows, .viewport)`);
      assert(
        (await boxes(lit(name))).some((row) => intersect(row, window)),
        name,
      );
    }
  }));

test("a call leads to all that was inlined for it, and remarks are at their lines", () =>
  withSweep("pass=inline", async (page) => {
    await click(page, `${pane("bytecode")} .row`, /= Call /);
    await assertShows(page, lit("source"), /value \^ 21845/);
    await assertShows(page, lit("assembly"), XOR_INSTRUCTION);
    await assertShows(page, ".remarks", /line 8mix inlined/);
    await assertShows(page, `${pane("source")} [data-select='line:0.8'] ~ .row .remark-note`, /mix inlined/);
  }));

test("a node that was replaced leads to its successor, and back", () =>
  withSweep("pass=build", async (page) => {
    const ors = ".node:has(.op:text-matches('^int<or'))";
    const [kept, dropped] = await page.$$eval(ors, (all) => all.map((it) => it.dataset.node));
    await click(page, `[data-node='${dropped}']`);
    await assertShows(page, lit("assembly"), /orr? /);
    await click(page, ".history button", `replaced with v${kept}`);
    assert.equal(await count(page, `.node.removed.selected[data-node='${dropped}']`), 1);
    await click(page, `.node.lit[data-node='${kept}']`);
    await click(page, ".pass", "build");
    assert.equal(await count(page, `.node.lit[data-node='${dropped}']`), 1);
  }));

test("blocks hold still and apart through all passes, whose counts match their marks", () =>
  withSweep("pass=0", async (page) => {
    await press(page, "-");
    const [seen, totals] = [{}, { added: 0, removed: 0, moved: 0 }];
    let earlier = [];
    for (let index = 0; index < (await count(page, "button.pass")); index++) {
      const blocks = Object.entries(await rectangles(page, "block"));
      assert(blocks.length > 4);
      for (const [id, box] of blocks) {
        assert.deepEqual([box.x, box.y], (seen[id] ??= [box.x, box.y]), `block${id} in pass ${index}`);
        assert(
          blocks.every(([other, its]) => other === id || !intersect(box, its)),
          `block${id} overlaps`,
        );
      }
      for (const change of Object.keys(totals)) {
        const marked = await count(page, `.node.${change}, .block.${change}`);
        assert.equal(
          marked,
          Number((await textOf(page, `${PASS} .${change}`)).slice(1)),
          `${change} ${index}`,
        );
        totals[change] += marked;
      }
      for (const id of earlier) assert(blocks.some(([own]) => own === id), `block${id} vanished in ${index}`);
      const present = await page.locator(".block:not(.removed)").all();
      earlier = await Promise.all(present.map((block) => block.getAttribute("data-block")));
      await page.keyboard.press("}");
    }
    assert(
      Object.values(totals).every((total) => total > 0),
      JSON.stringify(totals),
    );
  }));

test("loops are nested boxes with back edges, out of which licm moves code", () =>
  withSweep("pass=licm", async (page) => {
    const [[, outer], [header, inner]] = Object.entries(await rectangles(page, "loop"));
    assert(encloses(outer, inner));
    assert(encloses(inner, (await rectangles(page, "block"))[header]));
    assert((await count(page, `.arrow.back[data-edge$='-${header}']`)) > 0);
    const hoisted = await page.locator(".node.moved", { hasText: "int<or" }).boundingBox();
    assert(hoisted.y < inner.top);
    await assertShows(page, ".node.guard", /◆guard_shape/);
  }));

test("the graph pans, and from afar leaves out its text", () =>
  withPage(browser, grid, `${SWEEP}&pass=0`, async (page) => {
    const inSight = await count(page, ".block");
    const plane = await page.locator(".plane").boundingBox();
    const { x, y } = await page.locator(".viewport").boundingBox();
    await page.mouse.move(x + 200, y + 200);
    await page.mouse.down();
    await page.mouse.move(x + 230, y + 250);
    await page.mouse.up();
    const moved = await page.locator(".plane").boundingBox();
    assert.deepEqual([moved.x - plane.x, moved.y - plane.y], [30, 50]);
    assert.equal((await routeOf(page)).select, undefined);
    await click(page, ".graph-tools button", "Fit");
    assert((await count(page, ".block.far")) > inSight);
    assert.equal(await count(page, ".node"), 0);
  }));

test("a load depends on its object by data, and round the loop on a store by effect", () =>
  withSweep("pass=licm", async (page) => {
    const idOf = (op) => page.locator(".node", { hasText: op }).first().getAttribute("data-node");
    const [load, store] = [await idOf(/load_at<\w+_slot>/), await idOf(/store_at<\w+_slot>/)];
    await click(page, `[data-node='${load}']`);
    await press(page, "d");
    assert.equal(await count(page, `.arrow.effect[data-dependence='${store}-${load}']`), 1);
    assert((await count(page, `.arrow.data[data-dependence$='-${load}']`)) > 0);
    const before = await count(page, ".dependence-card");
    await click(page, "button", "Deeper");
    assert((await count(page, ".dependence-card")) > before);

    // A loop's counter comes from its start and from its own increment.
    await visit(page, `${SWEEP}&pass=licm&graph=dependence&depth=1`);
    await assertShows(page, ".graph .empty", /Select a value/);
    await press(page, "f");
    await click(page, ".block:has-text('loop header') .node.parameter");
    await click(page, "button", "Dependence");
    await assertShows(page, ".dependence-card", /int<add/);
    assert((await count(page, `.arrow.data[data-dependence$='-${(await routeOf(page)).root}']`)) >= 2);
  }));

test("keys step through passes, selections and compiles", () =>
  withPage(browser, grid, `${SWEEP}&pass=0`, async (page) => {
    const names = await page.locator("button.pass:not(.idle) .name").allTextContents();
    assert((await count(page, ".pass.idle")) > 0);
    for (const name of names.slice(1, 6)) {
      await press(page, "]");
      assert.equal(await textOf(page, `${PASS}:not(.idle) .name`), name);
    }
    await press(page, "n");
    await assertShows(page, ".node.selected .change", /\S/);
    await press(page, "Escape", "l", "l", "j", "j");
    assert.equal((await routeOf(page)).select, "assembly:1");
    const title = await textOf(page, ".picker");
    await press(page, ".");
    assert.notEqual(await textOf(page, ".picker"), title);
    await press(page, ",");
    assert.equal(await textOf(page, ".picker"), title);
  }));

test("a link restores the pass, the selection and the panes, and Back undoes a step", () =>
  withPage(browser, grid, "view=compile&function=sweep&tier=warp&pass=licm", async (page) => {
    await assertShows(page, ".picker", /^sweepwarp/);
    await assertShows(page, PASS, /^licm/);
    await click(page, "button", "Virtual");
    await page.getByRole("button", { name: "Hide Bytecode" }).click();
    const narrow = await page.locator(pane("assembly")).boundingBox();
    await page.getByRole("button", { name: "Widen Assembly" }).click();
    await click(page, ".node.moved");
    const shown = () => textOf(page, ".selected, [aria-pressed=true], .selection-bar");
    const before = await shown();
    await page.reload();
    await settle(page);
    assert.equal(await shown(), before);
    assert(await page.locator(pane("bytecode")).isHidden());
    assert((await page.locator(pane("assembly")).boundingBox()).width > narrow.width);
    await page.goBack();
    await settle(page);
    assert.equal(await count(page, ".selected"), 0);
  }));

test("search finds an instruction, and the chooser finds a baseline compile, which has no graph", () =>
  withPage(browser, grid, SWEEP, async (page) => {
    await press(page, "/");
    await page.keyboard.type("xor");
    await assertShows(page, ".choice .kind", /MIR[^]*bytecode[^]*LIR[^]*assembly/);
    await press(page, "Enter");
    await assertShows(page, ".node.selected", /xor/);

    await press(page, "c");
    await page.keyboard.type("mix baseline");
    assert.equal(await count(page, ".choice"), 1);
    await click(page, ".choice");
    assert.equal(await textOf(page, ".pane h2"), "Source\nBytecode\nAssembly");
    await click(page, `${pane("bytecode")} .row`, /Xor/);
    await assertShows(page, lit("assembly"), /site BitXor/);
  }));

test("samples are laid over source and assembly", () =>
  withPage(browser, grid, "view=compile", async (page) => {
    for (const name of ["source", "assembly"]) await assertShows(page, `${pane(name)} .heat.sampled`, /\d%/);
  }));

test("the IR of another code generator is shown as it is", () =>
  withPage(
    browser,
    inspect(file, "--backend", "cranelift"),
    "view=compile&function=sweep&tier=warp",
    async (page) => {
      await assertShows(page, `${pane("lir")} .pane-head`, /another generator's IR/);
      await click(page, `${pane("lir")} .row`, "block0");
      await assertShows(page, ".selection-bar", /Nothing is linked to this/);
    },
  ));
