import type { StatewardenSettings } from "./generated/settings";

/** The settings that the policies and `statewarden.yaml` take. */
export type Settings = NonNullable<StatewardenSettings>;

/** YAML or JSON text under a name, which findings and errors repeat. */
export interface ManifestFile {
  file: string;
  text: string;
}

/** YAML or JSON text, a named file, or a Kubernetes object or `List` as plain data. */
export type Manifest = string | ManifestFile | object;

/** Of two objects with one identity, the later counts. */
export type Manifests = Manifest | readonly Manifest[];

/** A tool that deploys manifests. A Flux HelmRelease is `helm`, and a chart that Argo CD renders is `argocd`. */
export type Deployer = "helm" | "argocd" | "flux" | "kubectl";

/** The options of `check`. */
export interface CheckOptions {
  /** The render that is deployed now. Leave it out for a first install. */
  from?: Manifests | undefined;
  /** Objects that exist, such as PVCs and StorageClasses. One of the release is its live state, and outranks `from`. */
  with?: Manifests | undefined;
  /** The namespace of objects that name none. The default is `default`. */
  namespace?: string | undefined;
  /** The API server's version, such as `"1.34"`. It replaces the one in `settings`. */
  kubeVersion?: string | undefined;
  /** The tool that deploys the manifests. It replaces the one in `settings`. Without either, tracking marks decide. */
  deployer?: Deployer | undefined;
  /** `server`, as in Helm 4; or `client`, as in Helm 3. The default is the deployer's way, or else `server`. */
  apply?: "server" | "client" | undefined;
  /** The settings, or the text of a `statewarden.yaml`. */
  settings?: Settings | string | undefined;
}

/** The name of a Kubewarden module. `statewarden` holds every rule. */
export type Policy =
  | "rwo-rollout"
  | "hook-claims"
  | "frozen-fields"
  | "claim-resize"
  | "recreate-loop"
  | "claim-protection"
  | "data-continuity"
  | "statewarden";

/** The options of `evaluate`. */
export interface EvaluateOptions {
  /** The module to answer as. The default is `statewarden`. */
  policy?: Policy | undefined;
  /** The whole cluster: any other object is absent. Without it there is no cluster, and every lookup is unknown. */
  with?: Manifests | undefined;
  /** The settings, or the text of a `statewarden.yaml`. */
  settings?: Settings | string | undefined;
}

/** How bad a finding is. By default the CLI fails on `error`. */
export type Severity = "error" | "warning" | "note";

/** A field of an object, and where it is written. The position is null for an object that was not given as text. */
export interface Place {
  kind: string;
  /** Empty for a cluster-wide object. */
  namespace: string;
  name: string;
  /** A path such as `spec.strategy.type`. */
  field: string;
  /** A few words to show under the field. May be empty. */
  label: string;
  /** The file's name, or for a bare string that of its argument, such as `manifests` or `from[1]`. */
  file: string | null;
  /** From 1. For a field that is left to its default, the line of its nearest ancestor. */
  line: number | null;
  /** In code points, from 1. */
  column: number | null;
  /** The Helm template that rendered the object, from its `# Source:` comment. */
  template: string | null;
}

/** Something that will go wrong, exactly as `statewarden check --format json` prints it. */
export interface Finding extends Place {
  /** The rule's id, such as `rwo-rollout-deadlock`. */
  rule: string;
  severity: Severity;
  /** One sentence on what will happen. */
  message: string;
  /** A line of advice, then any shell commands, each on an indented line. */
  fix: string;
  /** The edit that `fix` advises, as block YAML to merge into the object that its first line names. */
  yaml?: string;
  /** Whether `statewarden check --fix` has a safe edit for it. */
  fixable: boolean;
  /** The `statewarden migrate` command that prepares a cluster for this change, where it can. It names no files. */
  migrate?: string;
  /** A second field that explains the first. */
  related: Place | null;
}

/** Something wrong with the input itself. */
export interface Problem {
  /** The file's name, or that of the argument or option at fault. */
  file: string;
  line: number | null;
  column: number | null;
  /** The cause. */
  message: string;
}

/** What `check` found. */
export interface Report {
  /** Data loss first, then by severity, then in the order of the input. */
  findings: Finding[];
  /** The findings that a waiver in the settings lets pass. */
  waived: (Finding & { reason: string })[];
  /** Waivers that had no effect. */
  notes: string[];
  /** Objects that went unchecked, because a later one has the same identity, or follows with no `---`. */
  overridden: Problem[];
  /** How many objects the new manifests hold. */
  objects: number;
  /** How many of those were compared with their live state in `with`. With any, this was no first install. */
  existing: number;
}

/** What a rule is about, in Markdown. */
export interface Explanation {
  /** What it finds, in one line. */
  summary: string;
  /** Why that matters. */
  explanation: string;
  /** What to do about it. */
  remedy: string;
  /** What looks similar and passes. May be empty. */
  leavesAlone: string;
}

/** The `response` of an AdmissionReview, exactly as `statewarden eval` prints it. */
export interface AdmissionResponse {
  uid: string;
  allowed: boolean;
  patchType?: "JSONPatch";
  /** A JSON Patch in base64, if the object was repaired. */
  patch?: string;
  /** Why the request is denied, and what to do. */
  status?: { message: string; code: number };
  auditAnnotations: Record<string, string> | null;
  warnings: string[] | null;
}
