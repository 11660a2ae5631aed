// Tests, captures, replaces and splits the lines of a log.
const ENTRY = /^(?<address>\d+(?:\.\d+){3}) - \[(\d{4})-(\d\d)-(\d\d)\] "(GET|POST) ([^ "]+)" (\d{3})/;

var idiom = {
  small: 10,
  large: 20_000,
  items: 2e5,
  prepare(size, { below, word, list }) {
    const line = () => {
      const address = list(4, () => below(256)).join(".");
      const request = `${below(3) ? "GET" : "POST"} /${word()}/${word()}.${["html", "PNG", "js"][below(3)]}`;
      return `${address} - [2024-0${1 + below(9)}-${10 + below(18)}] "${request}" ${200 + below(300)} ${word()}@${word()}.org`;
    };
    const lines = list(size, line);
    const log = lines.join("\n");
    return () => {
      let total = 0;
      for (const line of lines) {
        const match = ENTRY.exec(line);
        total += match.groups.address.length + match[6].length;
        if (/\.(png|jpe?g|gif)$/i.test(match[6])) total += line.split(/\s+/).length;
      }
      total += log.replace(/(\w+)@(\w+)\.org/g, "$2 of $1").length;
      total += log.replace(/["&<>]/g, (character) => `&#${character.charCodeAt(0)};`).length;
      for (const match of log.matchAll(/POST \/(\w+)/g)) total += match[1].length;
      return total;
    };
  },
};
