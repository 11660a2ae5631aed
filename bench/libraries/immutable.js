// Applies edits to a persistent store, and queries its versions.
var workload = {
  rounds: 25,
  prepare({ read, digest }) {
    const { List, Map, OrderedMap, Range, Record, Set, fromJS, is } = Immutable;
    const words = read("acorn/CHANGELOG.md").match(/[a-z]+/gi);
    const Task = Record({ id: 0, title: "", isDone: false, tags: Set() });

    return () => {
      let state = fromJS({ tasks: [], counts: {}, settings: { theme: "dark", limits: [1, 2, 3] } });
      const versions = [];
      words.forEach((word, id) => {
        const task = Task({ id, title: word, tags: Set(word.slice(0, 3).split("")) });
        state = state.update("tasks", (tasks) => tasks.push(task)).updateIn(["counts", word], 0, (count) => count + 1);
        if (id % 3 === 0) state = state.setIn(["tasks", id >> 1, "isDone"], true);
        if (id % 500 === 0) versions.push((state = state.mergeDeep({ settings: { limits: [id] } })));
      });
      const open = state.get("tasks").filterNot((task) => task.isDone);
      const byLength = open.groupBy((task) => task.title.length).map((group) => group.size);
      const commonest = OrderedMap(state.get("counts")).sortBy((count, word) => `${1e6 - count} ${word}`).take(20);
      const squares = Map(Range(0, 5000).map((n) => [List([n % 70, n % 71]), n * n]));
      return [
        digest(JSON.stringify([byLength.sortBy((_, length) => length), commonest, open.takeLast(50)])),
        `${versions.filter((version) => is(version, state)).length} ${squares.size} ${squares.get(List([3, 4]))}`,
      ];
    };
  },
};
