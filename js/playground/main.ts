// Connects the page's controls to the workspace and the check.

import { init } from "statewarden";
import wasm from "statewarden/statewarden.wasm";

import { connectChoices, showChoices } from "./choices";
import { showCliGuide } from "./cli-guide";
import { connectDialog } from "./dialog";
import { button, byId, onPress } from "./dom";
import type { Example } from "./example";
import { fillFields, onFieldEdit } from "./fields";
import type { InputName } from "./inputs";
import { judge, type Outcome } from "./judge";
import { connectNotice, showNotice } from "./notice";
import { Panes } from "./panes";
import { show, startOver } from "./results";
import { showShelf } from "./shelf";
import { connectSignpost, showSignpost } from "./signpost";
import { type ShelvedDraft, Workspace } from "./workspace";

const TYPING_PAUSE_MS = 200;

await init(wasm);

const workspace = new Workspace();
const panes = new Panes(byId("tabs", HTMLElement), byId("panels", HTMLElement), edit);
const exampleButtons = new Map(EXAMPLES.map((example) => [example, exampleButton(example)]));

let pendingCheck: number | undefined;

function showWorkspace(): void {
  panes.fill(workspace.inputs);
  fillFields(workspace.inputs);
  showShelf(workspace.shelf, restore);
  showNotice(workspace);
  for (const [example, control] of exampleButtons) {
    control.ariaPressed = String(example === workspace.untouchedExample);
  }
}

function runCheck(): Outcome {
  window.clearTimeout(pendingCheck);
  const outcome = judge(workspace.inputs);
  showChoices(workspace, outcome);
  show(outcome, panes);
  showSignpost(outcome);
  return outcome;
}

function showAndCheck(): void {
  showWorkspace();
  runCheck();
}

function edit(name: InputName, text: string): void {
  workspace.edit(name, text);
  showWorkspace();
  window.clearTimeout(pendingCheck);
  pendingCheck = window.setTimeout(runCheck, TYPING_PAUSE_MS);
}

/** Shows a workspace whose inputs were all replaced. It opens on New, as that is where the next paste belongs. */
function showAfresh(): void {
  showWorkspace();
  startOver();
  panes.select(panes.first);
  const spots = runCheck().items.flatMap((item) => item.spots);
  const line = spots.find((spot) => panes.find(spot.file) === panes.first)?.line;
  panes.first.editor.scrollToLine(line ?? 1);
}

function restore(draft: ShelvedDraft): void {
  workspace.restore(draft);
  showAfresh();
  // The button that had the focus is gone.
  panes.first.tab.focus();
}

function exampleButton(example: Example): HTMLButtonElement {
  return button({}, example.title, () => {
    workspace.open(example);
    showAfresh();
  });
}

byId("examples", HTMLElement).append(...exampleButtons.values());
onFieldEdit(edit);
onPress(byId("clear", HTMLButtonElement), () => {
  workspace.clear();
  showAfresh();
});
onPress(byId("use-cli", HTMLButtonElement), () => {
  showCliGuide(workspace.inputs);
});
connectNotice(workspace, showAndCheck);
connectChoices(workspace, showAndCheck);
connectDialog();
connectSignpost();
window.addEventListener("beforeunload", (event) => {
  if (workspace.holdsWork) {
    event.preventDefault();
  }
});
showAfresh();
