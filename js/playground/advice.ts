// The rules word their advice for the command line. This words it for the page.

import { type PaneName, TITLES } from "./inputs";

const TABS: Record<string, string> = { "--from": TITLES.from, "--with": TITLES.with, "--config": TITLES.settings };
const FIELDS: Record<string, string> = {
  "-n": TITLES.namespace,
  "--namespace": TITLES.namespace,
  "--kube-version": TITLES.kubeVersion,
  "--deployer": TITLES.deployer,
  "--apply": TITLES.apply,
};

const anyOf = (flags: Record<string, string>) => `(?:${Object.keys(flags).join("|")})(?![\\w=-])`;
const [TAB, FIELD] = [anyOf(TABS), anyOf(FIELDS)];
const like = (verb: string, other: string) => (verb.startsWith("P") ? other : other.toLowerCase());

/** Whole phrases, as `-n` or `--from` alone may be another program's flag. playground-advice.test.mjs finds the gaps. */
const REWORDINGS: [RegExp, (match: string, ...groups: string[]) => string][] = [
  // The page reads no cluster.
  [/ or use --live\b/g, () => ""],
  [/\bUse --live, or (\w)/g, (_, initial) => initial.toUpperCase()],
  [
    new RegExp(`\\b([Pp]ass) ([^.]+?),? with (${TAB}(?: or ${TAB})*)`, "g"),
    (_, verb, what, flags) => `${like(verb, "Paste")} ${what} into the ${titles(flags, TABS)} tab`,
  ],
  [
    new RegExp(`\\b([Pp]ass) ([^.]+?),? with (${FIELD})`, "g"),
    (_, verb, what, flag) => `${like(verb, "Put")} ${what} in the ${titles(flag, FIELDS)} field`,
  ],
  [new RegExp(`(?<= )(${FIELD}) says\\b`, "g"), (_, flag) => `the ${titles(flag, FIELDS)} field says`],
  [/\bat manifests:(\d+)/g, (_, line) => `on line ${line}`],
  [/^(manifests|from|with):(\d+):\d+:/g, (_, pane, line) => `${TITLES[pane as PaneName]}, line ${line}:`],
  [/\bthe existing objects\b/g, () => `the objects in ${TITLES.with}`],
  [/\bset assume\.accessMode\b/g, (phrase) => `${phrase} in the ${TITLES.settings} tab`],
];

export function forThePage(text: string): string {
  return REWORDINGS.reduce((reworded, [phrase, reword]) => reworded.replace(phrase, reword), text);
}

function titles(flags: string, byFlag: Record<string, string>): string {
  return flags.replace(/-[\w-]+/g, (flag) => byFlag[flag] ?? flag);
}
