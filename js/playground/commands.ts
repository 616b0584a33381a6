// Shell commands and YAML, each with a button that copies it.

import { button, element } from "./dom";

const CONFIRMATION_MS = 2000;

export function commandList(commands: string[]): HTMLElement {
  const rows = commands.map((command) => {
    const code = element("code", {}, ...unbrokenWords(command));
    return element("div", { class: "command" }, code, copyButton("Copy", command, code));
  });
  const block = element("div", {}, ...rows);
  const copyAll = commands.length > 1 ? copyButton(`Copy all ${commands.length}`, commands.join("\n"), block) : null;
  return element("div", { class: "commands" }, block, copyAll);
}

/** A browser would wrap after a hyphen, and `--cascade=orphan` would read as two arguments. */
function unbrokenWords(command: string): (HTMLElement | string)[] {
  return command.split(/( +)/).map((part, index) => (index % 2 === 0 ? element("span", {}, part) : part));
}

export function yamlBlock(yaml: string): HTMLElement {
  const parts = yaml.split(/^(#.*)/m);
  const code = element("pre", {}, ...parts.map((part, index) => (index % 2 === 1 ? element("span", {}, part) : part)));
  return element("div", { class: "yaml" }, code, copyButton("Copy", yaml, code));
}

function copyButton(caption: string, text: string, source: HTMLElement): HTMLButtonElement {
  let reset: number | undefined;
  const made = button({ class: "copy", "aria-live": "polite", "aria-description": text }, caption, () => {
    void copy(text, source).then((outcome) => {
      made.textContent = outcome;
      window.clearTimeout(reset);
      reset = window.setTimeout(() => (made.textContent = caption), CONFIRMATION_MS);
    });
  });
  return made;
}

async function copy(text: string, source: HTMLElement): Promise<string> {
  try {
    await navigator.clipboard.writeText(text);
    return "Copied";
  } catch {
    // A page that is served over plain HTTP has no clipboard.
    getSelection()?.selectAllChildren(source);
    return "Selected: copy it";
  }
}
