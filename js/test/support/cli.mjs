// The CLI, whose answers the package must repeat.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { EXAMPLES, REPOSITORY } from "../../build/paths.mjs";

export const CLI = execFileSync(join(REPOSITORY, "scripts/build-program"), ["statewarden"], {
  encoding: "utf8",
}).trimEnd();

export const EXAMPLE_FOLDERS = readdirSync(EXAMPLES, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map((entry) => entry.name);

/**
 * @param {string} folder
 * @param {string} file
 */
export function exampleFile(folder, file) {
  return { file, text: readFileSync(join(EXAMPLES, folder, file), "utf8") };
}

/**
 * @param {string} folder the example to run in
 * @param {string[]} args
 * @returns {unknown}
 */
function run(folder, args) {
  const { status, stdout, stderr, error } = spawnSync(CLI, args, { cwd: join(EXAMPLES, folder), encoding: "utf8" });
  assert.ifError(error);
  assert.ok(status === 0 || status === 1, stderr);
  return JSON.parse(stdout);
}

/**
 * @param {string} folder
 * @param {string[]} args
 */
export function cliCheck(folder, args) {
  const report = run(folder, ["check", "--format", "json", ...args]);
  return /** @type {Pick<import("statewarden").Report, "findings" | "objects">} */ (report);
}

/** Every flag of `statewarden check`, long and short. */
export function cliCheckFlags() {
  const help = execFileSync(CLI, ["check", "-h"], { encoding: "utf8" });
  const flags = Array.from(help.matchAll(/^ +(?:(-\w), )?(--[\w-]+)/gm), (match) => match.slice(1));
  return flags.flat().filter(Boolean);
}

/**
 * @param {string} folder
 * @param {string[]} args
 */
export function cliEval(folder, args) {
  return run(folder, ["eval", "request.json", ...args]);
}
