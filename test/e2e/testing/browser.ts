import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

export const chromiumPath = ["chromium", "chromium-browser", "google-chrome"]
  .flatMap((name) => (process.env.PATH ?? "").split(delimiter).map((directory) => join(directory, name)))
  .find((path) => existsSync(path));

/** A browser that talks to nothing but the pages that it is sent to. */
export function launchBrowser() {
  if (!chromiumPath) throw new Error("chromium is not on PATH");
  const args = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];
  return chromium.launch({ executablePath: chromiumPath, args });
}
