// Makes Node behave as the other shells do: the file runs as a global script, `print` writes a line, and `read`
// gives the text of a file.
const file = process.argv[2];
globalThis.print = console.log;
globalThis.read = (path) => require("fs").readFileSync(path, "utf8");
require("vm").runInThisContext(read(file), { filename: file });
