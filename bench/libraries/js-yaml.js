// Writes the packages' own JSON as YAML and reads it back, and reads what JSON cannot say.
var workload = {
  rounds: 30,
  prepare({ read, digest }) {
    const files = [
      "typescript/lib/ja/diagnosticMessages.generated.json",
      "typescript/lib/typesMap.json",
      "typescript/package.json",
      "marked/package.json",
    ].map((name) => [name, JSON.parse(read(name))]);
    const sample = `
usual: &usual { retries: 0x10, ratio: 1.5e-3, endless: -.inf, 'quoted key': "tab\\t\\u00e9" }
jobs:
  - <<: *usual
    started: 2001-12-14T21:59:43.10-05:00
    script: |+
      kept as
        it is

    note: >-
      folded into
      one line
---
? yes
: [~, no, 1_000, 12:30]
`;

    function roundTrip([name, value]) {
      const text = jsyaml.dump(value);
      if (JSON.stringify(jsyaml.load(text)) !== JSON.stringify(value)) throw new Error(`${name} has changed`);
      return `${name}: ${digest(text)}`;
    }

    function complaint(text) {
      try {
        jsyaml.load(text);
      } catch (error) {
        return error.message;
      }
      throw new Error(`it loaded ${text}`);
    }

    return () => {
      const documents = jsyaml.loadAll(sample, { schema: jsyaml.YAML11_SCHEMA });
      return [...files.map(roundTrip), JSON.stringify(documents), ...["a: 1\na: 2", "- [1, 2"].map(complaint)];
    };
  },
};
