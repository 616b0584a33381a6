import { encodeManifests, encodeOptions, encodeSettings, encodeString, encodeText } from "./arguments";
import { InputError } from "./error";
import * as bindings from "./generated/bindings";
import { ensureLoaded } from "./module";
import type {
  AdmissionResponse,
  CheckOptions,
  EvaluateOptions,
  Explanation,
  Manifests,
  Problem,
  Report,
} from "./types";

const CHECK_OPTIONS = {
  from: encodeManifests,
  with: encodeManifests,
  namespace: encodeString,
  kubeVersion: encodeString,
  deployer: encodeString,
  apply: encodeString,
  settings: encodeSettings,
} satisfies Record<keyof CheckOptions, unknown>;

const EVALUATE_OPTIONS = {
  policy: encodeString,
  with: encodeManifests,
  settings: encodeSettings,
} satisfies Record<keyof EvaluateOptions, unknown>;

/**
 * Finds what will go wrong when `manifests` are applied, as `statewarden check` does.
 *
 * @throws {InputError} if a manifest, an option's value or the settings cannot be read.
 */
export function check(manifests: Manifests, options: CheckOptions = {}): Report {
  const encoded = { manifests: encodeManifests(manifests, "manifests"), ...encodeOptions(options, CHECK_OPTIONS) };
  const today = new Date().toISOString().slice(0, "2027-01-31".length);
  return call(bindings.check, { ...encoded, today }) as Report;
}

/**
 * Answers an AdmissionReview, or the bare request in one, as `statewarden eval` does. A denial is an answer too.
 *
 * @throws {InputError} if the review, a manifest, the policy's name or the settings cannot be read.
 */
export function evaluate(review: string | object, options: EvaluateOptions = {}): AdmissionResponse {
  const encoded = { review: encodeText(review, "review"), ...encodeOptions(options, EVALUATE_OPTIONS) };
  return call(bindings.evaluate, encoded) as AdmissionResponse;
}

/**
 * Says what a rule finds, why that matters and what to do, as `statewarden explain` does.
 *
 * @throws {InputError} if no rule has that id.
 */
export function explain(rule: string): Explanation {
  return call(bindings.explain, { rule: encodeString(rule, "rule") }) as Explanation;
}

function call(binding: (encoded: string) => string, encoded: object): unknown {
  ensureLoaded();
  const outcome = JSON.parse(binding(JSON.stringify(encoded))) as { Ok: unknown } | { Err: Problem[] };
  if ("Err" in outcome) {
    throw new InputError(outcome.Err);
  }
  return outcome.Ok;
}
