// One finding, with the lines at fault and its fix.

import { commandList, yamlBlock } from "./commands";
import { button, element } from "./dom";
import type { Editor } from "./editor";
import { showExplanation } from "./explanation";
import { FIELDS, findField } from "./fields";
import { type FieldName, TITLES } from "./inputs";
import type { Item, Spot } from "./judge";
import { withCodeSpans } from "./markdown";
import type { Panes } from "./panes";
import { recheck } from "./recheck";

/** A longer line is minified JSON, of which only the part at fault is worth showing. */
const LONGEST_LINE = 160;

/** A command with arguments, inside a sentence. A bare `helm template` only names one. */
const QUOTED_COMMAND = /`((?:statewarden|kubectl|helm|flux|argocd) [^` ]+ [^`]+)`/g;

export function card(item: Item, panes: Panes): HTMLElement {
  return element(
    "article",
    { class: `card ${item.severity}` },
    element(
      "p",
      { class: "tags" },
      element("span", { class: "severity" }, item.severity),
      " ",
      item.name ? element("code", {}, item.name) : null,
      item.isRule ? explainButton(item.name) : null,
    ),
    element("h3", {}, ...withCodeSpans(item.message)),
    ...item.spots.map((spot) => figure(spot, panes)),
    item.advice || item.commands.length > 0 ? fix(item) : null,
    recheck(item),
  );
}

function explainButton(rule: string): HTMLElement {
  return button({ class: "link", "aria-label": `Explain ${rule}`, "aria-haspopup": "dialog" }, "Explain", () => {
    showExplanation(rule);
  });
}

function figure(spot: Spot, panes: Panes): HTMLElement | null {
  const { line, column } = spot;
  const field = findField(spot.file);
  if (field) {
    return fieldFigure(field);
  }
  const pane = panes.find(spot.file);
  if (!pane && !spot.subject) {
    return null;
  }
  const caption = element("figcaption", {}, element("span", {}, spot.subject));
  if (!pane || line === null) {
    caption.prepend(pane?.title ?? "");
    return element("figure", { class: spot.tone }, caption, label(spot));
  }
  const goThere = () => {
    panes.select(pane);
    pane.editor.focusAt(line, column ?? 1);
  };
  caption.prepend(button({ class: "link" }, `${pane.title}, line ${line}`, goThere));
  return element(
    "figure",
    { class: spot.tone },
    caption,
    row(pane.editor, line - 1, "row"),
    row(pane.editor, line, "row at-fault", column ?? 1),
    label(spot),
    row(pane.editor, line + 1, "row"),
    spot.template ? element("p", { class: "template" }, "Rendered from ", element("code", {}, spot.template)) : null,
  );
}

function fieldFigure(name: FieldName): HTMLElement {
  const link = button({ class: "link" }, `${TITLES[name]} field`, () => {
    FIELDS[name].focus();
  });
  return element("figure", {}, element("figcaption", {}, link));
}

function row(editor: Editor, line: number, className: string, column = 1): HTMLElement | null {
  const text = editor.line(line);
  if (!text) {
    return null;
  }
  const number = element("span", { class: "number" }, String(line));
  return element("div", { class: className }, number, element("code", {}, clip(text, column)));
}

function clip(text: string, column: number): string {
  if (text.length <= LONGEST_LINE) {
    return text;
  }
  const before = new RegExp(`^.{0,${column - 1}}`, "su").exec(text)?.[0] ?? "";
  const start = before.trim() === "" ? 0 : before.length;
  const end = start + LONGEST_LINE;
  return `${start > 0 ? "…" : ""}${text.slice(start, end)}${end < text.length ? "…" : ""}`;
}

function label(spot: Spot): HTMLElement | null {
  return spot.label ? element("p", { class: "label" }, ...withCodeSpans(spot.label)) : null;
}

function fix({ advice, yaml, commands: steps, migrate }: Item): HTMLElement {
  const quoted = Array.from(advice.matchAll(QUOTED_COMMAND), ([, command = ""]) => command);
  const commands = steps.length > 0 ? steps : quoted;
  const byHand = [yaml ? yamlBlock(yaml) : null, commands.length > 0 ? commandList(commands) : null];
  const offer = migrate ? migration(migrate) : null;
  return element(
    "div",
    { class: "fix" },
    element("p", {}, element("strong", {}, "Fix: "), ...withCodeSpans(advice)),
    ...(advice.includes("`statewarden migrate`") ? [offer, ...byHand] : [...byHand, offer]),
  );
}

function migration(command: string): HTMLElement {
  const offer = "With the tabs saved as files, the CLI can prepare the cluster for this deploy and keep the data:";
  return element("div", { class: "migration" }, element("p", {}, offer), commandList([command]));
}
