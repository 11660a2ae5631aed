// Makes Node behave as the other shells do: the file runs as a global script, and `print` writes a line.
const file = process.argv[2];
globalThis.print = console.log;
require("vm").runInThisContext(require("fs").readFileSync(file, "utf8"), { filename: file });
