// An example is checked under the deployer that the user chose, and not every deployer has its failure.

import { byId, onPress } from "./dom";
import type { Outcome } from "./judge";
import type { Workspace } from "./workspace";

const root = byId("choices", HTMLElement);

export function showChoices({ untouchedExample, hasChoices }: Workspace, { items }: Outcome): void {
  root.hidden = !untouchedExample || !hasChoices || items.some(({ name }) => name === untouchedExample.rule);
}

export function connectChoices(workspace: Workspace, onChange: () => void): void {
  onPress(byId("reset-choices", HTMLButtonElement), () => {
    workspace.resetChoices();
    onChange();
    // The button that had the focus is gone.
    byId("findings-heading", HTMLElement).focus();
  });
}
