// A fix's `kubectl` commands change the cluster, which the page cannot see. This says how to show it what they did.

import { commandList } from "./commands";
import { element } from "./dom";
import { TITLES } from "./inputs";
import type { Item } from "./judge";
import { blocks } from "./markdown";
import { list } from "./prose";

/** One word of a shell command, with its quotes. */
const WORD = String.raw`(?:[^\s'"]|'[^']*'|"(?:[^"\\]|\\.)*")+`;
/** As src/plan/kubectl.rs prints them. */
const KUBECTL = new RegExp(String.raw`^(kubectl(?: -n ${WORD})?) (\w+) (\w+) (${WORD})`);

export function recheck({ commands, severity }: Item): HTMLElement | null {
  const deleted = new Set<string>();
  const editedByScope = new Map<string, Set<string>>();
  for (const command of commands) {
    const [, scope, verb, resource = "", name = ""] = KUBECTL.exec(command) ?? [];
    if (verb === "delete") {
      deleted.add(`\`${resource}/${name}\``);
    } else if (scope) {
      editedByScope.set(scope, (editedByScope.get(scope) ?? new Set<string>()).add(`${resource}/${name}`));
    }
  }
  if (deleted.size === 0 && editedByScope.size === 0) {
    return null;
  }
  const reads = Array.from(editedByScope, ([scope, objects]) => `${scope} get ${[...objects].join(" ")} -o yaml`);
  return element(
    "div",
    { class: "recheck" },
    element("h4", {}, `To see this ${severity} go`),
    ...blocks(instructions([...deleted], reads.length > 0)),
    reads.length > 0 ? commandList(reads) : null,
  );
}

function instructions(deleted: string[], hasEdits: boolean): string {
  const { from: deployed, with: cluster } = TITLES;
  const sentences = [
    "The page cannot see your cluster, so once you have followed the fix, show it what changed.",
    `For an object that is in both, ${cluster} outranks ${deployed}.`,
  ];
  if (deleted.length > 0) {
    sentences.push(`Take ${list(deleted)} out of ${deployed} and ${cluster}.`);
    sentences.push("What you take out is no longer compared, so deal with its other findings first.");
  }
  if (hasEdits) {
    sentences.push(`Paste the output of this at the end of ${cluster}, after a line of \`---\`:`);
  }
  return sentences.join(" ");
}
