// The playground's list of findings, and where a card leads.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { readExamples } from "../../build/examples.mjs";
import { CLI } from "../support/cli.mjs";
import { check, explain, PROJECT } from "../support/install.mjs";
import { claims, TYPO, WEB } from "../support/manifests.mjs";
import { copy, editor, open, paste, press, waitForStatus } from "../support/playground.mjs";

const SOUND = TYPO.replace("100m", "1Gi");

/** @param {string} title */
function example(title) {
  const found = readExamples().find((it) => it.title === title);
  assert.ok(found);
  return found.texts;
}

test("after a command that edits, the card's way to show it to the page makes the error go", async (t) => {
  const page = await open(t);
  await page.locator("#deployer").selectOption("helm");
  await press(page, "PVC removed");
  const recheck = page.locator(".recheck");
  assert.match(await recheck.innerText(), /Cluster outranks Deployed\. Paste the output of this at the end of Cluster/);
  assert.equal(await copy(recheck.getByRole("button")), "kubectl -n shop get pvc/orders -o yaml");

  const [claim = ""] = example("PVC removed").from.split("---\n");
  const annotated = claim.replace("  labels:", "  annotations: {helm.sh/resource-policy: keep}\n  labels:");
  await paste(page, "Cluster", `---\n${annotated}`, "ControlOrMeta+End");
  await waitForStatus(page, "No findings in 1 object, checked as an upgrade");
});

test("after a command that deletes, so does taking out what the card names", async (t) => {
  const page = await open(t);
  await press(page, "Immutable StatefulSet field");
  await page.getByText("Take statefulset/consul out of Deployed and Cluster.").waitFor();
  assert.equal(
    await page.locator(".recheck .command code").innerText(),
    "kubectl -n infra get pvc/data-consul-0 pvc/data-consul-1 pvc/data-consul-2 -o yaml",
  );
  await page.getByRole("tab", { name: "Deployed" }).click();
  await editor(page, "Deployed").clear();
  await waitForStatus(page, "No findings in 1 object");
});

test("a name keeps its quotes in that command, and a fix without commands has none", async (t) => {
  const page = await open(t);
  await paste(page, "New", TYPO);
  await waitForStatus(page, "1 error");
  assert.equal(await page.locator(".recheck").count(), 0);
  await paste(page, "Deployed", SOUND.replace("name: data", 'name: "a b; c"'));
  assert.equal(await page.locator(".recheck .command code").innerText(), "kubectl -n default get pvc/'a b; c' -o yaml");
});

test("a card names the chart's template", async (t) => {
  const page = await open(t);
  await paste(page, "New", `---\n# Source: shop/templates/pvc.yaml\n${TYPO}`);
  assert.equal(await page.locator(".template").innerText(), "Rendered from shop/templates/pvc.yaml");
});

test("cards are strictly worst first, whatever they are about", async (t) => {
  const kept = SOUND.replace("{name: data}", "{name: kept, annotations: {helm.sh/resource-policy: keep}}");
  const manifests = [WEB, SOUND, TYPO].join("---\n");
  const severities = check(manifests, { from: kept }).findings.map(({ severity }) => severity);
  assert.deepEqual(severities, ["warning", "error", "note"]);

  const page = await open(t);
  await paste(page, "New", manifests);
  await paste(page, "Deployed", kept);
  await waitForStatus(page, "checked as an upgrade");
  assert.deepEqual(await page.locator(".severity").allInnerTexts(), ["error", "warning", "warning", "note"]);
});

/**
 * Sixty errors, all shown, with the reader far down the list and the caret at the end of New.
 * @param {import("node:test").TestContext} t
 */
async function farDownTheList(t) {
  const page = await open(t);
  await paste(page, "New", claims(60));
  await press(page, "Show more");
  await editor(page, "New").press("ControlOrMeta+End");
  const heading = page.getByRole("heading", { name: "data-54 " });
  await heading.scrollIntoViewIfNeeded();
  const top = async () => Math.round((await heading.boundingBox())?.y ?? NaN);
  const place = await top();
  const assertUnmoved = async () => {
    assert.ok(Math.abs((await top()) - place) <= 1, `from ${place} to ${await top()}`);
  };
  return { page, assertUnmoved };
}

test("an edit neither undoes Show more nor moves the list, even where it takes cards away", async (t) => {
  const { page, assertUnmoved } = await farDownTheList(t);
  await page.keyboard.insertText(`---\n${SOUND}`);
  await waitForStatus(page, "60 errors in 61 objects");
  assert.equal(await page.getByRole("article").count(), 60);
  await assertUnmoved();

  for (const [index, name] of ["data-3", "data-59", "data-58", "data-57"].entries()) {
    await page.keyboard.insertText(`---\n${SOUND.replace("name: data", `name: ${name}`)}`);
    await waitForStatus(page, `${59 - index} errors`);
    await assertUnmoved();
  }
});

test("half-typed YAML shows its problem in sight, and then gives the place in the list back", async (t) => {
  const { page, assertUnmoved } = await farDownTheList(t);
  await page.keyboard.type("status: {");
  await waitForStatus(page, "Nothing was checked");
  await page.keyboard.type("phase: Bound");
  await page.getByRole("article").getByText("phase: Bound").waitFor();
  const problem = await page.getByRole("article").boundingBox();
  assert.ok(problem && problem.y > 0 && problem.y < 200);

  await page.keyboard.type("}");
  await waitForStatus(page, "60 errors");
  await assertUnmoved();
});

test("other manifests start at the first page again", async (t) => {
  const { page } = await farDownTheList(t);
  await press(page, "Clear all");
  await press(page, "Restore my text");
  assert.equal(await page.getByRole("article").count(), 50);
});

test("the summary does not call a comparison with Cluster a first install", async (t) => {
  const page = await open(t);
  await paste(page, "New", SOUND);
  await paste(page, "Cluster", SOUND.replace("name: data", "name: other"));
  await waitForStatus(page, "checked as a first install");
  await paste(page, "Cluster", SOUND);
  await waitForStatus(page, "checked as an upgrade of 1 object in Cluster.");
  await paste(page, "Deployed", SOUND);
  await waitForStatus(page, "checked as an upgrade, with the live state of 1 object in Cluster.");
});

test("a namespace that cannot exist is refused at its field", async (t) => {
  const page = await open(t);
  await paste(page, "New", SOUND);
  await page.getByLabel("Namespace").fill("My Prod");
  await page.getByRole("heading", { name: '"My Prod"' }).waitFor();
  await waitForStatus(page, "Nothing was checked");
  assert.equal(await page.locator("[aria-invalid]").inputValue(), "My Prod");
});

test("an example keeps the user's deployer, and says so if that hides its failure", async (t) => {
  const page = await open(t);
  const notice = page.getByText("This example's failure does not happen");
  await page.locator("#deployer").selectOption("kubectl");
  await press(page, "Rollout that hangs");
  assert.ok(await notice.isHidden());
  await press(page, "PVC removed");
  assert.equal(await page.locator("#deployer").inputValue(), "kubectl");
  await waitForStatus(page, "No findings");
  assert.ok(await notice.isVisible());

  await press(page, "Reset both");
  await waitForStatus(page, "1 error");
  assert.ok(await notice.isHidden());
  assert.equal(await page.locator(":focus").innerText(), "Findings");
});

test("the keyboard opens a rule's explanation, and comes back to the card", async (t) => {
  const page = await open(t);
  await paste(page, "New", TYPO);
  await page.getByRole("button", { name: "Explain claim-size-typo" }).press("Enter");
  const shown = await page.getByRole("dialog", { name: "claim-size-typo" }).innerText();
  const { summary, explanation, remedy, leavesAlone } = explain("claim-size-typo");
  for (const text of [summary, explanation, remedy, leavesAlone]) {
    assert.ok(shown.includes(text.replaceAll("`", "")), text);
  }
  await page.keyboard.press("Escape");
  assert.equal(await page.locator(":focus").innerText(), "Explain");
});

test("an explanation shows no Markdown, and the page links to nothing", async (t) => {
  assert.match(explain("frozen-field-changed").remedy, /\]\(/);
  const page = await open(t);
  await press(page, "Immutable StatefulSet field");
  await press(page, "Explain");
  assert.doesNotMatch(await page.getByRole("dialog").innerText(), /`|\]\(/);
  assert.equal(await page.locator("a").count(), 0);
  await press(page, "Close");
  assert.ok(await page.getByRole("dialog").isHidden());
});

test("no rule's explanation has Markdown that the page cannot show", () => {
  const rules = execFileSync(CLI, ["rules"], { encoding: "utf8" }).match(/(?<=^ *)[a-z]+(-[a-z]+)+(?= {2})/gm) ?? [];
  assert.ok(rules.length > 50);
  for (const rule of rules) {
    const { explanation, remedy, leavesAlone } = explain(rule);
    assert.doesNotMatch([explanation, remedy, leavesAlone].join("\n"), /^(```|\||#|\d+\. )|\*\*\w/m, rule);
  }
});

test("the CLI is installed as the README says, and its command finds what the page does", async (t) => {
  const texts = {
    New: TYPO,
    Deployed: SOUND.replace("name: data", "name: dropped"),
    Cluster: example("Rollout that hangs").with,
    Settings: "rules: {claim-size-typo: off}",
  };
  const page = await open(t);
  for (const [pane, text] of Object.entries(texts)) {
    await paste(page, pane, text);
  }
  await page.getByLabel("Namespace").fill("shop");
  await page.getByLabel("Kubernetes").fill("1.30");
  await page.locator("#apply").selectOption("client");
  await page.locator("#deployer").selectOption("argocd");
  await page.getByText("have Argo CD leave it behind").waitFor();
  const shown = await page.getByRole("article").locator("h3, .fix > .commands code").allInnerTexts();

  await press(page, "Use the CLI");
  const dialog = page.getByRole("dialog");
  const install = await copy(dialog.locator(".copy").nth(0));
  assert.ok(readFileSync(new URL("../../../README.md", import.meta.url), "utf8").includes(`\n${install} `));
  for (const [pane, text] of Object.entries(texts)) {
    const [file = ""] = new RegExp(`(?<=${pane} as )\\w+\\.yaml`).exec(await dialog.innerText()) ?? [];
    writeFileSync(join(PROJECT, file), text);
  }
  const command = await copy(dialog.locator(".copy").nth(1));
  assert.match(command, /--with cluster\.yaml .*--kube-version 1\.30 .*--apply client$/);
  const env = { PATH: `${dirname(CLI)}:${process.env.PATH ?? ""}` };
  const { status, stdout } = spawnSync("sh", ["-c", command], { cwd: PROJECT, env, encoding: "utf8" });
  assert.equal(status, 1);
  assert.match(stdout, /: 1 error\.\n$/);
  assert.equal(shown.length, 2);
  for (const text of shown) {
    assert.ok(stdout.includes(text), text);
  }
});

test("what is typed in a field stays one word of the CLI's command", async (t) => {
  const page = await open(t);
  await page.getByLabel("Namespace").fill("it's $HOME");
  await press(page, "Use the CLI");
  const command = await copy(page.getByRole("dialog").locator(".copy").nth(1));
  const words = execFileSync("sh", ["-c", `printf '%s|' ${command}`], { encoding: "utf8" });
  assert.equal(words, "statewarden|check|new.yaml|-n|it's $HOME|");
});

test("an edit is a block of YAML that is copied with its indentation, and clears the error when pasted", async (t) => {
  const page = await open(t);
  await paste(page, "New", `${SOUND.replace("{name: data}", "{name: web, namespace: monitoring}")}---\n${WEB}`);
  await waitForStatus(page, "1 error");
  const yaml = await copy(page.locator(".yaml button"));
  assert.match(yaml, /^spec:\n {2}strategy:\n {4}\w/m);
  assert.equal(await page.locator(".yaml pre").innerText(), yaml);

  await paste(page, "New", (await editor(page, "New").inputValue()).replace("spec:\n  replicas", `${yaml}  replicas`));
  await waitForStatus(page, "No findings in 2 objects");
});

test("what was not read or compared is said in the page's words", async (t) => {
  const page = await open(t);
  await paste(
    page,
    "New",
    `${SOUND}---\n${SOUND.replace("name: data", 'name: "${NAME}"').replace("Persistent", "${A}")}`,
  );
  await page.getByRole("heading", { name: /^New, line \d+: this object was not checked/ }).waitFor();
  await paste(page, "Cluster", SOUND.replace("name: data", "name: data, namespace: shop"));
  await page.getByRole("heading", { name: /^the objects in Cluster were not .* in the Namespace field/ }).waitFor();
  await paste(page, "Deployed", SOUND + WEB);
  await page.getByRole("button", { name: "Deployed, line 8" }).waitFor();
});
