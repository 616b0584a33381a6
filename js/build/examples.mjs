// The examples that the playground offers.

import { readFileSync } from "node:fs";
import { join } from "node:path";

import { EXAMPLES } from "./paths.mjs";

const TITLES = {
  "multi-attach": "Rollout that hangs",
  "postgres-major": "PostgreSQL 16 to 17",
  "hook-claim": "Hook claim in use",
  "frozen-statefulset": "Frozen StatefulSet",
  "stalled-resize": "Stalled resize",
  "recreate-loop": "Recreate loop",
};

/** @returns {import("../playground/example").Example[]} */
export function readExamples() {
  return Object.entries(TITLES).map(([folder, title]) => {
    /** @param {string} file */
    const read = (file) => readFileSync(join(EXAMPLES, folder, file), "utf8");
    return { folder, title, manifests: read("upgrade.yaml"), from: read("deployed.yaml"), with: read("cluster.yaml") };
  });
}
