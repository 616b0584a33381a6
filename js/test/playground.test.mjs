// The built playground, in Chromium.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { readExamples } from "../build/examples.mjs";
import { PLAYGROUND } from "../build/paths.mjs";
import { launchChromium, serve } from "./support/browser.mjs";
import { cliCheck } from "./support/cli.mjs";
import { MALFORMED, TYPO } from "./support/manifests.mjs";

/** @typedef {import("playwright-core").Page} Page */

const browser = await launchChromium();
const server = await serve({ "/": { type: "text/html", body: readFileSync(PLAYGROUND) } });

/**
 * Opens the playground for one test, which fails if the page throws.
 * @param {import("node:test").TestContext} t
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
async function open(t, options, url = server.url) {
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
 * @param {string} text
 */
function waitForStatus(page, text) {
  return page.getByRole("status").filter({ hasText: text }).waitFor();
}

/**
 * @param {Page} page
 * @param {string} pane
 * @param {string} text
 */
async function paste(page, pane, text) {
  await page.getByRole("tab", { name: pane }).click();
  await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
  await page.getByRole("textbox", { name: pane, exact: true }).press("ControlOrMeta+V");
}

/**
 * @param {Page} page
 * @param {string} name
 */
function press(page, name) {
  return page.getByRole("button", { name }).click();
}

/** @param {string} text */
const plain = (text) => text.replace(/[`\s]/g, "");

for (const example of readExamples()) {
  test(`${example.title} shows the CLI's findings, each with its line and its fix`, async (t) => {
    const { findings } = cliCheck(example.folder, [
      "upgrade.yaml",
      "--from",
      "deployed.yaml",
      "--with",
      "cluster.yaml",
    ]);
    const page = await open(t);
    await press(page, example.title);

    assert.notDeepEqual(findings, []);
    assert.equal(await page.getByRole("article").count(), findings.length);
    for (const [index, finding] of findings.entries()) {
      const card = page.getByRole("article").nth(index);
      const source = finding.file === "upgrade.yaml" ? example.manifests : example.from;
      const line = source.split("\n")[(finding.line ?? 0) - 1];
      assert.equal(plain(await card.getByRole("heading").innerText()), plain(finding.message));
      assert.equal(await card.locator(".at-fault code").first().textContent(), line);
      assert.equal(plain(await card.locator(".fix").innerText()), plain(`Fix: ${finding.fix}`));
    }
  });
}

test("findings follow the text, the settings and the options", async (t) => {
  const page = await open(t);
  await paste(page, "New", TYPO);
  await waitForStatus(page, "1 error in 1 object, checked as a first install");
  await page.getByLabel("Namespace").fill("shop");
  await page.getByRole("heading", { name: "shop/data" }).waitFor();
  await paste(page, "Settings", "rules: {claim-size-typo: off}");
  await waitForStatus(page, "No findings in 1 object");
  assert.equal(await page.locator("article, .band").count(), 0);
  await page.getByLabel("Kubernetes").fill("latest");
  await page.getByRole("heading", { name: "is not a Kubernetes version" }).waitFor();
});

test("the deployer decides whether a dropped claim is deleted", async (t) => {
  const page = await open(t);
  await page.getByRole("button", { name: "Clear" }).click();
  await paste(page, "New", "{apiVersion: v1, kind: Service, metadata: {name: web}}");
  await paste(page, "Deployed", "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}");
  await waitForStatus(page, "1 error in 1 object");
  await page.locator("#deployer").selectOption("kubectl");
  await waitForStatus(page, "No findings in 1 object");
});

test("bad input is shown at its line, in its own pane", async (t) => {
  const page = await open(t);
  await paste(page, "New", TYPO);
  await paste(page, "Deployed", MALFORMED);
  await waitForStatus(page, "Nothing was checked: 1 problem");
  assert.equal(await page.locator(".at-fault code").textContent(), "  replicas: many");
  assert.equal(await page.getByRole("button", { name: "Deployed, line 5" }).count(), 1);
});

test("a pane that holds no manifests is named, not ignored", async (t) => {
  const page = await open(t);
  await paste(page, "New", TYPO);
  await paste(page, "Cluster", "replicaCount: 2");
  await waitForStatus(page, "Nothing was checked");
  assert.match(await page.getByRole("article").innerText(), /no Kubernetes objects\s+Cluster/);
});

test("far down a long text, the tint is on the line at fault", async (t) => {
  const page = await open(t);
  await paste(page, "New", "#\n".repeat(2000) + TYPO + "#\n".repeat(100));
  await press(page, "New, line 2007");
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(resolve)));

  const lineTop = await page.getByRole("textbox", { name: "New", exact: true }).evaluate((area) => {
    const { lineHeight, paddingTop } = getComputedStyle(area);
    return area.getBoundingClientRect().top + parseFloat(paddingTop) + 2006 * parseFloat(lineHeight) - area.scrollTop;
  });
  const band = await page.locator(".band").boundingBox();
  assert.ok(band && Math.abs(band.y - lineTop) < 1 && lineTop > 0 && lineTop < 720, `${band?.y} and ${lineTop}`);
});

test("many findings come a page at a time", async (t) => {
  const page = await open(t);
  const claims = Array.from({ length: 60 }, (_, index) => TYPO.replace("name: data", `name: data-${index}`));
  await paste(page, "New", claims.join("---\n"));
  await waitForStatus(page, "60 errors");
  await press(page, "Show more (10 left)");
  assert.equal(await page.getByRole("article").count(), 60);
});

test("text that an example replaces can be restored", async (t) => {
  const page = await open(t);
  await paste(page, "New", TYPO);
  await press(page, "Stalled resize");
  await press(page, "Clear all");
  await waitForStatus(page, "Paste the new manifests");
  await press(page, "Restore my text");
  assert.equal(await page.getByRole("textbox", { name: "New", exact: true }).inputValue(), TYPO);
});

test("the keyboard alone picks an example, changes tabs and reaches the line at fault", async (t) => {
  const page = await open(t);
  const focused = page.locator(":focus");
  /** @param {RegExp} text */
  const tabTo = async (text) => {
    for (let presses = 0; presses < 20; presses++) {
      await page.keyboard.press("Tab");
      if (text.test((await focused.textContent()) ?? "")) return;
    }
    assert.fail(`Tab never reached ${String(text)}`);
  };

  await tabTo(/^Rollout that hangs/);
  await page.keyboard.press("Enter");
  await tabTo(/^New/);
  await page.keyboard.press("ArrowLeft");
  assert.equal(await page.getByRole("tab", { selected: true }).and(focused).textContent(), "Settings");
  await tabTo(/^New, line/);
  await page.keyboard.press("Enter");
  await page.keyboard.press("Shift+End");
  await page.keyboard.type("type: Recreate");
  await page.getByText("recreate-keeps-rolling-update").waitFor();
  await page.keyboard.press("Tab");
  await tabTo(/Client-side/);
  await page.keyboard.press("End");
  await waitForStatus(page, "No findings");
});

test("pasted markup stays text", async (t) => {
  const markup = "</textarea><img src=x onerror=alert(1)><b>bold</b>";
  const page = await open(t);
  await paste(page, "New", TYPO.replace("name: data", `name: "${markup}"`).replace("100m}", `100m} # ${markup}`));
  await page.getByRole("heading", { name: markup }).waitFor();
  assert.ok((await page.locator(".at-fault code").innerText()).endsWith(markup));
  assert.equal(await page.locator("img, b").count(), 0);
  await assert.rejects(
    page.evaluate(() => (document.body.innerHTML = "<b></b>")),
    /TrustedHTML/,
  );
});

test("the page makes no request, and the browser would refuse one", async (t) => {
  server.requests.length = 0;
  const page = await open(t);
  await paste(page, "New", TYPO);
  await page.getByText("claim-size-typo").waitFor();
  await press(page, "Rollout that hangs");
  assert.deepEqual(
    (await page.requests()).map((request) => request.url()),
    [server.url],
  );

  await assert.rejects(page.evaluate(() => fetch("/fetched").then(({ status }) => status)));
  await assert.rejects(page.evaluate(() => Object.assign(new Image(), { src: "/image" }).decode()));
  assert.deepEqual(server.requests, ["/"]);
});

test("it works as a file on disk", async (t) => {
  const page = await open(t, {}, pathToFileURL(PLAYGROUND).href);
  await press(page, "Rollout that hangs");
  await waitForStatus(page, "1 error");
});

test("at 320 pixels no example scrolls sideways", async (t) => {
  const page = await open(t, { viewport: { width: 320, height: 640 } });
  for (const { title } of readExamples()) {
    await press(page, title);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320, title);
  }
});

test("it follows the system's light or dark", async (t) => {
  const page = await open(t, { colorScheme: "light" });
  const brightness = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
  assert.ok((await brightness()) > 200);
  await page.emulateMedia({ colorScheme: "dark" });
  assert.ok((await brightness()) < 50);
});
