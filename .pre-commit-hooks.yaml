# No hook looks at just the staged files: a Deployment's claim is often in another file.

# `language: rust` would install the repository's root package, which is the library. So a script builds the CLI.
- id: statewarden
  name: statewarden
  description: Check Kubernetes manifests for changes that break stateful workloads. Builds the CLI with cargo on first use.
  language: script
  entry: scripts/pre-commit-hook check
  args: [.]
  pass_filenames: false
  types_or: [yaml, json]

- id: statewarden-system
  name: statewarden
  description: Check Kubernetes manifests for changes that break stateful workloads, with the statewarden on PATH.
  language: system
  entry: statewarden check
  args: [.]
  pass_filenames: false
  types_or: [yaml, json]

# Any file can be part of a chart, and a commit that only deletes files has none to match.
- id: statewarden-repo
  name: statewarden
  description: Render what the change reaches, as Flux, Argo CD or Kustomize would, and judge it. Builds the CLI with cargo on first use.
  language: script
  entry: scripts/pre-commit-hook repo
  args: [--base, HEAD]
  pass_filenames: false
  always_run: true

- id: statewarden-repo-system
  name: statewarden
  description: Render what the change reaches, as Flux, Argo CD or Kustomize would, and judge it, with the statewarden on PATH.
  language: system
  entry: statewarden repo
  args: [--base, HEAD]
  pass_filenames: false
  always_run: true
