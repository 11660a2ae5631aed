// Compresses and mangles two libraries.
var workload = {
  rounds: 2,
  prepare({ read, digest }) {
    const files = ["acorn/dist/acorn.js", "decimal.js/decimal.js"].map((name) => [name, read(name)]);
    return () => files.map(([name, text]) => `${name}: ${digest(Terser.minify_sync(text).code)}`);
  },
};
