// What the page holds, and the drafts that made way for it. Manifests hold secrets, so all of it is in memory only.

import type { Example } from "./example";
import { byName, INPUT_NAMES, isBlank, NO_INPUTS, PANE_NAMES } from "./inputs";
import type { InputName, Inputs, PaneName } from "./inputs";
import { departsFrom, isSweeping } from "./likeness";

export interface Draft {
  readonly inputs: Inputs;
  /** The example that it began as. */
  readonly example?: Example | undefined;
  /** The tabs whose text is still the example's, small edits aside. */
  readonly borrowed: readonly PaneName[];
}

export interface ShelvedDraft extends Draft {
  readonly shelvedAt: Date;
}

/** A choice from a list is no text, and no loss. */
const TYPED = [...PANE_NAMES, "namespace", "kubeVersion"] as const;
/** These say how the user deploys, which is as true of an example as of their own manifests. */
const CHOSEN = ["deployer", "apply"] as const;
/** One of these from an example, against the user's own in the other, reads as an upgrade that deletes everything. */
const RENDERS = ["manifests", "from"] as const;
/** In a text this short, one Backspace can be a sweeping edit. */
const A_FEW_WORDS = 15;

const EMPTY: Draft = { inputs: NO_INPUTS, borrowed: [] };

export class Workspace {
  #draft = EMPTY;
  #shelf: readonly ShelvedDraft[] = [];
  /** The draft before its example's tabs were emptied, for as long as that can be undone. */
  #beforeEmptying: Draft | undefined;

  get inputs(): Inputs {
    return this.#draft.inputs;
  }

  /** Newest first. */
  get shelf(): readonly ShelvedDraft[] {
    return this.#shelf;
  }

  /** Whether closing the page would lose something that the user wrote. */
  get holdsWork(): boolean {
    return hasWork(this.#draft) || this.#shelf.length > 0;
  }

  get hasChoices(): boolean {
    return CHOSEN.some((name) => this.inputs[name] !== "");
  }

  get untouchedExample(): Example | undefined {
    const { example, inputs } = this.#draft;
    return example && PANE_NAMES.every((name) => inputs[name] === example.texts[name]) ? example : undefined;
  }

  /** The other tabs that hold an example's text, once New or Deployed was edited. */
  get leftOverTabs(): PaneName[] {
    const { example, inputs, borrowed } = this.#draft;
    const edited: PaneName[] = RENDERS.filter((name) => inputs[name] !== example?.texts[name]);
    return edited.length > 0 ? borrowed.filter((name) => !edited.includes(name) && !isBlank(inputs[name])) : [];
  }

  /** The tabs that `refill` would give their example's text again. */
  get emptiedTabs(): readonly PaneName[] {
    return this.#beforeEmptying?.borrowed ?? [];
  }

  open(example: Example): void {
    const borrowed = PANE_NAMES.filter((name) => !isBlank(example.texts[name]));
    const choices = byName(CHOSEN, (name) => this.inputs[name]);
    this.#replace({ inputs: { ...NO_INPUTS, ...choices, ...example.texts }, example, borrowed });
  }

  resetChoices(): void {
    this.#draft = { ...this.#draft, inputs: { ...this.inputs, ...byName(CHOSEN, () => "") } };
  }

  clear(): void {
    this.#replace(EMPTY);
  }

  restore(draft: ShelvedDraft): void {
    this.#shelf = this.#shelf.filter((shelved) => shelved !== draft);
    this.#replace(draft);
  }

  edit(name: InputName, text: string): void {
    const before = this.#draft;
    this.#draft = { ...before, inputs: { ...before.inputs, [name]: text } };
    const pane = PANE_NAMES.find((pane) => pane === name);
    if (!pane) {
      return;
    }
    if (this.emptiedTabs.includes(pane)) {
      this.#beforeEmptying = undefined;
    }
    const previous = before.inputs[pane];
    if (isWork(before, pane) && previous.length > A_FEW_WORDS && isSweeping(previous, text)) {
      this.#shelve(before);
    }
    if (stopsBorrowing(before, pane, text)) {
      this.#draft = { ...this.#draft, borrowed: before.borrowed.filter((other) => other !== pane) };
      if (RENDERS.some((render) => render === pane)) {
        this.#empty(this.#draft.borrowed, before);
      }
    } else if (borrowsAgain(before, pane, text)) {
      this.#draft = { ...this.#draft, borrowed: [...before.borrowed, pane] };
      this.refill();
    }
  }

  emptyLeftOverTabs(): void {
    this.#empty(this.leftOverTabs, this.#draft);
  }

  refill(): void {
    if (this.#beforeEmptying) {
      const { inputs, example, borrowed } = this.#beforeEmptying;
      this.#draft = {
        inputs: { ...this.inputs, ...byName(borrowed, (name) => inputs[name]) },
        example,
        borrowed: [...this.#draft.borrowed, ...borrowed],
      };
      this.#beforeEmptying = undefined;
    }
  }

  #empty(tabs: readonly PaneName[], before: Draft): void {
    if (tabs.some((name) => isWork(before, name))) {
      this.#shelve(before);
    }
    this.#beforeEmptying = { ...before, borrowed: tabs.filter((name) => !isBlank(before.inputs[name])) };
    this.#draft = {
      ...this.#draft,
      inputs: { ...this.inputs, ...byName(tabs, () => "") },
      borrowed: this.#draft.borrowed.filter((name) => !tabs.includes(name)),
    };
  }

  #replace(draft: Draft): void {
    if (hasWork(this.#draft)) {
      this.#shelve(this.#draft);
    }
    this.#draft = draft;
    this.#beforeEmptying = undefined;
  }

  #shelve(draft: Draft): void {
    const differs = ({ inputs }: Draft) => INPUT_NAMES.some((name) => inputs[name] !== draft.inputs[name]);
    this.#shelf = [{ ...draft, shelvedAt: new Date() }, ...this.#shelf.filter(differs)];
  }
}

function isWork({ inputs, example }: Draft, name: InputName): boolean {
  return !isBlank(inputs[name]) && inputs[name] !== { ...NO_INPUTS, ...example?.texts }[name];
}

function hasWork(draft: Draft): boolean {
  return TYPED.some((name) => isWork(draft, name));
}

function stopsBorrowing({ inputs, example, borrowed }: Draft, pane: PaneName, text: string): boolean {
  if (!example || !borrowed.includes(pane)) {
    return false;
  }
  // Copying one of the example's renders over the other is a way to undo its change.
  const originals = [pane, ...RENDERS].map((name) => example.texts[name]);
  return originals.every((original) => departsFrom(original, inputs[pane], text));
}

/** As after the browser's undo. */
function borrowsAgain({ example, borrowed }: Draft, pane: PaneName, text: string): boolean {
  return !borrowed.includes(pane) && !isBlank(text) && text === example?.texts[pane];
}
