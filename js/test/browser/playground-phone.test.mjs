// The playground under a finger.

import assert from "node:assert/strict";
import { test } from "node:test";

import { readExamples } from "../../build/examples.mjs";
import { claims, TYPO } from "../support/manifests.mjs";
import { open, paste, PHONE, press, waitForStatus } from "../support/playground.mjs";

/** @param {import("playwright-core").Page} page */
function tooSmall(page) {
  return page.locator("button:visible, input:visible, select:visible, summary:visible").evaluateAll((controls) => {
    const isSmall = (/** @type {DOMRect} */ { width, height }) => width < 44 || height < 44;
    return controls.filter((it) => isSmall(it.getBoundingClientRect())).map((it) => it.outerHTML);
  });
}

test("every control is 44 pixels each way", async (t) => {
  const page = await open(t, PHONE);
  for (const { title } of readExamples()) {
    await press(page, title);
    assert.deepEqual(await tooSmall(page), [], title);
    await paste(page, "New", `${TYPO}# ${title}`);
  }
  await page.locator("#shelf summary").tap();
  await press(page, "Use the CLI");
  assert.deepEqual(await tooSmall(page), []);
});

for (const width of [320, 375]) {
  test(`at ${width} pixels the tabs are whole and on one row, even with their counts`, async (t) => {
    const page = await open(t, { ...PHONE, viewport: { width, height: 667 } });
    await paste(page, "New", claims(120));
    await paste(page, "Deployed", claims(120).replaceAll("data-", "old-"));
    await paste(page, "Cluster", TYPO);
    await paste(page, "Settings", "singleNode: true");
    await waitForStatus(page, "240 errors");

    const row = await page.getByRole("tablist").evaluate((it) => ({
      height: it.clientHeight,
      overflow: it.scrollWidth - it.clientWidth,
      cut: Array.from(it.children).filter((tab) => tab.scrollWidth > tab.clientWidth).length,
    }));
    assert.deepEqual(row, { height: 44, overflow: 0, cut: 0 });
  });
}

test("a command does not wrap inside a flag", async (t) => {
  const page = await open(t, PHONE);
  await press(page, "Immutable StatefulSet field");
  const rows = await page.getByText(/^--[\w=]+$/).evaluateAll((flags) =>
    flags.map((flag) => {
      const range = new Range();
      range.selectNodeContents(flag);
      return range.getClientRects().length;
    }),
  );
  assert.deepEqual(new Set(rows), new Set([1]));
});

test("PostgreSQL's fix leads with migrate, and the condition on its YAML is not cut off", async (t) => {
  const page = await open(t, PHONE);
  await press(page, "PostgreSQL");
  const [first, second] = await page.locator(".fix :is(.command code, pre)").allInnerTexts();
  assert.match(first ?? "", /^statewarden migrate /);
  assert.match(second ?? "", /^# .*only once/);
  assert.ok(await page.locator(".yaml pre").evaluate((it) => it.scrollWidth <= it.clientWidth));
});
