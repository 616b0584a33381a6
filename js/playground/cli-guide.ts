// How to install the CLI, and run the page's check with it.

import { checkCommand, FILES } from "./command-line";
import { commandList } from "./commands";
import { showDialog } from "./dialog";
import { element } from "./dom";
import { type Inputs, isBlank, PANE_NAMES, TITLES } from "./inputs";
import { blocks } from "./markdown";
import { list } from "./prose";

export function showCliGuide(inputs: Inputs): void {
  const tabs = PANE_NAMES.filter((name) => name === "manifests" || !isBlank(inputs[name]));
  const files = list(tabs.map((name) => `${TITLES[name]} as \`${FILES[name]}\``));
  showDialog(
    "Use the CLI",
    element("h3", {}, "Install it"),
    ...blocks("In a clone of statewarden's repository, with Rust 1.95 or later and a C compiler:"),
    commandList(["cargo install --locked --path cli"]),
    element("h3", {}, "Run this check"),
    ...blocks(`Save ${files}. The command exits with status 1 if it finds an error, so it can stop a pipeline.`),
    commandList([checkCommand(inputs)]),
    element("h3", {}, "Or let it fetch the manifests"),
    ...blocks("For a Helm upgrade, it renders the chart and reads the release, its PVCs and their StorageClasses:"),
    commandList(["statewarden helm RELEASE CHART -f values.yaml"]),
    ...blocks("For a change to a Flux, Argo CD, Helmfile or Kustomize repository:"),
    commandList(["statewarden repo --base origin/main"]),
  );
}
