// The examples that the playground offers.

import { readFileSync } from "node:fs";
import { join } from "node:path";

import { EXAMPLES } from "./paths.mjs";

// A folder is named for what happens at admission. `check` sees the manifests before that, and may find another rule.
const OFFERED = [
  { folder: "multi-attach", title: "Rollout that hangs", rule: "rwo-rollout-deadlock" },
  { folder: "postgres-major", title: "PostgreSQL 16 to 17", rule: "engine-step-fails" },
  { folder: "protected-claim", title: "PVC removed", rule: "claim-removed" },
  { folder: "hook-claim", title: "Hook PVC recreated", rule: "hook-claim-recreated" },
  { folder: "frozen-statefulset", title: "Immutable StatefulSet field", rule: "frozen-field-changed" },
  { folder: "stalled-resize", title: "Stalled resize", rule: "resize-stalled" },
  { folder: "recreate-loop", title: "Operator recreates pods", rule: "operator-recreates" },
  { folder: "operator-resize", title: "CloudNativePG resize", rule: "operator-stalls" },
];

/** @returns {import("../playground/example").Example[]} */
export function readExamples() {
  return OFFERED.map((example) => {
    /** @param {string} file */
    const read = (file) => readFileSync(join(EXAMPLES, example.folder, file), "utf8");
    const texts = { manifests: read("upgrade.yaml"), from: read("deployed.yaml"), with: read("cluster.yaml") };
    return { ...example, texts: { ...texts, settings: "" } };
  });
}
