// The forms of input that the installed package takes, and those that it refuses.

import assert from "node:assert/strict";
import { test } from "node:test";

import { exampleFile } from "./support/cli.mjs";
import { check, evaluate, explain, InputError } from "./support/install.mjs";
import { MALFORMED, TEMPLATE, TYPO, TYPO_OBJECT } from "./support/manifests.mjs";

const REQUEST = exampleFile("multi-attach", "request.json").text;

/** @param {import("statewarden").Report} report */
function places({ findings }) {
  return findings.map(({ rule, file, line }) => [rule, file, line]);
}

test("a finding names the argument or the file that it is in", () => {
  assert.deepEqual(places(check(TYPO)), [["claim-size-typo", "manifests", 7]]);
  assert.deepEqual(places(check([TYPO])), [["claim-size-typo", "manifests[0]", 7]]);
  assert.deepEqual(places(check({ file: "claim.yaml", text: TYPO })), [["claim-size-typo", "claim.yaml", 7]]);
});

test("objects and lists give the finding of their text, with no position", () => {
  const expected = check(TYPO).findings.map((finding) => ({ ...finding, file: null, line: null, column: null }));
  for (const manifests of [TYPO_OBJECT, [TYPO_OBJECT], { apiVersion: "v1", kind: "List", items: [TYPO_OBJECT] }]) {
    assert.deepEqual(check(manifests).findings, expected);
  }
});

test("a byte-order mark, Windows line ends and half an emoji change nothing", () => {
  assert.deepEqual(check(`\ufeff${TYPO.replaceAll("\n", "\r\n")}# \ud83d`), check(TYPO));
});

test("a file without manifests may be among others", () => {
  assert.deepEqual(check([TYPO, { file: "empty.yaml", text: "# disabled\n" }]), check([TYPO]));
});

test("an empty array, or undefined, is a first install", () => {
  assert.deepEqual(check(TYPO, { from: [] }), check(TYPO));
  assert.deepEqual(check(TYPO, { from: undefined }), check(TYPO));
});

test("an object that a later one replaces is reported", () => {
  const { findings, overridden } = check([TYPO, TYPO.replace("100m", "1Gi")]);
  assert.deepEqual(findings, []);
  assert.deepEqual(
    overridden.map(({ file, line }) => [file, line]),
    [["manifests[0]", 1]],
  );
});

test("namespace is for objects that name none", () => {
  assert.equal(check(TYPO).findings[0]?.namespace, "default");
  assert.equal(check(TYPO, { namespace: "shop" }).findings[0]?.namespace, "shop");
});

test("a namespace is any name that the server would take, and no other", () => {
  for (const namespace of ["a", "0", "team-7", "a".repeat(63)]) {
    assert.equal(check(TYPO, { namespace }).findings[0]?.namespace, namespace);
  }
  for (const namespace of ["My Prod", "Prod", "a.b", "a_b", "-a", "a-", "é", "a\n", "a".repeat(64)]) {
    assert.throws(() => check(TYPO, { namespace }), { name: "InputError", message: /^namespace: .*lower-case/ });
  }
});

test("existing counts the objects that are compared with their live state", () => {
  const widget = { apiVersion: "example.com/v1", kind: "Widget", metadata: { name: "data" } };
  assert.equal(check([TYPO, widget], { with: [TYPO, widget] }).existing, 1);
  assert.equal(check(TYPO, { with: TYPO.replace("name: data", "name: other") }).existing, 0);
  assert.equal(check(TYPO, { from: TYPO }).existing, 0);
});

test("kubeVersion reaches the rules, and replaces that of the settings", () => {
  const { text } = exampleFile("frozen-statefulset", "deployed.yaml");
  const typed = text.replace(/(volumeClaimTemplates:\s+- )/, "$1kind: PersistentVolumeClaim\n      ");
  /** @param {import("statewarden").CheckOptions} options */
  const isFound = (options) => check(typed, options).findings.some(({ rule }) => rule === "claim-template-type-meta");
  assert.equal(isFound({ kubeVersion: "1.17.2" }), true);
  assert.equal(isFound({ settings: { kubeVersion: "1.17.2" } }), true);
  assert.equal(isFound({ settings: { kubeVersion: "1.17.2" }, kubeVersion: "1.34" }), false);
});

test("apply reaches the rules, and is server-side by default", () => {
  const from = exampleFile("multi-attach", "deployed.yaml").text;
  const recreate = from.replace("type: RollingUpdate", "type: Recreate");
  assert.equal(check(recreate, { from }).findings[0]?.rule, "recreate-keeps-rolling-update");
  assert.deepEqual(check(recreate, { from, apply: "client" }).findings, []);
});

test("the deployer decides which marker keeps a claim, and the option outranks the settings", () => {
  const metadata = { name: "data", annotations: { "helm.sh/resource-policy": "keep" } };
  const from = { apiVersion: "v1", kind: "PersistentVolumeClaim", metadata };
  const service = { apiVersion: "v1", kind: "Service", metadata: { name: "web" } };
  /** @param {import("statewarden").CheckOptions} options */
  const severities = (options) => check(service, { from, ...options }).findings.map(({ severity }) => severity);
  assert.deepEqual(severities({}), ["warning"]);
  assert.deepEqual(severities({ settings: { deployer: "argocd" } }), ["error"]);
  assert.deepEqual(severities({ settings: { deployer: "argocd" }, deployer: "helm" }), []);
});

test("settings are an object or YAML", () => {
  assert.deepEqual(check(TYPO, { settings: { rules: { "claim-size-typo": "off" } } }).findings, []);
  assert.deepEqual(check(TYPO, { settings: "rules: {claim-size-typo: off}" }).findings, []);
});

test("a review is text, an object or the bare request, and its patch is the repair", () => {
  /** @type {(text: string) => {request?: object}} */
  const parse = JSON.parse;
  const request = parse(REQUEST).request ?? parse(REQUEST);
  const settings = /** @type {const} */ ({ assume: { accessMode: "ReadWriteOnce" } });
  const response = evaluate(REQUEST, { settings });
  assert.match(atob(response.patch ?? ""), /"Recreate"/);
  assert.deepEqual(evaluate(request, { settings }), response);
  assert.deepEqual(evaluate({ kind: "AdmissionReview", request }, { settings }), response);
});

test("an empty cluster is not the same as none", () => {
  assert.notDeepEqual(evaluate(REQUEST, { with: [] }).warnings, evaluate(REQUEST).warnings);
});

test("an InputError holds the line and cause of every problem", () => {
  assert.throws(
    () => check(MALFORMED, { from: { file: "old.yaml", text: `\n\n${MALFORMED}` } }),
    (error) => {
      assert.ok(error instanceof InputError);
      assert.match(error.message, /^manifests:5:\d+: .*replicas.*\nold\.yaml:7:\d+: .*replicas.*$/);
      assert.deepEqual(
        error.problems.map(({ file, line }) => [file, line]),
        [
          ["manifests", 5],
          ["old.yaml", 7],
        ],
      );
      return true;
    },
  );
});

/**
 * Passes what the types forbid, as plain JavaScript can.
 * @param {unknown} value
 */
const untyped = (value) => /** @type {never} */ (value);

/** @type {[string, () => unknown, RegExp][]} */
const UNREADABLE = [
  ["broken YAML", () => check("kind: Pod\nmetadata: {name: a\nspec: ]\n"), /^manifests:\d+:\d+: \w/],
  ["no text", () => check(""), /^manifests: no Kubernetes objects$/],
  ["no items", () => check([]), /^manifests: no Kubernetes objects$/],
  ["an object of some other sort", () => check([TYPO, { replicas: 2 }]), /^manifests\[1\]: no Kubernetes objects: /],
  ["a malformed object", () => check({ ...TYPO_OBJECT, metadata: {} }), /^manifests: .*name/],
  ["an empty deployed render", () => check(TYPO, { from: "" }), /^from: no Kubernetes objects$/],
  ["an empty deployed file", () => check(TYPO, { from: { file: "a", text: "" } }), /^from: .*first install/],
  ["endless nesting", () => check(`${TYPO}status: ${"[".repeat(200)}${"]".repeat(200)}`), /^manifests:8:\d+: .*128/],
  ["an empty namespace", () => check(TYPO, { namespace: "" }), /^namespace: is empty$/],
  ["a bad version", () => check(TYPO, { kubeVersion: "new" }), /^kubeVersion: "new" is not a Kubernetes version/],
  ["a bad deployer", () => check(TYPO, { deployer: untyped("argo") }), /^deployer: .* did you mean `argocd`/],
  ["a bad applier", () => check(TYPO, { apply: untyped("helm") }), /^apply: "helm" is neither/],
  ["a mistyped setting", () => check(TYPO, { settings: untyped({ singelNode: true }) }), /^settings: .*`singleNode`/],
  [
    "a mistyped setting in YAML",
    () => check(TYPO, { settings: "singelNode: true" }),
    /^settings:1:\d+: .*`singleNode`/,
  ],
  ["a mistyped rule", () => explain("claim-size-typ"), /^rule: .*`claim-size-typo`/],
  ["a mistyped policy", () => evaluate(REQUEST, { policy: untyped("hook-claim") }), /^policy: .*`hook-claims`/],
  ["a review without an operation", () => evaluate({ uid: "1" }), /^review: .*operation/],
  ["a malformed cluster", () => evaluate(REQUEST, { with: MALFORMED }), /^with:5:\d+: .*replicas/],
];

/** @type {[string, () => unknown, RegExp][]} */
const MISTYPED = [
  ["no manifests", () => check(untyped(undefined)), /^manifests must be .*, not Undefined$/],
  ["a Buffer", () => check(Buffer.from(TYPO)), /read the file as "utf8"$/],
  ["a Buffer in a file", () => check({ file: "a", text: Buffer.from(TYPO) }), /^manifests\.text .*"utf8"$/],
  ["a Promise", () => check(TYPO, { from: [Promise.resolve(TYPO)] }), /^from\[0\] must be .*, not Promise$/],
  ["text for options", () => check(TYPO, untyped(TYPO)), /^options must be an object, not String$/],
  ["an unknown option", () => check(TYPO, untyped({ form: TYPO })), /^unknown option "form": the options are from,/],
  ["an option of check", () => evaluate(REQUEST, untyped({ from: TYPO })), /^unknown option "from"/],
  ["a number for a version", () => check(TYPO, { kubeVersion: untyped(1.3) }), /^kubeVersion must be a string/],
  ["a Map of settings", () => check(TYPO, { settings: untyped(new Map()) }), /^settings must be .*, not Map$/],
];

for (const [name, cases] of Object.entries({ InputError: UNREADABLE, TypeError: MISTYPED })) {
  for (const [input, call, message] of cases) {
    test(`${name} for ${input}, and the next call works`, () => {
      assert.throws(call, { name, message });
      assert.equal(check(TYPO).findings.length, 1);
    });
  }
}

test("a waiver lets a finding pass until its last day", () => {
  const waiver = /** @type {const} */ ({
    rule: "claim-size-typo",
    object: "PersistentVolumeClaim/*",
    reason: "a probe",
  });
  const { findings, waived } = check(TYPO, { settings: { waivers: [waiver] } });
  assert.deepEqual([findings, waived.map(({ rule, reason }) => [rule, reason])], [[], [[waiver.rule, "a probe"]]]);

  const expired = check(TYPO, { settings: { waivers: [{ ...waiver, until: "2020-01-31" }] } });
  assert.match(expired.findings[0]?.message ?? "", /its waiver ended on 2020-01-31$/);
});

test("text is read as in the CLI: kubectl's leniencies, variables and misspellings", () => {
  /** @param {string} text */
  const rules = (text) => check(text).findings.map(({ rule }) => rule);
  assert.deepEqual(rules(`${TYPO}  command: [kubectl, apply, -f, -]#comment\n`), ["claim-size-typo"]);
  assert.deepEqual(rules(TYPO.replace("100m", '"${SIZE:=5Gi}"')), ["value-unknown"]);
  assert.deepEqual(rules(TYPO.replace("100m", "1Gi").replace("accessModes", "accessmodes")), ["field-misspelt"]);
});

test("a template is called one, with the command that renders it", () => {
  assert.throws(() => check(TEMPLATE), /this is a template.*`helm template CHART`/);
});

test("a namespace that only one render names is given as the likely cause", () => {
  const claim = TYPO.replace("100m", "1Gi");
  const { findings, notes } = check(claim, { from: claim.replace("{name: data}", "{name: data, namespace: shop}") });
  assert.equal(findings[0]?.rule, "claim-removed");
  assert.match([findings[0].fix, ...notes].join(" "), /pass it with -n/);
});
