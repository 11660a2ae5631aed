// Turns the packages' own Markdown into HTML, plainly and with an extension.
var workload = {
  rounds: 60,
  prepare({ read, digest }) {
    const readmes = ["acorn", "js-yaml", "lodash", "marked", "typescript"].map((name) => `${name}/README.md`);
    const pages = [...readmes, "acorn/CHANGELOG.md", "typescript/SECURITY.md"].map((name) => [name, read(name)]);
    const sample = [
      "| Tier | Speed |\n|:--|--:|\n| *Warp* | `a < b` |\n| ~~none~~ | ==fast== |",
      "> 1. [x] ***nested** stress* and <kbd>HTML</kbd>\n>    - www.example.com, [a link][key] &copy; é 🐒",
      '[key]: </some path> "Its title"',
    ].join("\n\n");

    const highlight = {
      name: "highlight",
      level: "inline",
      start: (text) => text.indexOf("=="),
      tokenizer(text) {
        const match = /^==(?<inside>[^=]+)==/.exec(text);
        if (match) return { type: "highlight", raw: match[0], tokens: this.lexer.inlineTokens(match.groups.inside) };
      },
      renderer(token) {
        return `<mark>${this.parser.parseInline(token.tokens)}</mark>`;
      },
    };
    const extended = new marked.Marked({ extensions: [highlight], breaks: true });

    return () => [
      ...pages.map(([name, text]) => `${name}: ${digest(marked.parse(text))}; ${digest(extended.parse(text))}`),
      extended.parse(sample).trimEnd(),
    ];
  },
};
