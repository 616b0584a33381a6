// The built playground in Chromium, and what a user does on it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { PLAYGROUND } from "../../build/paths.mjs";
import { launchChromium, serve } from "./browser.mjs";

/** @typedef {import("playwright-core").Page} Page */

export const PHONE = { viewport: { width: 375, height: 667 }, isMobile: true, hasTouch: true };

const browser = await launchChromium();
export const server = await serve({ "/": { type: "text/html", body: readFileSync(PLAYGROUND) } });

/**
 * Opens the playground for one test, which fails if the page throws.
 * @param {import("node:test").TestContext} t
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
export async function open(t, options, url = server.url) {
  const page = await browser.newPage({ ...options, permissions: ["clipboard-read", "clipboard-write"] });
  t.after(async () => {
    const errors = await page.pageErrors();
    await page.close();
    assert.deepEqual(errors, []);
  });
  await page.goto(url);
  await waitForStatus(page, "Paste the new manifests");
  return page;
}

/**
 * @param {Page} page
 * @param {string | RegExp} text
 */
export function waitForStatus(page, text) {
  return page.getByRole("status").filter({ hasText: text }).waitFor();
}

/**
 * @param {Page} page
 * @param {string} pane
 */
export function editor(page, pane) {
  return page.getByRole("textbox", { name: pane, exact: true, includeHidden: true });
}

/**
 * Pastes over all that a pane holds, or at the caret after another key.
 * @param {Page} page
 * @param {string} pane
 * @param {string} text
 */
export async function paste(page, pane, text, firstKey = "ControlOrMeta+A") {
  await page.getByRole("tab", { name: pane }).click();
  await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
  await editor(page, pane).press(firstKey);
  await editor(page, pane).press("ControlOrMeta+V");
}

/**
 * Clicks the button whose name begins with these words.
 * @param {Page} page
 * @param {string} words
 */
export function press(page, words) {
  const name = new RegExp(`^${words.replace(/[()]/g, "\\$&")}`);
  return page.getByRole("button", { name }).click();
}

/**
 * Presses a Copy button, and gives what is then on the clipboard.
 * @param {import("playwright-core").Locator} button
 */
export async function copy(button) {
  await button.click();
  await button.filter({ hasText: "Copied" }).waitFor();
  return button.evaluate(() => navigator.clipboard.readText());
}
