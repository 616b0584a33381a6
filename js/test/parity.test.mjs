// The installed package gives the CLI's answers.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { EXAMPLES, REPOSITORY } from "../build/paths.mjs";
import { CLI, cliCheck, cliEval, EXAMPLE_FOLDERS, exampleFile } from "./support/cli.mjs";
import { check, evaluate, explain } from "./support/install.mjs";

const POLICIES = /** @type {import("statewarden").Policy[]} */ (
  readdirSync(join(REPOSITORY, "policies")).filter((name) => name !== "guest")
);

/**
 * The package has no command line to repeat.
 * @param {import("statewarden").Finding} finding
 */
function withoutArguments(finding) {
  return finding.migrate ? { ...finding, migrate: "statewarden migrate NEW --from OLD" } : finding;
}

for (const folder of EXAMPLE_FOLDERS) {
  const upgrade = exampleFile(folder, "upgrade.yaml");
  const deployed = exampleFile(folder, "deployed.yaml");
  const cluster = exampleFile(folder, "cluster.yaml");

  test(`${folder}: check, as an upgrade`, () => {
    for (const apply of /** @type {const} */ (["server", "client"])) {
      const args = [upgrade.file, "--from", deployed.file, "--with", cluster.file, "--apply", apply];
      const { findings, objects } = cliCheck(folder, args);
      assert.notDeepEqual(findings, []);
      assert.deepEqual(check(upgrade, { from: deployed, with: cluster, apply }), {
        findings: findings.map(withoutArguments),
        objects,
        existing: 0,
        waived: [],
        notes: [],
        overridden: [],
      });
    }
  });

  test(`${folder}: check, as a first install`, () => {
    assert.deepEqual(check(upgrade).findings, cliCheck(folder, [upgrade.file]).findings);
  });

  if (!existsSync(join(EXAMPLES, folder, "request.json"))) {
    continue;
  }
  const request = exampleFile(folder, "request.json").text;

  test(`${folder}: evaluate, as each policy`, () => {
    assert.notEqual(evaluate(request, { with: cluster }).warnings, null);
    for (const policy of POLICIES) {
      const expected = cliEval(folder, ["--policy", policy, "--with", cluster.file]);
      assert.deepEqual(evaluate(request, { policy, with: cluster }), expected);
    }
  });

  test(`${folder}: evaluate, without a cluster`, () => {
    assert.deepEqual(evaluate(request), cliEval(folder, []));
  });
}

test("evaluate with a settings file", () => {
  const request = exampleFile("multi-attach", "request.json").text;
  const response = evaluate(request, { settings: exampleFile("multi-attach", "settings.yaml").text });
  assert.equal(response.patchType, "JSONPatch");
  assert.deepEqual(response, cliEval("multi-attach", ["--config", "settings.yaml"]));
});

test("explain has the CLI's words for a rule", () => {
  const squeezed = (/** @type {string} */ text) => text.replace(/\s/g, "");
  const printed = execFileSync(CLI, ["explain", "claim-size-typo"], { encoding: "utf8" });
  const { summary, explanation, remedy, leavesAlone } = explain("claim-size-typo");
  assert.ok(printed.startsWith(`claim-size-typo: ${summary}\n`));
  const sections = `Why it matters ${explanation} What to do ${remedy} Left alone ${leavesAlone} Errors`;
  assert.ok(squeezed(printed).includes(squeezed(sections)));
});
