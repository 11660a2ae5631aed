// Colours files in four languages, and guesses the language of a fifth.
var workload = {
  rounds: 8,
  prepare({ read, digest }) {
    const files = [
      ["acorn/dist/acorn.js", "javascript"],
      ["marked/lib/marked.d.ts", "typescript"],
      ["acorn/CHANGELOG.md", "markdown"],
      ["typescript/package.json", "json"],
    ].map(([name, language]) => ({ name, language, text: read(name) }));
    const unknown = read("@highlightjs/cdn-assets/styles/github.css");
    return () => [
      ...files.map(({ name, language, text }) => `${name}: ${digest(hljs.highlight(text, { language }).value)}`),
      hljs.highlightAuto(unknown).language,
    ];
  },
};
