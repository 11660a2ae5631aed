// Builds text with templates, `+=` and `join`, and takes it apart again.
var idiom = {
  small: 10,
  large: 50_000,
  items: 6e5,
  prepare(size, { below, word, list }) {
    const rows = list(size, (id) => ({ id, name: word(), city: word(), price: below(99999) / 100 }));
    const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
    return () => {
      let page = "<table>\n";
      for (const { id, name, price } of rows) {
        page += `  <tr id="row-${id}"><td>${capitalised(name)}</td><td>${price.toFixed(2)}</td></tr>\n`;
      }
      const table = rows.map((row) => [String(row.id).padStart(6, "0"), row.city, row.price].join(", ")).join("\n");
      let total = page.indexOf("</table>") + page.length;
      for (const line of table.split("\n")) {
        const [id, city, price] = line.split(",");
        if (city.trim().startsWith("e") || city.includes("th")) total += parseInt(id, 10) + Math.round(Number(price));
      }
      return total;
    };
  },
};
