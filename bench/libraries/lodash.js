// Groups, sorts, clones, merges and formats a ledger of made-up orders.
var workload = {
  rounds: 20,
  prepare({ read, digest }) {
    const words = _.uniq(_.words(read("acorn/CHANGELOG.md")));
    let seed = 1;
    const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
    const word = () => words[below(words.length)];
    const orders = _.times(2000, (id) => ({
      id,
      placed: new Date(Date.UTC(2020, below(12), 1 + below(28))),
      shop: { name: `${word()} ${word()}`, region: `region ${below(12)}` },
      tags: new Set(_.times(below(4), word)),
      lines: _.times(1 + below(5), () => ({ item: word(), count: 1 + below(9), price: below(10000) / 100 })),
    }));
    const show = (label, value) => `${label}: ${digest(JSON.stringify(value))}`;

    return () => {
      const total = _.memoize((order) => _.round(_.sumBy(order.lines, (line) => line.count * line.price), 2));
      const regions = _(orders)
        .groupBy("shop.region")
        .map((group, region) => ({ region, orders: group.length, mean: _.round(_.meanBy(group, total), 2) }))
        .orderBy(["mean", "region"], ["desc", "asc"])
        .value();
      const row = _.template("<%- _.padEnd(_.startCase(region), 10) %> <%= orders %> orders, mean ${mean}");

      const copy = _.cloneDeep(orders);
      const wasEqual = _.isEqual(copy, orders);
      _.forEach(copy, (order) => order.id % 7 || _.update(order, "lines[0].count", _.partial(_.add, 1)));
      const changed = _.filter(_.zip(orders, copy), _.negate(_.spread(_.isEqual)));

      const items = _.flatMap(orders, "lines");
      const [cheap, dear] = _.map(_.partition(items, (line) => line.price < 20), (lines) => _.map(lines, "item"));
      const byMonth = orders.map((order) => _.set({}, [order.shop.region, order.placed.getUTCMonth()], order.id));
      const slug = _.flow(_.property("shop.name"), _.deburr, _.kebabCase, _.curryRight(_.truncate, 2)({ length: 16 }));
      return [
        ...regions.map(row),
        `the copy was equal: ${wasEqual}; changed since: ${changed.length}`,
        show("counts", _.sortBy(_.toPairs(_.countBy(items, "item")), [1, 0])),
        show("sets", [_.intersection(cheap, dear), _.xor(cheap, dear), _.uniqBy(dear, _.toLower)]),
        show("merged", _.merge({}, ...byMonth)),
        show("slugs", _.chunk(orders.map(slug), 7)),
        show("picked", _(orders).filter({ shop: { region: "region 3" } }).map((it) => _.omit(it, "lines")).take(50)),
      ];
    };
  },
};
