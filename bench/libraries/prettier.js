// Formats a script, a minified script and a style sheet.
var workload = {
  rounds: 3,
  prepare({ read, digest }) {
    const files = [
      ["decimal.js/decimal.js", "babel"],
      ["marked/lib/marked.esm.js", "babel"],
      ["@highlightjs/cdn-assets/styles/github.css", "css"],
    ].map(([name, parser]) => ({ name, parser, text: read(name) }));
    const plugins = Object.values(prettierPlugins);
    const format = async ({ name, parser, text }) => `${name}: ${digest(await prettier.format(text, { parser, plugins }))}`;
    return () => Promise.all(files.map(format));
  },
};
