// Type-checks the TypeScript sources of marked, which its source map holds, and emits scripts and declarations.
// One more file misuses them, so that the checker has errors to explain.
var workload = {
  rounds: 3,
  prepare({ read, digest }) {
    const map = JSON.parse(read("marked/lib/marked.esm.js.map"));
    const sources = new Map(map.sources.map((name, i) => [name.slice("..".length), map.sourcesContent[i]]));
    // The map lacks the modules that have only types, so the published declarations stand in, not quite perfectly.
    sources.set("/src/published.d.ts", read("marked/lib/marked.d.ts"));
    for (const name of ["Tokens", "MarkedOptions"]) sources.set(`/src/${name}.ts`, `export type * from "./published.js";`);
    sources.set("/src/console.d.ts", "declare const console: Record<string, (...values: unknown[]) => void>;");
    sources.set(
      "/src/misuse.ts",
      `import { _Lexer } from "./Lexer.ts";
       type Pairs<T> = { [K in keyof T]: [K, T[K]] }[keyof T];
       const pair: Pairs<{ depth: number; text: string }> = ["depth", "deep"];
       export async function* count(text?: string) { yield new _Lexer().lex(text).lenght; }`,
    );
    const options = {
      target: ts.ScriptTarget.ES2017,
      module: ts.ModuleKind.CommonJS,
      lib: ["lib.es2023.d.ts"],
      types: [],
      strict: true,
      declaration: true,
      sourceMap: true,
      rewriteRelativeImportExtensions: true,
      outDir: "/out",
    };
    const readFile = (name) => (name.startsWith("/lib/") ? read(`typescript${name}`) : sources.get(name));

    return () => {
      const emitted = [];
      const host = {
        readFile,
        fileExists: (name) => sources.has(name),
        getSourceFile(name, target) {
          const text = readFile(name);
          return text === undefined ? undefined : ts.createSourceFile(name, text, target);
        },
        writeFile: (name, text) => emitted.push(`${name}: ${digest(text)}`),
        getDefaultLibFileName: () => "/lib/lib.d.ts",
        getCurrentDirectory: () => "/",
        getCanonicalFileName: (name) => name,
        useCaseSensitiveFileNames: () => true,
        getNewLine: () => "\n",
      };
      const program = ts.createProgram([...sources.keys()], options, host);
      const diagnostics = [...ts.getPreEmitDiagnostics(program), ...program.emit().diagnostics];
      const counts = `${program.getSourceFiles().length} files, ${program.getTypeCount()} types`;
      return [counts, ts.formatDiagnostics(diagnostics, host).trimEnd(), ...emitted];
    };
  },
};
