// Connects the page's controls to the check.

import { init } from "statewarden";
import type { CheckOptions } from "statewarden";
import wasm from "statewarden/statewarden.wasm";

import { button, byId } from "./dom";
import type { Example } from "./example";
import { isBlank, judge, type Outcome } from "./judge";
import { byName, Panes, type Texts } from "./panes";
import { show } from "./results";

const TYPING_PAUSE_MS = 200;

await init(wasm);

const panes = new Panes(byId("tabs", HTMLElement), byId("panels", HTMLElement));
const namespace = byId("namespace", HTMLInputElement);
const kubeVersion = byId("kube-version", HTMLInputElement);
const deployer = byId("deployer", HTMLSelectElement);
const apply = byId("apply", HTMLSelectElement);
const clear = byId("clear", HTMLButtonElement);
const restore = byId("restore", HTMLButtonElement);
const exampleButtons = new Map(EXAMPLES.map((example) => [example, exampleButton(example)]));

let pendingCheck: number | undefined;
let isEdited = false;
/** What the user wrote before an example or Clear took its place. */
let displaced: Texts | undefined;

function runCheck(): Outcome {
  window.clearTimeout(pendingCheck);
  const outcome = judge(panes.texts, {
    namespace: namespace.value.trim() || undefined,
    kubeVersion: kubeVersion.value.trim() || undefined,
    deployer: (deployer.value || undefined) as CheckOptions["deployer"],
    apply: (apply.value || undefined) as CheckOptions["apply"],
  });
  show(outcome, panes);
  return outcome;
}

function checkAfterPause(): void {
  window.clearTimeout(pendingCheck);
  pendingCheck = window.setTimeout(runCheck, TYPING_PAUSE_MS);
}

function replaceTexts(texts: Texts, example?: Example): void {
  if (isEdited && !Object.values(panes.texts).every(isBlank)) {
    displaced = panes.texts;
    restore.hidden = false;
  }
  isEdited = false;
  panes.texts = texts;
  pressOnly(example);
  const first = runCheck().items[0]?.spots[0];
  const pane = first && panes.find(first.file);
  if (pane && first.line !== null) {
    panes.select(pane);
    pane.editor.scrollToLine(first.line);
  }
}

function restoreDisplaced(): void {
  const texts = displaced;
  if (texts) {
    clear.focus();
    restore.hidden = true;
    replaceTexts(texts);
    isEdited = true;
  }
}

function exampleButton(example: Example): HTMLButtonElement {
  return button({ "aria-pressed": "false" }, example.title, () => {
    replaceTexts({ ...example, settings: "" }, example);
  });
}

function pressOnly(pressed?: Example): void {
  for (const [example, control] of exampleButtons) {
    control.setAttribute("aria-pressed", String(example === pressed));
  }
}

byId("examples", HTMLElement).append(...exampleButtons.values());
byId("options", HTMLElement).addEventListener("input", checkAfterPause);
byId("panels", HTMLElement).addEventListener("input", () => {
  isEdited = true;
  pressOnly();
  checkAfterPause();
});
clear.addEventListener("click", () => {
  replaceTexts(byName(() => ""));
});
restore.addEventListener("click", restoreDisplaced);
runCheck();
