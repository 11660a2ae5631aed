// Saves a screenshot of each view of a report, in light and in dark, as FOLDER/NAME-THEME.png.

import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";

import { VIEWPORT, launchChromium, settle, urlOf } from "./support.mjs";

const USAGE = `usage: node screenshots.mjs REPORT.html FOLDER [NAME=HASH]...
With no NAME=HASH, such as 'licm=view=compile&pass=licm', it takes each view.`;

/** The compile is that of the first finding, and the dependences are those of its hottest node. */
async function usualViews(page) {
  const toCompile = page.locator(".finding a[href^='#view=compile']");
  const compile = (await toCompile.count())
    ? (await toCompile.first().getAttribute("href")).slice(1)
    : "view=compile";
  const root = await page.evaluate(async (hash) => {
    const shown = compileIn(routeOf(`#${hash}`));
    const code = shown && readCompile(shown, await unpackDetail(shown));
    return code && [...code.timeByNode].sort((a, b) => b[1] - a[1])[0]?.[0];
  }, compile);
  const views = ["findings", "timeline", "memory", "source"].map((name) => [name, `view=${name}`]);
  const dependence = ["dependence", `${compile}&graph=dependence&select=node:${root}`];
  return [...views, ["compile", compile], ...(root === undefined ? [] : [dependence])];
}

const [report, folder, ...named] = process.argv.slice(2);
if (!folder || !existsSync(report) || named.some((it) => !/^[\w-]+=/.test(it))) {
  console.error(folder && !existsSync(report) ? `there is no file ${report}` : USAGE);
  process.exit(2);
}

mkdirSync(folder, { recursive: true });
const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: VIEWPORT });
  await page.goto(urlOf(report));
  await settle(page);
  const views = named.length > 0 ? named.map((it) => it.split(/=#?(.*)/s, 2)) : await usualViews(page);
  for (const [name, hash] of views) {
    // A fresh load shows just what a link would.
    await page.goto("about:blank");
    await page.goto(urlOf(report, hash));
    for (const colorScheme of ["light", "dark"]) {
      const path = join(folder, `${name}-${colorScheme}.png`);
      await page.emulateMedia({ colorScheme });
      await settle(page);
      await page.screenshot({ path });
      console.log(path);
    }
  }
} finally {
  await browser.close();
}
