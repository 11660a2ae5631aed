// Runs the `workload` of the driver that comes before it, and prints the lines that it gives or promises.
// With `driverSettings.repeats`, the work is done as often as the driver says, and must give the same lines each time.
(async function () {
  const tools = {
    read: (path) => read(`${driverSettings.packages}/${path}`),

    // Stands for a text that is too long to print.
    digest(text) {
      let hash = 0x811c9dc5;
      for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
      return `${text.length} units, hash ${(hash >>> 0).toString(16)}`;
    },
  };

  const work = workload.prepare(tools);
  const first = (await work()).join("\n");
  for (let round = 1; driverSettings.repeats && round < workload.rounds; round++) {
    if ((await work()).join("\n") !== first) throw new Error(`round ${round} differs from the first`);
  }
  print(first);
})();
