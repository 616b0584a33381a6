// The four editors, as tabs.

import { button, element } from "./dom";
import { Editor, type Mark } from "./editor";
import { byName, type Inputs, PANE_NAMES, type PaneName, TITLES } from "./inputs";

const WORDING: Record<PaneName, { hint: string; placeholder: string }> = {
  manifests: {
    hint: "The manifests that you are about to apply.",
    placeholder: "Paste YAML or JSON, such as the output of\nhelm template RELEASE CHART",
  },
  from: {
    hint: "The manifests that are deployed now. Empty for a first install.",
    placeholder: "Paste YAML or JSON, such as the output of\nhelm get manifest RELEASE\nhelm get hooks RELEASE",
  },
  with: {
    hint: "Optional: live objects, such as PVCs and StorageClasses. They outrank Deployed.",
    placeholder: "Paste YAML or JSON, such as the output of\nkubectl get pvc,pv,sc -o yaml",
  },
  settings: {
    hint: "Optional: your statewarden.yaml.",
    placeholder: "assume:\n  accessMode: ReadWriteOnce",
  },
};

export class Pane {
  readonly title: string;
  readonly editor: Editor;
  readonly tab: HTMLButtonElement;
  readonly panel: HTMLElement;
  readonly #count = element("span", { class: "count" });

  constructor(name: PaneName, onSelect: () => void, onEdit: (text: string) => void) {
    const title = TITLES[name];
    const { hint, placeholder } = WORDING[name];
    const ids = { tab: `${name}-tab`, panel: `${name}-panel`, hint: `${name}-hint` };
    this.title = title;
    this.editor = new Editor({ "aria-label": title, "aria-describedby": ids.hint, placeholder }, onEdit);
    this.tab = button({ id: ids.tab, role: "tab", "aria-controls": ids.panel }, title, onSelect);
    this.tab.append(this.#count);
    this.panel = element("div", { id: ids.panel, role: "tabpanel", "aria-labelledby": ids.tab });
    this.panel.append(element("p", { id: ids.hint, class: "hint" }, hint), this.editor.root);
  }

  mark(marks: Mark[]): void {
    const faults = marks.filter((mark) => mark.tone !== "related").length;
    this.#count.textContent = faults > 0 ? badge(faults) : "";
    this.tab.ariaLabel = faults > 0 ? `${this.title}, ${faults} at fault` : null;
    // Text in a tab that is out of sight still counts, so the tab must show that it has some.
    this.tab.classList.toggle("has-text", this.editor.text !== "");
    this.editor.mark(marks);
  }

  setSelected(isSelected: boolean): void {
    this.tab.setAttribute("aria-selected", String(isSelected));
    this.tab.tabIndex = isSelected ? 0 : -1;
    this.panel.hidden = !isSelected;
    if (isSelected) {
      this.editor.onShown();
    }
  }
}

/** A longer number would not leave room for four tabs on a phone. */
function badge(faults: number): string {
  return faults > 99 ? "99+" : String(faults);
}

export class Panes {
  readonly #panes: Record<PaneName, Pane>;
  #selected: Pane;

  constructor(tabs: HTMLElement, panels: HTMLElement, onEdit: (name: PaneName, text: string) => void) {
    this.#panes = byName(PANE_NAMES, (name) => {
      const select = () => {
        this.select(pane);
      };
      const pane = new Pane(name, select, (text) => {
        onEdit(name, text);
      });
      tabs.append(pane.tab);
      panels.append(pane.panel);
      return pane;
    });
    tabs.addEventListener("keydown", (event) => {
      this.#moveByKey(event);
    });
    this.#selected = this.first;
    this.select(this.first);
  }

  get all(): Pane[] {
    return Object.values(this.#panes);
  }

  get first(): Pane {
    return this.#panes.manifests;
  }

  fill(inputs: Inputs): void {
    for (const name of PANE_NAMES) {
      this.#panes[name].editor.text = inputs[name];
    }
  }

  find(file: string | null): Pane | undefined {
    const name = PANE_NAMES.find((name) => name === file);
    return name && this.#panes[name];
  }

  select(selected: Pane): void {
    this.#selected = selected;
    for (const pane of this.all) {
      pane.setSelected(pane === selected);
    }
  }

  #moveByKey(event: KeyboardEvent): void {
    const position = this.all.indexOf(this.#selected);
    const targets: Record<string, number> = {
      ArrowLeft: position - 1,
      ArrowRight: position + 1,
      Home: 0,
      End: -1,
    };
    const target = targets[event.key];
    const pane = target === undefined ? undefined : this.all.at(target % PANE_NAMES.length);
    if (pane && !event.altKey && !event.metaKey) {
      event.preventDefault();
      this.select(pane);
      pane.tab.focus();
    }
  }
}
