// What the page holds, as arguments of the CLI.

import { type InputName, type Inputs, isBlank, type PaneName } from "./inputs";

/** The files in which to save the tabs. */
export const FILES: Record<PaneName, string> = {
  manifests: "new.yaml",
  from: "deployed.yaml",
  with: "cluster.yaml",
  settings: "statewarden.yaml",
};

export function checkCommand(inputs: Inputs): string {
  const flags = { from: "--from", with: "--with", settings: "--config", namespace: "-n" };
  const more = { kubeVersion: "--kube-version", deployer: "--deployer", apply: "--apply" };
  return command("check", inputs, { ...flags, ...more });
}

/** Fills in a finding's `migrate`. That command reads the cluster itself, and so takes fewer flags. */
export function migrateCommand(offer: string, inputs: Inputs): string {
  const flags = { from: "--from", settings: "--config", namespace: "-n", deployer: "--deployer", apply: "--apply" };
  return offer.replace("statewarden migrate NEW --from OLD", () => command("migrate", inputs, flags));
}

function command(verb: string, inputs: Inputs, flags: Partial<Record<InputName, string>>): string {
  const values = { ...inputs, ...FILES };
  const given = (Object.entries(flags) as [InputName, string][]).filter(([name]) => !isBlank(inputs[name]));
  const words = given.flatMap(([name, flag]) => [flag, quoted(values[name].trim())]);
  return ["statewarden", verb, FILES.manifests, ...words].join(" ");
}

function quoted(word: string): string {
  return /^[\w.+-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
}
