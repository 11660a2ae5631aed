// Making reports with `patas`, and opening them in Chromium.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

const EXAMPLES = fileURLToPath(new URL("../../../examples/", import.meta.url));
const QUIET_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"];
const REPORT_DATA = /(?<=<script type="application\/json" id="report">).*?(?=<\/script>)/s;

export const VIEWPORT = { width: 1440, height: 900 };

/** The path of one of the project's examples. */
export const example = (name) => join(EXAMPLES, name);

/** A new folder, which is removed when the process ends. */
export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "patas-inspector-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Writes a program to a new folder, and gives its path. */
export function program(name, text) {
  const path = join(temporaryFolder(), name);
  writeFileSync(path, text);
  return path;
}

/** Runs `patas` in a folder, and gives what it printed. */
export function patas(args, cwd) {
  assert(process.env.PATAS, "set PATAS to the path of the patas binary");
  return execFileSync(resolve(process.env.PATAS), args, { cwd, encoding: "utf8", stdio: "pipe" });
}

/** Gives the path of a program's report. Compiles are on the main thread, so they are the same each time. */
export function inspect(file, ...options) {
  const folder = temporaryFolder();
  patas(["inspect", file, "--main-thread", ...options, "-o", "page.html"], folder);
  return join(folder, "page.html");
}

/** The data of a page, without the details of its compiles. */
export const dataOf = (path) => JSON.parse(REPORT_DATA.exec(readFileSync(path, "utf8"))[0]);

/** A copy of a page as a far larger run would give it: with no details, and its data changed by `change`. */
export function abridged(path, change) {
  const data = dataOf(path);
  change(data);
  const html = readFileSync(path, "utf8")
    .replace(/<script type="application\/gzip" id="detail-\d+">.*?<\/script>/gs, "")
    .replace(REPORT_DATA, () => JSON.stringify(data).replaceAll("<", "\\u003c"));
  return program("page.html", html);
}

export function launchChromium() {
  const candidates = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = candidates.find((path) => existsSync(path));
  assert(executablePath, "there is no chromium on PATH");
  return chromium.launch({ executablePath, args: QUIET_FLAGS });
}

export const urlOf = (path, hash = "") => `${pathToFileURL(path)}#${hash}`;

/** Opens a page for `use`, and fails if it logs anything, throws, or asks for anything but itself. */
export async function withPage(browser, path, hash, use) {
  const page = await browser.newPage({ viewport: VIEWPORT, colorScheme: "light" });
  page.setDefaultTimeout(15000);
  const complaints = [];
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.stack));
  page.on("request", (request) => {
    if (request.url().split("#")[0] !== pathToFileURL(path).href) complaints.push(request.url());
  });
  try {
    await page.goto(urlOf(path, hash));
    await settle(page);
    await use(page);
  } finally {
    await page.close();
    assert.deepEqual(complaints, []);
  }
}

/** Waits until the page has dealt with what has happened to it, and has been drawn. */
export async function settle(page) {
  const nextFrame = () => new Promise((done) => setTimeout(() => requestAnimationFrame(() => done())));
  await page.evaluate(nextFrame);
  await page.waitForSelector("#view[aria-busy=false]", { state: "attached" });
  await page.evaluate(nextFrame);
}

/** Goes to another hash of the same page. */
export async function visit(page, hash) {
  await page.goto(`${page.url().split("#")[0]}#${hash}`);
  await settle(page);
}

export async function click(page, selector, hasText) {
  await page.locator(selector, { hasText }).first().click();
  await settle(page);
}

export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
  await settle(page);
}

/** The parameters in the page's hash. */
export const routeOf = async (page) =>
  Object.fromEntries(new URLSearchParams(await page.evaluate(() => location.hash.slice(1))));

export const count = (page, selector) => page.locator(selector).count();

/** The text of all that matches, a line each. */
export const textOf = async (page, selector) => (await page.locator(selector).allTextContents()).join("\n");

export const assertShows = async (page, selector, pattern) =>
  assert.match(await textOf(page, selector), pattern);
