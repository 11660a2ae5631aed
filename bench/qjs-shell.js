// Gives QuickJS, under --std, the `read` that the other shells have.
globalThis.read = std.loadFile;
