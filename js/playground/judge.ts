// Runs the check on what the page holds, and words the outcome.

import { check, InputError } from "statewarden";
import type { CheckOptions, Finding, Place, Problem, Report, Severity } from "statewarden";

import type { Tone } from "./editor";
import type { Texts } from "./panes";

/** A line to point at. */
export interface Spot extends Pick<Place, "file" | "line" | "column" | "label"> {
  tone: Tone;
  /** The object and its field, where there is one. */
  subject: string;
}

/** A finding, or a problem with the input. */
export interface Item {
  severity: Severity;
  name: string;
  message: string;
  spots: Spot[];
  fix: string;
}

export interface Outcome {
  summary: string;
  items: Item[];
}

const SEVERITIES: Severity[] = ["error", "warning", "note"];

export function judge(texts: Texts, options: CheckOptions): Outcome {
  if (isBlank(texts.manifests)) {
    return { summary: "Paste the new manifests, or pick an example.", items: [] };
  }
  const optional = (text: string) => (isBlank(text) ? undefined : text);
  const others = { from: optional(texts.from), with: optional(texts.with), settings: texts.settings };
  try {
    const report = check(texts.manifests, { ...options, ...others });
    const overridden = report.overridden.map((problem) => fromProblem(problem, "warning", "duplicate"));
    return {
      summary: summarise(report, !isBlank(texts.from)),
      items: [...report.findings.map(fromFinding), ...overridden, ...report.notes.map(fromNote)],
    };
  } catch (error) {
    return notChecked(error);
  }
}

export function isBlank(text: string): boolean {
  return text.trim() === "";
}

function notChecked(error: unknown): Outcome {
  if (!(error instanceof InputError)) {
    return { summary: `Nothing was checked, as statewarden itself failed: ${String(error)}`, items: [] };
  }
  return {
    summary: `Nothing was checked: ${count(error.problems.length, "problem")} with the input.`,
    items: error.problems.map((problem) => fromProblem(problem, "error", "input")),
  };
}

function summarise({ findings, waived, objects }: Report, isUpgrade: boolean): string {
  const totals = SEVERITIES.flatMap((severity) => {
    const total = findings.filter((finding) => finding.severity === severity).length;
    return total > 0 ? [count(total, severity)] : [];
  });
  const found = [...totals, ...(waived.length > 0 ? [`${waived.length} waived`] : [])].join(", ") || "No findings";
  return `${found} in ${count(objects, "object")}, checked as ${isUpgrade ? "an upgrade" : "a first install"}.`;
}

function count(total: number, noun: string): string {
  return `${total} ${noun}${total === 1 ? "" : "s"}`;
}

function fromFinding(finding: Finding): Item {
  const { severity, rule, message, fix, related } = finding;
  const spots = [spotAt(finding, severity), ...(related ? [spotAt(related, "related")] : [])];
  return { severity, name: rule, message, spots, fix };
}

function fromNote(message: string): Item {
  return { severity: "note", name: "waiver", message, spots: [], fix: "" };
}

function spotAt({ kind, name, field, file, line, column, label }: Place, tone: Tone): Spot {
  const subject = [`${kind} ${name}`, field].filter(Boolean).join(" · ");
  return { file, line, column, label, tone, subject };
}

function fromProblem({ file, line, column, message }: Problem, severity: Severity, name: string): Item {
  const spot = { file, line, column, label: "", tone: severity, subject: "" };
  return { severity, name, message, spots: [spot], fix: "" };
}
