// Input that must not get a false all-clear. The kinds of slip are in the tests of manifests/.

import assert from "node:assert/strict";
import { test } from "node:test";

import { check } from "./support/install.mjs";

const CLAIM = `apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 10Gi
`;

const WEB = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 1
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: web
          image: web:1
          volumeMounts: [{name: data, mountPath: /data}]
      volumes:
        - {name: data, persistentVolumeClaim: {claimName: data}}
`;

test("manifests that run together are pointed at, in whichever argument", () => {
  const places = (/** @type {import("statewarden").Report} */ report) =>
    report.overridden.map(({ file, line }) => [file, line]);
  assert.deepEqual(places(check(CLAIM + WEB)), [["manifests", 10]]);
  assert.deepEqual(places(check(WEB, { from: CLAIM + WEB })), [["from", 10]]);
});

test("existing objects that a missing namespace keeps apart get a note", () => {
  const existing = CLAIM.replace("name: data", "name: data\n  namespace: shop").replace("10Gi", "20Gi");
  assert.match(check(CLAIM, { with: existing }).notes.join(), /they are in "shop".* pass it with -n/);
  const { findings, notes } = check(CLAIM, { with: existing, namespace: "shop" });
  assert.deepEqual([findings.map(({ rule }) => rule), notes], [["resize-shrink"], []]);
});

test("an annotation that is a number is an error", () => {
  const { findings } = check(CLAIM.replace("name: data", "name: data\n  annotations: {statewarden/data-version: 17}"));
  assert.deepEqual(
    findings.map(({ rule, severity, line }) => [rule, severity, line]),
    [["server-refuses", "error", 5]],
  );
});

for (const [slip, text, cause] of /** @type {[string, string, RegExp][]} */ ([
  ["a quoted action", WEB.replace("web:1", '"{{ .Values.image }}"'), /manifests:15:.*this is a template/],
  ["a non-breaking space", WEB.replace("  name", "\u00a0\u00a0name"), /manifests:4:1: .*U\+00A0/],
  ["a missing space", WEB.replace("replicas: 1", "replicas:1"), /manifests:6:11: a space must follow/],
  ["a chart's values", "replicaCount: 1\n", /looks like a chart's values\.yaml/],
  ["a Chart.yaml", "apiVersion: v2\nname: web\nversion: 1.0.0\n", /looks like a Chart\.yaml/],
])) {
  test(`${slip} is named as the cause`, () => {
    assert.throws(() => check(text), cause);
  });
}

test("a finding's YAML clears it when pasted", () => {
  const yaml = check([CLAIM, WEB]).findings[0]?.yaml;
  assert.deepEqual(check([CLAIM, WEB.replace("spec:\n  replicas", `${yaml}  replicas`)]).findings, []);
});
