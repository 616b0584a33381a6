// The tarball works in a browser.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { launchChromium, serve } from "../support/browser.mjs";
import { check, INSTALLED } from "../support/install.mjs";
import { TYPO } from "../support/manifests.mjs";

test("a browser imports it without a bundler, and is told to await init", async () => {
  const { url } = await serve({
    "/": { type: "text/html", body: "<!doctype html>" },
    "/dist/browser.mjs": { type: "text/javascript", body: readFileSync(join(INSTALLED, "dist/browser.mjs")) },
    "/dist/statewarden.wasm": {
      type: "application/wasm",
      body: readFileSync(join(INSTALLED, "dist/statewarden.wasm")),
    },
  });
  const page = await (await launchChromium()).newPage();
  await page.goto(url);
  const statewarden = await page.evaluateHandle(
    (path) => /** @type {Promise<typeof import("statewarden")>} */ (import(path)),
    "/dist/browser.mjs",
  );
  const checkInPage = () => statewarden.evaluate((module, text) => module.check(text), TYPO);

  await assert.rejects(checkInPage, /await init\(\) first/);
  await statewarden.evaluate((module) => module.init());
  assert.deepEqual(await checkInPage(), check(TYPO));
});
