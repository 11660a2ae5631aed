// mdBook includes an excerpt with the indentation that it has in its file.
for (const excerpt of document.querySelectorAll("pre > code.language-rust")) {
  const indents = excerpt.textContent.match(/^ *(?=\S)/gm) ?? [""];
  const common = Math.min(...indents.map((indent) => indent.length));
  excerpt.innerHTML = excerpt.innerHTML.replace(new RegExp(`^ {${common}}`, "gm"), "");
}
