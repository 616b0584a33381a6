// The tarball works for each kind of Node.js program that may install it.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { PACKAGE, REPOSITORY } from "../build/paths.mjs";
import manifest from "../package.json" with { type: "json" };
import { INSTALLED, PROJECT } from "./support/install.mjs";

const TSC = [join(PACKAGE, "node_modules/typescript/bin/tsc"), "--strict", "--target", "es2022"];

cpSync(join(PACKAGE, "test/consumer"), PROJECT, { recursive: true });

/** @param {string[]} args */
function node(...args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: PROJECT, encoding: "utf8" });
  assert.equal(status, 0, stdout + stderr);
  return stdout;
}

test("TypeScript programs, as ES modules and CommonJS, type-check and run", () => {
  node(...TSC, "--module", "node16", "imports.mts", "requires.cts");
  assert.equal(node("imports.mjs"), "claim-size-typo false\n");
  assert.equal(node("requires.cjs"), "true true\n");
});

test("a bundler finds the types", () => {
  assert.equal(node(...TSC, "--module", "preserve", "--noEmit", "imports.mts"), "");
});

test("it has the crates' version and licence", () => {
  const workspace = readFileSync(join(REPOSITORY, "Cargo.toml"), "utf8");
  assert.equal(manifest.version, /^version = "(.*)"$/m.exec(workspace)?.[1]);
  assert.deepEqual(readFileSync(join(INSTALLED, "LICENSE")), readFileSync(join(REPOSITORY, "LICENSE")));
});

test("the lock file names no registry", () => {
  assert.doesNotMatch(readFileSync(join(PACKAGE, "package-lock.json"), "utf8"), /"resolved"/);
});
