// Runs the check on what the page holds, and words the outcome.

import { check, InputError } from "statewarden";
import type { CheckOptions, Finding, Place, Problem, Report, Severity } from "statewarden";

import { forThePage } from "./advice";
import { migrateCommand } from "./command-line";
import type { Tone } from "./editor";
import { type Inputs, isBlank, TITLES } from "./inputs";
import { count } from "./prose";

/** A line to point at. */
export interface Spot extends Pick<Place, "file" | "line" | "column" | "label" | "template"> {
  tone: Tone;
  /** The object and its field, where there is one. */
  subject: string;
}

/** A finding, or a problem with the input. */
export interface Item {
  /** What it is about, in words that an edit of other lines leaves the same. */
  identity: string;
  severity: Severity;
  /** The rule, or the kind of problem. Empty for a note. */
  name: string;
  isRule: boolean;
  message: string;
  spots: Spot[];
  advice: string;
  /** The edit that the advice is about. */
  yaml?: string | undefined;
  commands: string[];
  /** The command with which the CLI would prepare the cluster. */
  migrate?: string | undefined;
}

export interface Outcome {
  summary: string;
  items: Item[];
  /** Whether there is nothing to check yet. */
  isWaiting: boolean;
}

/** The worst first. */
export const SEVERITIES: Severity[] = ["error", "warning", "note"];

const WITHOUT_A_RULE = { isRule: false, advice: "", commands: [] };

export function judge(inputs: Inputs): Outcome {
  if (isBlank(inputs.manifests)) {
    return { summary: "Paste the new manifests, or pick an example.", items: [], isWaiting: true };
  }
  try {
    const report = check(inputs.manifests, options(inputs));
    const items = [
      ...report.findings.map((finding) => fromFinding(finding, inputs)),
      ...report.overridden.map((problem) => fromProblem(problem, "warning", "duplicate")),
      ...report.notes.map(fromNote),
    ];
    // The sort is stable, so within a severity a loss of data still comes first.
    items.sort((one, other) => SEVERITIES.indexOf(one.severity) - SEVERITIES.indexOf(other.severity));
    return { summary: summarise(items, report, inputs), items, isWaiting: false };
  } catch (error) {
    return { ...notChecked(error), isWaiting: false };
  }
}

function options(inputs: Inputs): CheckOptions {
  const optional = (text: string) => (isBlank(text) ? undefined : text);
  return {
    from: optional(inputs.from),
    with: optional(inputs.with),
    settings: inputs.settings,
    namespace: optional(inputs.namespace.trim()),
    kubeVersion: optional(inputs.kubeVersion.trim()),
    deployer: optional(inputs.deployer) as CheckOptions["deployer"],
    apply: optional(inputs.apply) as CheckOptions["apply"],
  };
}

function notChecked(error: unknown): Pick<Outcome, "summary" | "items"> {
  if (!(error instanceof InputError)) {
    return { summary: `Nothing was checked, as statewarden itself failed: ${String(error)}`, items: [] };
  }
  return {
    summary: `Nothing was checked: ${count(error.problems.length, "problem")} with the input.`,
    items: error.problems.map((problem) => fromProblem(problem, "error", "input")),
  };
}

function summarise(items: Item[], { waived, objects, existing }: Report, inputs: Inputs): string {
  const totals = SEVERITIES.flatMap((severity) => {
    const total = items.filter((item) => item.severity === severity).length;
    return total > 0 ? [count(total, severity)] : [];
  });
  const found = [...totals, ...(waived.length > 0 ? [`${waived.length} waived`] : [])].join(", ") || "No findings";
  return `${found} in ${count(objects, "object")}, checked as ${comparison(inputs, existing)}.`;
}

function comparison({ from }: Inputs, existing: number): string {
  if (existing === 0) {
    return isBlank(from) ? "a first install" : "an upgrade";
  }
  const inCluster = `${count(existing, "object")} in ${TITLES.with}`;
  return isBlank(from) ? `an upgrade of ${inCluster}` : `an upgrade, with the live state of ${inCluster}`;
}

function fromFinding(finding: Finding, inputs: Inputs): Item {
  const { severity, rule, kind, namespace, name, field, message, fix, yaml, migrate, related } = finding;
  const [advice = "", ...commands] = fix.split("\n  ");
  return {
    identity: [rule, kind, namespace, name, field].join(" "),
    severity,
    name: rule,
    isRule: true,
    message: forThePage(message),
    spots: [spotAt(finding, severity), ...(related ? [spotAt(related, "related")] : [])],
    advice: forThePage(advice),
    yaml,
    commands,
    migrate: migrate && migrateCommand(migrate, inputs),
  };
}

function fromNote(message: string): Item {
  return { ...WITHOUT_A_RULE, identity: message, severity: "note", name: "", message: forThePage(message), spots: [] };
}

function spotAt({ kind, name, field, file, line, column, label, template }: Place, tone: Tone): Spot {
  const subject = [`${kind} ${name}`, field].filter(Boolean).join(" · ");
  return { file, line, column, label, template, tone, subject };
}

function fromProblem({ file, line, column, message }: Problem, severity: Severity, name: string): Item {
  const spots = [{ file, line, column, label: "", template: null, tone: severity, subject: "" }];
  return { ...WITHOUT_A_RULE, identity: message, severity, name, message: forThePage(message), spots };
}
