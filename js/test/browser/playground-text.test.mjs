// The playground never loses the user's text, and never judges it against an example's.

import assert from "node:assert/strict";
import { test } from "node:test";

import { readExamples } from "../../build/examples.mjs";
import { TYPO, WEB } from "../support/manifests.mjs";
import { editor, open, paste, press, server, waitForStatus } from "../support/playground.mjs";

/** @typedef {import("playwright-core").Page} Page */

const EXAMPLES = readExamples();
const [ROLLOUT] = EXAMPLES;
assert.ok(ROLLOUT);
const MY_TEXT = "Restore my text";

/**
 * New, Deployed, Cluster and Settings.
 * @param {Page} page
 */
function texts(page) {
  return page.locator("textarea").evaluateAll((all) => all.map((it) => /** @type {HTMLTextAreaElement} */ (it).value));
}

/**
 * Types at the end of a pane.
 * @param {Page} page
 * @param {string} pane
 * @param {string} text
 */
async function type(page, pane, text) {
  await page.getByRole("tab", { name: pane }).click();
  await editor(page, pane).press("ControlOrMeta+End");
  await page.keyboard.type(text);
}

/**
 * Whether the browser asks before `leave` takes effect. If so, the answer is to stay.
 * @param {Page} page
 * @param {() => void} leave runs in the page
 */
async function asksBefore(page, leave) {
  const dialog = page.waitForEvent("dialog");
  const left = page.waitForEvent("load").then(() => undefined);
  await page.evaluate(`setTimeout(${String(leave)})`);
  const question = await Promise.race([dialog, left]);
  await question?.dismiss();
  return question?.type() === "beforeunload";
}

const reload = () => {
  location.reload();
};

test("an edit to an example does not take the place of the user's text", async (t) => {
  const page = await open(t);
  await paste(page, "New", TYPO);
  await press(page, ROLLOUT.title);
  await type(page, "New", "#");
  await press(page, "Stalled resize");
  await type(page, "New", "#");
  await press(page, "Clear all");

  await press(page, MY_TEXT);
  assert.deepEqual(await texts(page), [TYPO, "", "", ""]);
  await press(page, `Restore my edit of “${ROLLOUT.title}”`);
  assert.deepEqual(await texts(page), [`${ROLLOUT.texts.manifests}#`, ROLLOUT.texts.from, ROLLOUT.texts.with, ""]);
});

for (const viewport of [
  { width: 1280, height: 720 },
  { width: 375, height: 667 },
]) {
  test(`at ${viewport.width} pixels, a double click on Clear or on Restore is one press`, async (t) => {
    const page = await open(t, { viewport });
    await paste(page, "New", TYPO);
    await page.getByRole("button", { name: "Clear all" }).dblclick();
    assert.deepEqual(await texts(page), ["", "", "", ""]);
    await paste(page, "New", WEB);
    await page.getByRole("button", { name: MY_TEXT }).dblclick();
    assert.deepEqual(await texts(page), [TYPO, "", "", ""]);
    await press(page, MY_TEXT);
    assert.deepEqual(await texts(page), [WEB, "", "", ""]);
  });
}

test("text that a paste overwrites can be restored, and typing sets nothing aside", async (t) => {
  const page = await open(t);
  await type(page, "New", "ab");
  await page.keyboard.press("Backspace");
  await paste(page, "New", TYPO);
  await type(page, "New", "# mine");
  assert.ok(await page.locator("#shelf").isHidden());
  await paste(page, "New", WEB);
  await press(page, MY_TEXT);
  assert.deepEqual(await texts(page), [`${TYPO}# mine`, "", "", ""]);
});

test("after any three steps, all that the user wrote can be had back", async (t) => {
  const page = await open(t);
  // Hundreds of sequences are too many for real keys and clicks, so this runs inside the page.
  const sequences = await page.evaluate(
    ({ manifest }) => {
      const areas = Array.from(document.querySelectorAll("textarea"));
      const shelf = () => Array.from(document.querySelectorAll("#shelf button"));
      const click = (/** @type {Element | null | undefined} */ it) => it?.dispatchEvent(new MouseEvent("click"));
      const held = () => areas.map((area) => area.value).join("\n");
      /** @type {string[]} */
      const marks = [];
      const write = (/** @type {number} */ pane, replacement = "") => {
        const area = /** @type {HTMLTextAreaElement} */ (areas[pane]);
        const mark = `#${marks.length}#`.repeat(8);
        marks.push(mark);
        area.value = `${replacement ? `${mark}\n${replacement}` : area.value}${mark}\n`;
        area.dispatchEvent(new Event("input"));
      };
      const steps = [
        () => click(document.querySelector("#examples button")),
        () => click(document.querySelector("#clear")),
        () => click(shelf()[0]),
        () => click(document.querySelector("#notice-action:not([hidden])")),
        () => {
          write(0);
        },
        () => {
          write(2);
        },
        () => {
          write(0, manifest);
        },
        () => {
          write(1, manifest);
        },
      ];
      const all = steps.flatMap((first) => steps.flatMap((second) => steps.map((third) => [first, second, third])));
      for (const step of all.flat()) step();

      let found = held();
      for (const restore of shelf()) {
        click(restore);
        found += held();
      }
      return { total: all.length, written: marks.length, lost: marks.filter((mark) => !found.includes(mark)) };
    },
    { manifest: TYPO },
  );
  assert.deepEqual(sequences, { total: 512, written: 768, lost: [] });
});

test("the browser asks before it leaves the user's text, in sight or set aside", async (t) => {
  const page = await open(t);
  await paste(page, "Cluster", TYPO);
  assert.ok(await asksBefore(page, reload));
  await press(page, "Clear all");
  assert.ok(await asksBefore(page, () => (location.href = "/elsewhere")));
  await press(page, MY_TEXT);
  assert.deepEqual(await texts(page), ["", "", TYPO, ""]);
});

test("it asks for an edited example, but not for one that was only looked at", async (t) => {
  const page = await open(t);
  await press(page, "Stalled resize");
  await page.locator("#deployer").selectOption("helm");
  await press(page, ROLLOUT.title);
  assert.equal(await asksBefore(page, reload), false);
  await press(page, ROLLOUT.title);
  await type(page, "New", "#");
  assert.ok(await asksBefore(page, reload));
});

test("nothing is stored", async (t) => {
  const page = await open(t);
  await paste(page, "New", TYPO);
  await press(page, ROLLOUT.title);
  const stored = await page.evaluate(() => [sessionStorage.length, history.state === null, window.name]);
  assert.deepEqual(stored, [0, true, ""]);
  assert.deepEqual(await page.context().storageState({ indexedDB: true }), { cookies: [], origins: [] });
  assert.equal(page.url(), server.url);
});

test("the user's manifest takes every example out of the other tabs", async (t) => {
  const page = await open(t);
  // The nearest that a stranger's text comes to an example: the same kinds, written in the same way.
  const ownVersion = (/** @type {string} */ text) =>
    text.replace(/^#.*\n/, "").replace(/\b(name|namespace|image|claimName|storage): (?=\w)/g, "$1: 1");
  for (const example of EXAMPLES) {
    for (const own of [WEB, ownVersion(example.texts.manifests)]) {
      await press(page, example.title);
      await paste(page, "New", own);
      assert.deepEqual(await texts(page), [own, "", "", ""], example.title);
    }
  }
});

/** @type {Record<string, (page: Page) => Promise<void>>} */
const WAYS_TO_REPLACE = {
  "deleting the example and then pasting": async (page) => {
    await editor(page, "New").clear();
    await waitForStatus(page, "Paste the new manifests");
    await paste(page, "New", TYPO);
  },
  "typing over the example": async (page) => {
    await editor(page, "New").press("ControlOrMeta+A");
    await page.keyboard.type(TYPO);
  },
  "pasting below the example and then deleting that": async (page) => {
    await paste(page, "New", TYPO, "ControlOrMeta+End");
    await editor(page, "New").evaluate((/** @type {HTMLTextAreaElement} */ area, end) => {
      area.setSelectionRange(0, end);
    }, ROLLOUT.texts.manifests.length);
    await page.keyboard.press("Delete");
  },
};

for (const [way, replace] of Object.entries(WAYS_TO_REPLACE)) {
  test(`so does ${way}`, async (t) => {
    const page = await open(t);
    await press(page, ROLLOUT.title);
    await replace(page);
    await waitForStatus(page, "1 error in 1 object, checked as a first install");
    assert.deepEqual(await texts(page), [TYPO, "", "", ""]);
  });
}

test("the user's tabs stay when the example goes, in whichever order they were filled", async (t) => {
  const page = await open(t);
  await press(page, ROLLOUT.title);
  await paste(page, "Settings", "singleNode: true");
  await paste(page, "Cluster", TYPO);
  assert.deepEqual(await texts(page), [ROLLOUT.texts.manifests, ROLLOUT.texts.from, TYPO, "singleNode: true"]);
  await paste(page, "Deployed", WEB);
  assert.deepEqual(await texts(page), ["", WEB, TYPO, "singleNode: true"]);
  await press(page, "Put it back");
  await page.getByText("The example is still in New.").waitFor();
  await paste(page, "New", WEB);
  assert.deepEqual(await texts(page), [WEB, WEB, TYPO, "singleNode: true"]);
});

test("trying a fix keeps an example's other tabs", async (t) => {
  const page = await open(t);
  for (const { title, texts: example } of EXAMPLES) {
    const fixes = [
      example.manifests.replace("spec:\n", "spec:\n  paused: true\n").replace(/\d+Gi/, "7Gi"),
      example.manifests.split("---\n")[0] ?? "",
      example.from,
    ];
    for (const fixed of fixes) {
      await press(page, title);
      await paste(page, "New", fixed);
      await type(page, "New", "#");
      assert.deepEqual(await texts(page), [`${fixed}#`, example.from, example.with, ""], title);
    }
  }
});

test("a wrong guess about whose text it is takes one press, or undo, to reverse", async (t) => {
  const { manifests, from, with: cluster } = ROLLOUT.texts;
  const page = await open(t);
  await press(page, ROLLOUT.title);
  await paste(page, "New", WEB);
  await page.getByText("The example was taken out of Deployed and Cluster.").waitFor();
  await page.keyboard.press("ControlOrMeta+Z");
  assert.deepEqual(await texts(page), [manifests, from, cluster, ""]);

  await paste(page, "New", WEB);
  await press(page, "Put it back");
  await type(page, "New", "#");
  assert.deepEqual(await texts(page), [`${WEB}#`, from, cluster, ""]);
  await page.getByText("The example is still in Deployed and Cluster.").waitFor();
  await press(page, "Take it out");
  assert.deepEqual(await texts(page), [`${WEB}#`, "", "", ""]);
});
