// Text that is hostile, huge or missing.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import {
  abridged,
  assertShows,
  click,
  count,
  example,
  inspect,
  launchChromium,
  press,
  program,
  routeOf,
  textOf,
  visit,
  withPage,
} from "./support.mjs";

const browser = await launchChromium();
after(() => browser.close());

const IMAGE = "<img src=x onerror=console.log(1)>";
const MARKUP = `</script>${IMAGE}<!--\`<script>`;

/** A function of this name reads a property of that name from objects of many shapes. */
const megamorphic = (name) =>
  [
    `const items = Array.from({ length: 40 }, (_, index) => ({ ["k" + index]: 0, "${name}": index }));`,
    `const named = { "${name}"(all) { let sum = 0;`,
    `for (const item of all) sum += item["${name}"]; return [sum]; } };`,
    `for (let round = 0; round < 60000; round++) items.last = named["${name}"](items);`,
  ].join(" ");

test("markup in names, keys and source stays text in every view", async () => {
  const text = `/* ${MARKUP} \u2028 \x01 \u202e */\n${megamorphic(MARKUP).replaceAll("; ", ";\n")}\n`;
  const path = inspect(program(`${IMAGE}.js`, text));
  await withPage(browser, path, "", async (page) => {
    async function assertIsText(selector, expected) {
      assert((await textOf(page, selector)).includes(expected), `${selector} lacks ${expected}`);
      assert.equal(await count(page, "img, body script:not([id]) ~ *:not(dialog), main script"), 0);
    }
    await assertIsText("h1", IMAGE);
    await assertIsText(".finding h3", MARKUP);
    await assertIsText(".functions", MARKUP);
    await press(page, "2");
    await assertIsText(".events", IMAGE);
    await visit(
      page,
      new URLSearchParams({ view: "compile", function: MARKUP, tier: "warp", select: MARKUP }),
    );
    await assertIsText(".picker", MARKUP);
    await assertIsText("[data-pane=bytecode]", MARKUP);
    await press(page, "4");
    await assertIsText(".allocator", IMAGE);
    await visit(page, "view=source&source=0");
    await assertIsText(".row.selected", `/* ${MARKUP} \\u{2028} \\u{1} \\u{202e} */`);
    await press(page, "/");
    await page.keyboard.insertText(MARKUP);
    await assertIsText(".choice", MARKUP);
  });
});

test("the page forbids itself the network", () =>
  withPage(browser, inspect(program("brief.js", "1;")), "", async (page) => {
    const policy = await page.getAttribute("meta[http-equiv=Content-Security-Policy]", "content");
    assert.match(policy, /^default-src 'none';/);
    assert.doesNotMatch(policy, /http|\*|'self'/);
  }));

test("a place is found deep in a long line, after many lines and astral characters", () => {
  const padding = `/*${"😀x".repeat(300000)}*/`;
  const lines = "//\r\n//\r".repeat(100000);
  const text = `\ufeff${lines}${padding}${megamorphic("key")}${padding}`;
  return withPage(browser, inspect(program("minified.js", text)), "", async (page) => {
    const quote = await textOf(page, ".finding:first-of-type .quote");
    assert.match(quote, /^200001….*sum \+= item\["key"\].*…$/);
    assert(quote.length < 200);
    const marked = await textOf(page, ".finding:first-of-type mark");
    assert.match(marked, /^(item|\[|"key")$/);
    await click(page, ".finding .place");
    assert.equal(await page.getAttribute(".row.selected", "data-line"), "200001");
    assert.equal(await count(page, ".row.selected mark"), 1);
    await assertShows(page, ".rows", /of all\) sum \+=|return \[sum\]/);
    assert((await count(page, ".row")) < 100);
    await click(page, "aside .chip");
    assert((await count(page, "[data-pane=source] .row")) < 10);
  });
});

test("what was left out is said to be, and the rest is still shown", async () => {
  const whole = inspect(example("slow/megamorphic.js"));
  const withoutDetail = abridged(whole, (data) => data.omissions.push("All `detail` is left out."));
  await withPage(browser, withoutDetail, "", async (page) => {
    await assertShows(page, ".omissions", /All detail is left out/);
    await click(page, ".finding a", "compiled code");
    await visit(page, `view=compile&function=worth&select=${(await routeOf(page)).select}`);
    await assertShows(page, ".notice", /were left out/);
    await assertShows(page, "[data-pane=source] .lit", /records\[index\]\.price/);
  });
  const withoutText = abridged(whole, (data) => data.sources.forEach((source) => (source.text = null)));
  await withPage(browser, withoutText, "", async (page) => {
    await assertShows(page, ".quote", /text of this file was left out/);
    await click(page, ".finding .place");
    await assertShows(page, ".row.selected", /%12column/);
    await press(page, "j", "3");
    await assertShows(page, ".row.heading", /text was left out/);
    await press(page, "/");
    await page.keyboard.type("worth");
    await assertShows(page, ".choice .kind", /function/);
  });
});
