// The package as a user gets it: packed, then installed into an empty project.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { PACKAGE } from "../../build/paths.mjs";

export const PROJECT = mkdtempSync(join(tmpdir(), "statewarden-js-"));
export const INSTALLED = join(PROJECT, "node_modules/statewarden");

process.on("exit", () => {
  rmSync(PROJECT, { recursive: true, force: true });
});

execFileSync("npm", ["pack", "--loglevel=error", "--pack-destination", PROJECT], { cwd: PACKAGE });
const tarballs = readdirSync(PROJECT).map((name) => `./${name}`);
writeFileSync(join(PROJECT, "package.json"), JSON.stringify({ private: true }));
execFileSync("npm", ["install", "--offline", "--no-audit", "--loglevel=error", "--prefix", PROJECT, ...tarballs], {
  cwd: PROJECT,
});

/** @type {(name: "statewarden") => typeof import("statewarden")} */
const requireInProject = createRequire(join(PROJECT, "index.js"));

export const { check, evaluate, explain, InputError } = requireInProject("statewarden");
