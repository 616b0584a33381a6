// No advice on the page names a flag of the CLI. When this fails, teach playground/advice.ts the new phrase.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { REPOSITORY } from "../build/paths.mjs";
import { forThePage } from "./support/advice.mjs";
import { cliCheckFlags } from "./support/cli.mjs";

const SNAPSHOTS = join(REPOSITORY, "cli/tests/cli/snapshots");
const FLAGS = cliCheckFlags();

/** A case's name, a quoted line of a manifest, a command of a fix, and the offer of `statewarden migrate`. */
const NOT_PROSE = /^(# | *\d+ \||(\w+: \[[\w-]+\])? +(kubectl|flux|argocd|helm|statewarden) | *= or: )/;
const WHOLE_COMMAND = /`(statewarden|kubectl|helm|flux|argocd) [^`]+`/g;

/** What the CLI says for every rule. */
const PROSE = readdirSync(SNAPSHOTS)
  .flatMap((file) => readFileSync(join(SNAPSHOTS, file), "utf8").split("\n"))
  .filter((line) => !NOT_PROSE.test(line));

/** @param {string} text */
function namesAFlag(text) {
  const words = text.replace(WHOLE_COMMAND, "").split(/[^\w-]+/);
  return words.some((word) => FLAGS.includes(word));
}

test("no rule's message, label or advice names a flag of the CLI", () => {
  assert.ok(PROSE.some(namesAFlag));
  assert.deepEqual(PROSE.map(forThePage).filter(namesAFlag), []);
});

test("a newly worded advice would be caught", () => {
  for (const advice of ["Try again under `--live`.", "Run it with --fix.", "Name one (-n).", "Set --apply=client."]) {
    assert.ok(namesAFlag(forThePage(advice)), advice);
  }
});

test("whatever names no flag of the CLI and no setting stays as it is", () => {
  const others = [
    ...PROSE.filter((line) => !namesAFlag(line) && !/assume\.|the existing objects/.test(line)),
    "Run `statewarden check --live` to check them all.",
    "Run `kubectl get pvc -n shop`, and pass that with --namespaces.",
  ];
  assert.deepEqual(others.map(forThePage), others);
});

test("flags become the page's tabs and fields, in whole sentences", () => {
  const rewordings = {
    "Create it, or pass it with --with.": "Create it, or paste it into the Cluster tab.",
    "Pass it with --with or use --live.": "Paste it into the Cluster tab.",
    "Use --live, or pass its PVCs with --with.": "Paste its PVCs into the Cluster tab.",
    "Pass the Secret or ConfigMap as it is deployed, with --from or --with.":
      "Paste the Secret or ConfigMap as it is deployed into the Deployed or Cluster tab.",
    "If both are for one namespace, pass it with -n.": "If both are for one namespace, put it in the Namespace field.",
  };
  assert.deepEqual(Object.keys(rewordings).map(forThePage), Object.values(rewordings));
});
