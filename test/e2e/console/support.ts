import axe from "axe-core";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished } from "vitest";
import { chromiumPath, launchBrowser } from "../testing/browser.ts";

const missing = !chromiumPath && !process.env.CI;

/** A `describe` with a browser. Its body gets a function that opens a console and signs in. */
export function inBrowser(title, body) {
  describe.skipIf(missing)(missing ? `${title} (skipped: chromium is not on PATH)` : title, () => {
    let browser: Browser;
    beforeAll(async () => {
      browser = await launchBrowser();
    });
    afterAll(() => browser?.close());
    body((target, options) => open(browser, target, options));
  });
}

/** Signs in by keyboard. The test fails on a script error, a policy violation or a request to another origin. */
async function open(browser, { url, token }, { hash = "", ...options } = {}) {
  const context = await browser.newContext(options);
  const faults = [];
  context.on("weberror", (error) => faults.push(error.error().message));
  context.on(
    "dialog",
    (dialog) => dialog.type() === "beforeunload" || faults.push(`a script ran: ${dialog.message()}`),
  );
  context.on("console", (message) => /Content Security Policy/i.test(message.text()) && faults.push(message.text()));
  context.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  const page = await context.newPage();
  await page.goto(`${url}/${hash}`);
  await page.locator("input:focus").waitFor();
  await page.keyboard.insertText(token);
  await page.keyboard.press("Enter");
  return page;
}

export const shows = (locator, text) => locator.filter({ hasText: text }).first().waitFor();
export const button = (scope, name) => scope.getByRole("button", { name, exact: true });
export const press = (scope, name) => button(scope, name).click();
export const member = (page, name) => page.getByRole("article", { name, exact: true });
export const table = (page, name) => page.getByRole("table", { name, exact: true });
export const visit = (page, name) => page.getByRole("link", { name, exact: true }).click();

/** Opens a change, fills in its form if it has one, and gives the dialog. */
export async function preview(page, title, fields?) {
  const dialog = page.getByRole("dialog");
  await press(page, title);
  for (const [label, value] of Object.entries(fields ?? {})) {
    const field = dialog.getByLabel(label);
    await (value === true ? field.check() : field.fill(value));
  }
  if (fields) await press(dialog, "Preview");
  await shows(dialog, /This was a dry run|would be refused/);
  return dialog;
}

export async function commit(dialog, verb) {
  await press(dialog, verb);
  await shows(dialog.getByRole("status"), "Committed");
  await press(dialog, "Close");
}

export const previewRow = (dialog, name) =>
  dialog.getByRole("row").filter({ hasText: name }).getByRole("cell").allTextContents();

/** Reaches a control by Tab alone, and presses Enter. */
export async function activate(page, name) {
  const focused = () => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
  await button(page, name)
    .or(page.getByRole("link", { name, exact: true }))
    .and(page.locator(':not([aria-disabled="true"])'))
    .last()
    .waitFor();
  for (let presses = 0; (await focused()) !== name; presses++) {
    expect(presses, `${name} is reached by Tab`).toBeLessThan(80);
    await page.keyboard.press("Tab");
  }
  await page.keyboard.press("Enter");
}

export async function expectAccessible(page) {
  await page.evaluate(axe.source);
  const { violations, passes } = await page.evaluate(() => window.axe.run());
  expect(passes.length).toBeGreaterThan(5);
  expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
}
