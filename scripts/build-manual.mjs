import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Marked } from "marked";
import { root } from "./bundle.mjs";

const markdown = new Marked({
  renderer: {
    heading({ tokens, depth, text }) {
      const id = text
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-");
      return `<h${depth} id="${id}">${this.parser.parseInline(tokens)}</h${depth}>\n`;
    },
    // Only the manual's own pages are served.
    link({ href, tokens }) {
      const text = this.parser.parseInline(tokens);
      return /^([a-z]+\.md)?(#|$)/.test(href) ? `<a href="${href.replace(".md", ".html")}">${text}</a>` : text;
    },
    image: () => "",
  },
});

/** Writes each page of docs/ as HTML, so that the console's links to the runbooks need no internet. */
export async function buildManual(target) {
  await mkdir(target, { recursive: true });
  for (const name of (await readdir(join(root, "docs"))).filter((each) => each.endsWith(".md"))) {
    const text = await readFile(join(root, "docs", name), "utf8");
    const page = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>${/^# (.*)/.exec(text)[1]} · Quorate</title>
<link rel="icon" href="../favicon.svg" type="image/svg+xml">
<link rel="stylesheet" href="../app.css">
<main class="manual">
${markdown.parse(text)}</main>
</html>
`;
    await writeFile(join(target, name.replace(".md", ".html")), page);
  }
}
