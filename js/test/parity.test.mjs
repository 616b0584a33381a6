// The installed package gives the CLI's answers.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { REPOSITORY } from "../build/paths.mjs";
import { cliCheck, cliEval, EXAMPLE_FOLDERS, exampleFile } from "./support/cli.mjs";
import { check, evaluate } from "./support/install.mjs";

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
  const request = exampleFile(folder, "request.json").text;

  test(`${folder}: check, as an upgrade`, () => {
    for (const apply of /** @type {const} */ (["server", "client"])) {
      const args = [upgrade.file, "--from", deployed.file, "--with", cluster.file, "--apply", apply];
      const { findings, objects } = cliCheck(folder, args);
      assert.notDeepEqual(findings, []);
      assert.deepEqual(check(upgrade, { from: deployed, with: cluster, apply }), {
        findings: findings.map(withoutArguments),
        objects,
        waived: [],
        notes: [],
        overridden: [],
      });
    }
  });

  test(`${folder}: check, as a first install`, () => {
    assert.deepEqual(check(upgrade).findings, cliCheck(folder, [upgrade.file]).findings);
  });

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
