// Parses a script, a module and a minified module, and some text that is wrong.
var workload = {
  rounds: 10,
  prepare({ read, digest }) {
    const files = [
      ["lodash/lodash.js", "script"],
      ["acorn/dist/acorn.mjs", "module"],
      ["marked/lib/marked.esm.js", "module"],
    ].map(([name, sourceType]) => ({ name, sourceType, text: read(name) }));
    const mistakes = ["let a; let a;", "class A { m() { this.#b; } }", "/(?<n>a)(?<n>b)/", "async () => { for await (x in y); }"];

    // Counts the nodes of each type, folds their places into one number, and lists their names and values.
    function survey(node, census) {
      census.types.set(node.type, (census.types.get(node.type) ?? 0) + 1);
      census.places = (Math.imul(census.places, 31) + node.start + node.loc.end.line + node.loc.end.column) | 0;
      if (node.type === "Identifier" || node.type === "Literal") census.leaves.push(node.name ?? String(node.value));
      for (const child of Object.values(node).flat()) {
        if (child instanceof acorn.Node) survey(child, census);
      }
      return census;
    }

    function parse({ name, sourceType, text }) {
      const comments = [];
      const tree = acorn.parse(text, { ecmaVersion: 2025, sourceType, locations: true, onComment: comments });
      const { types, places, leaves } = survey(tree, { types: new Map(), places: 0, leaves: [] });
      return `${name}: ${comments.length} comments, places ${places}, leaves ${digest(leaves.join())}\n  ${[...types].join(" ")}`;
    }

    function complaint(text) {
      try {
        acorn.parse(text, { ecmaVersion: 2025 });
      } catch (error) {
        return `${error.name}: ${error.message}`;
      }
      throw new Error(`it parsed ${text}`);
    }

    return () => [...files.map(parse), ...mistakes.map(complaint)];
  },
};
