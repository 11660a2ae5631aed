// Compiles templates with partials and helpers, and fills them from a catalogue.
var workload = {
  rounds: 60,
  prepare({ read, digest }) {
    const lines = read("acorn/CHANGELOG.md").split("\n").filter((line) => line.length > 20);
    const product = (description, id) => ({
      id,
      description,
      price: (id * 37) % 1000 / 4,
      isSoldOut: id % 7 === 0,
      tags: description.split(" ").slice(0, id % 5),
      sizes: { small: id % 3, large: id % 11 },
    });
    const shops = ["north", "east", "south", "west"].map((name) => ({ name, products: lines.map(product) }));
    const row = `<li id="p{{id}}" class="{{#if isSoldOut}}gone{{else if tags.length}}tagged{{else}}plain{{/if}}">
      {{description}} at {{money price currency="€"}} in {{shop}}
      {{#each tags as |tag index|}}<b>{{index}}. {{tag}}</b>{{#unless @last}}, {{/unless}}{{else}}no tags{{/each}}
      {{#with sizes}}{{#each this}}{{@key}}: {{this}} {{/each}}{{/with}}</li>`;
    const page = `{{#each shops}}<h2>{{#loud}}{{name}}{{/loud}}</h2>
      <ul>{{#each products}}{{> row shop=../name}}{{/each}}</ul>{{/each}}`;

    return () => {
      const engine = Handlebars.create();
      engine.registerPartial("row", row);
      engine.registerHelper("money", (amount, { hash }) => hash.currency + amount.toFixed(2));
      engine.registerHelper("loud", function (options) {
        return options.fn(this).toUpperCase();
      });
      return [digest(engine.compile(page)({ shops })), digest(engine.precompile(row.repeat(3)))];
    };
  },
};
