// The built playground, in Chromium.

import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { readExamples } from "../../build/examples.mjs";
import { PLAYGROUND } from "../../build/paths.mjs";
import { forThePage } from "../support/advice.mjs";
import { cliCheck } from "../support/cli.mjs";
import { check, InputError } from "../support/install.mjs";
import { claims, MALFORMED, TEMPLATE, TYPO, WEB } from "../support/manifests.mjs";
import { copy, editor, open, paste, PHONE, press, server, waitForStatus } from "../support/playground.mjs";

/** @typedef {import("playwright-core").Locator} Locator */

/** @param {string} text */
const plain = (text) => text.replace(/[`\s]/g, "");

/** @param {Locator} locator */
async function isOnScreen(locator) {
  const box = await locator.boundingBox();
  return box !== null && box.y >= 0 && box.y + box.height <= PHONE.viewport.height + 1;
}

for (const example of readExamples()) {
  test(`${example.title} shows ${example.rule} and nothing else, as the CLI does`, async (t) => {
    const { findings } = cliCheck(example.folder, [
      "upgrade.yaml",
      "--from",
      "deployed.yaml",
      "--with",
      "cluster.yaml",
    ]);
    const page = await open(t);
    await press(page, example.title);

    assert.deepEqual(await page.locator(".tags code").allInnerTexts(), [example.rule]);
    assert.ok(await editor(page, "New").isVisible());
    assert.equal(await page.getByRole("article").count(), findings.length);
    for (const [index, finding] of findings.entries()) {
      const card = page.getByRole("article").nth(index);
      const source = finding.file === "upgrade.yaml" ? example.texts.manifests : example.texts.from;
      const line = source.split("\n")[(finding.line ?? 0) - 1];
      assert.equal(plain(await card.locator("h3").innerText()), plain(finding.message));
      assert.equal(await card.locator(".at-fault code").first().textContent(), line);
      assert.deepEqual(await card.locator(".yaml pre").allTextContents(), finding.yaml ? [finding.yaml] : []);
      const offers = await card.locator(".migration code").allInnerTexts();
      assert.deepEqual(offers, finding.migrate ? [finding.migrate.replace("upgrade.yaml", "new.yaml")] : []);
      const fix = await card.locator(".fix > p, .fix > .commands code").allInnerTexts();
      assert.equal(plain(fix.join("")), plain(`Fix: ${forThePage(finding.fix)}`));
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
  assert.match(await page.getByRole("article").innerText(), /no Kubernetes objects: .*values\.yaml.*\s+Cluster/);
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

test("a tab that was filled out of sight opens at its top", async (t) => {
  const page = await open(t);
  const scrollTop = () => editor(page, "Deployed").evaluate((area) => area.scrollTop);
  await paste(page, "Deployed", "#\n".repeat(100));
  assert.ok((await scrollTop()) > 0);
  await page.getByRole("tab", { name: "New" }).click();
  await press(page, "Hook PVC recreated");
  await page.getByRole("tab", { name: "Deployed" }).click();
  assert.equal(await scrollTop(), 0);
});

test("many findings come a page at a time", async (t) => {
  const page = await open(t);
  await paste(page, "New", claims(60));
  await waitForStatus(page, "60 errors");
  await press(page, "Show more (10 left)");
  assert.equal(await page.getByRole("article").count(), 60);
});

test("the summary counts duplicates and notes, and a note is not called a waiver", async (t) => {
  const sound = TYPO.replace("100m", "1Gi");
  const page = await open(t);
  await paste(page, "New", `${sound}---\n${sound.replace("1Gi", "2Gi")}`);
  await waitForStatus(page, /^1 warning in/);
  await page.getByLabel("Kubernetes").fill("1.99");
  await waitForStatus(page, /^1 warning, 1 note in/);
  assert.deepEqual(await page.locator(".tags").allInnerTexts(), ["warning\nduplicate", "note"]);
  assert.match(await page.locator("h3").first().innerText(), /given again on line 9,/);
});

test("a problem with the input is shown in the package's own words, whole", async (t) => {
  /** @type {string[]} */
  let messages = [];
  assert.throws(
    () => check(TEMPLATE),
    (error) => error instanceof InputError && (messages = error.problems.map(({ message }) => message)).length > 0,
  );
  const page = await open(t, PHONE);
  await paste(page, "New", TEMPLATE);
  await waitForStatus(page, "Nothing was checked");
  const headings = page.getByRole("article").getByRole("heading");
  assert.deepEqual((await headings.allInnerTexts()).map(plain), messages.map(plain));
  assert.ok(
    await headings.first().evaluate((it) => it.scrollWidth <= it.clientWidth && it.scrollHeight <= it.clientHeight),
  );
});

test("an invalid option is marked, and its problem leads to it", async (t) => {
  const page = await open(t);
  await paste(page, "New", TYPO);
  await page.getByLabel("Kubernetes").fill("latest");
  await editor(page, "New").focus();
  await press(page, "Kubernetes version field");
  assert.equal(await page.locator("[aria-invalid]:focus").inputValue(), "latest");
  await page.keyboard.press("ControlOrMeta+A");
  await page.keyboard.type("1.30");
  await waitForStatus(page, "1 error");
  assert.equal(await page.locator("[aria-invalid]").count(), 0);
});

test("no text of an option or setting blocks or changes an example, and Restore brings them back", async (t) => {
  const page = await open(t);
  const options = () =>
    page
      .locator("#options :is(input, select)")
      .evaluateAll((all) => all.map((it) => /** @type {HTMLInputElement} */ (it).value));
  await paste(page, "Settings", "nonsense: true");
  for (const { title, rule } of readExamples()) {
    await page.getByLabel("Namespace").fill("No such thing");
    await page.getByLabel("Kubernetes").fill("latest");
    await page.locator("#deployer").selectOption("helm");
    await page.locator("#apply").selectOption("client");
    await press(page, title);
    assert.deepEqual(await page.locator(".tags code").allInnerTexts(), [rule]);
  }
  assert.deepEqual(await options(), ["", "", "helm", "client"]);
  await press(page, "Restore my text");
  assert.deepEqual(await options(), ["No such thing", "latest", "helm", "client"]);
});

test("advice names the page's tabs and fields", async (t) => {
  const page = await open(t);
  await paste(page, "New", WEB);
  await page.getByText("Fix: Paste it into the Cluster tab, or set assume.accessMode in the Settings tab.").waitFor();
  await paste(page, "Deployed", TYPO.replace("name: data", "name: dropped"));
  await page.getByText("and the Deployer field says which one is yours").waitFor();
  assert.doesNotMatch((await page.locator(".fix > p").allInnerTexts()).join(), /--/);
});

test("each command can be copied, and all of a fix's at once", async (t) => {
  const { findings } = cliCheck("frozen-statefulset", ["upgrade.yaml", "--from=deployed.yaml", "--with=cluster.yaml"]);
  const commands = findings.flatMap(({ fix }) => fix.split("\n  ").slice(1));
  const page = await open(t);
  await press(page, "Immutable StatefulSet field");
  assert.ok(commands.length > 1);
  for (const [index, command] of commands.entries()) {
    assert.equal(await copy(page.locator(".fix .command button").nth(index)), command);
  }
  assert.equal(await copy(page.locator(".commands > button")), commands.join("\n"));
});

test("a command inside a sentence can be copied", async (t) => {
  const release =
    "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: db}, spec: {interval: 1m}}";
  const page = await open(t);
  await paste(page, "New", release);
  await paste(page, "Deployed", release.replace("1m", "2m"));
  assert.equal(await copy(page.locator(".command button")), "statewarden repo --base main");
});

test("without a clipboard, Copy selects the commands and nothing else", async (t) => {
  const page = await open(t);
  await page.evaluate(() => Object.defineProperty(navigator, "clipboard", { value: undefined }));
  await press(page, "Immutable StatefulSet field");
  await press(page, "Copy all");
  await page.getByRole("button", { name: "Selected" }).waitFor();
  const selected = await page.evaluate(() => String(getSelection()));
  assert.deepEqual(selected.split("\n").filter(Boolean), await page.locator(".fix > .commands code").allInnerTexts());
});

test("on a phone, a bar sums up the findings that are out of sight, and leads to them", async (t) => {
  const page = await open(t, PHONE);
  const bar = page.locator("#signpost");
  assert.ok(await bar.isHidden());
  await press(page, "Rollout that hangs");
  assert.match(await bar.innerText(), /^1 error/);
  assert.ok(await isOnScreen(bar));

  await bar.tap();
  await bar.waitFor({ state: "hidden" });
  assert.ok(await isOnScreen(page.getByRole("article").getByRole("heading")));

  await page.getByRole("button", { name: "New, line 23" }).tap();
  await paste(page, "New", TYPO.replace("100m", "1Gi"));
  await page.evaluate(() => {
    scrollTo(0, 0);
  });
  await bar.filter({ hasText: "No findings" }).tap();
  await bar.waitFor({ state: "hidden" });
  assert.ok(await isOnScreen(page.getByRole("status")));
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
