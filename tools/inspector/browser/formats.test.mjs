// Tools that we did not write must read each profile.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { test } from "node:test";

import { example, launchChromium, patas, temporaryFolder, urlOf } from "./support.mjs";

const require = createRequire(import.meta.url);
const folder = temporaryFolder();

const run = (...words) => patas(["run", ...words], folder);
const perf = (...words) =>
  execFileSync("perf", ["--buildid-dir", folder, ...words], {
    cwd: folder,
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: Infinity,
  });

/** The rows of speedscope's table of functions, the most own weight first. */
async function speedscopeRows(name) {
  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    await page.goto(urlOf(require.resolve("speedscope/dist/release/index.html")));
    await page.setInputFiles("input[type=file]", join(folder, name));
    await page.getByText("Sandwich").click();
    await page.getByText("Symbol Name").waitFor();
    await page.locator("tr").nth(1).waitFor();
    return (await page.locator("tr").allInnerTexts()).slice(1);
  } finally {
    await browser.close();
  }
}

async function loadSnapshot(name) {
  const { config, utils } = require("@memlab/core");
  config.muteConsole = true;
  return utils.getSnapshotFromFile(join(folder, name), { buildNodeIdIndex: true });
}

function objectsOf(heap, name) {
  const found = [];
  heap.nodes.forEach((node) => void (node.type === "object" && node.name === name && found.push(node)));
  return found;
}

/** The edges of a shortest path from a global. As in DevTools, the runtime's own roots do not count. */
function retainerPath(node) {
  const pending = [[node, []]];
  const seen = new Set();
  for (const [held, path] of pending) {
    if (held.nodeIndex === 0) return path;
    if (held.type === "synthetic") continue;
    for (const edge of held.referrers) {
      if (edge.type === "weak" || seen.has(edge.fromNode.id)) continue;
      seen.add(edge.fromNode.id);
      pending.push([edge.fromNode, [edge.type === "element" ? "[]" : edge.name_or_index, ...path]]);
    }
  }
  assert.fail(`nothing holds ${node.name}`);
}

test("speedscope reads a .cpuprofile", async () => {
  run(example("slow/megamorphic.js"), "--cpu-prof", "run.cpuprofile");
  // On a busy machine, the wait for a processor may come first.
  assert.match((await speedscopeRows("run.cpuprofile")).find((row) => !row.includes("(idle)")), /worth/);
});

test("speedscope reads a .heapprofile", async () => {
  const program = "var last; function make() { for (let i = 0; i < 1e6; i++) last = { i }; } make();";
  writeFileSync(join(folder, "make.js"), program);
  run("make.js", "--heap-prof", "run.heapprofile");
  assert.match((await speedscopeRows("run.heapprofile"))[0], /MB[^]*make/);
});

test("memlab finds a planted leak by comparing two snapshots, and gives its retainer path", async () => {
  const program = readFileSync(example("slow/leak.js"), "utf8").replace("20000", "50");
  const more = "writeHeapSnapshot('before.heapsnapshot'); for (let id = 0; id < 7; id++) handle(id);";
  writeFileSync(join(folder, "leak.js"), program + more);
  run("leak.js", "--heap-snapshot", "after.heapsnapshot");
  const [before, later] = [await loadSnapshot("before.heapsnapshot"), await loadSnapshot("after.heapsnapshot")];

  const leaked = objectsOf(later, "Session").filter((node) => !before.getNodeById(node.id));
  assert.equal(objectsOf(before, "Session").length, 50);
  assert.equal(leaked.length, 7);
  const path = ["global lexical variables", "bus", "listeners", "[]", "context", "session"];
  leaked.forEach((node) => assert.deepEqual(retainerPath(node), path));
});

test("a map holds its values by their keys, and a weak map by way of them", async () => {
  const program = `class Strong {} class Weak {}
    var key = {}, table = new WeakMap([[key, new Weak()]]), cache = new Map([["entry", new Strong()]]);`;
  writeFileSync(join(folder, "maps.js"), program);
  run("maps.js", "--heap-snapshot", "maps.heapsnapshot");
  const heap = await loadSnapshot("maps.heapsnapshot");
  const pathTo = (name) => retainerPath(objectsOf(heap, name)[0]);
  assert.deepEqual(pathTo("Strong"), ["global object", "cache", "table", "entry"]);
  assert.deepEqual(pathTo("Weak"), ["global object", "key", "value of this key in a weak table"]);
});

/** Runs a program under perf. The map file that it leaves goes when the tests end. */
function record(name) {
  const command = [resolve(process.env.PATAS), "run", "--perf", "--without-pass=inline", example(`slow/${name}`)];
  perf("record", "-e", "cpu-clock:u", "--no-buildid-cache", "-k", "mono", "-g", ...command);
  for (const [, pid] of readdirSync(folder).join().matchAll(/jit-(\d+)\.dump/g)) {
    process.on("exit", () => rmSync(`/tmp/perf-${pid}.map`, { force: true }));
  }
}

test("perf names a hot JavaScript function by the map, and unwinds to its caller", () => {
  record("megamorphic.js");
  assert.match(perf("report", "--stdio", "--no-children", "-g", "none"), /%.* warp:worth \(.*megamorphic.js:9:1\)/);
  assert.match(perf("script"), /warp:worth .*\n.* \w+:<anonymous> /);
});

test("perf names a hot Lox function and its lines by the jitdump", () => {
  record("shapes.lox");
  perf("inject", "--jit", "-i", "perf.data", "-o", "jitted.data");
  const report = (...options) => perf("report", "-i", "jitted.data", "--stdio", "-g", "none", ...options);
  const [, file] = report("--no-children").match(/%.* (jitted-\S+\.so) .* warp:cover \(/);
  assert.match(report("--no-children", "--dsos", file, "--sort", "dso,srcline"), /shapes.lox:23/);
});
