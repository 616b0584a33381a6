// A rule's explanation, as `statewarden explain` prints it.

import { explain } from "statewarden";

import { showDialog } from "./dialog";
import { element } from "./dom";
import { blocks } from "./markdown";

export function showExplanation(rule: string): void {
  const { summary, explanation, remedy, leavesAlone } = explain(rule);
  showDialog(
    rule,
    ...blocks(`${summary}.`),
    ...section("Why it matters", explanation),
    ...section("What to do", remedy),
    ...section("What it leaves alone", leavesAlone),
    ...section("To waive it", `Give the object the annotation \`statewarden/ignore: ${rule}\`.`),
  );
}

function section(heading: string, markdown: string): HTMLElement[] {
  return markdown === "" ? [] : [element("h3", {}, heading), ...blocks(markdown)];
}
