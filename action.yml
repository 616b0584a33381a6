name: statewarden
description: Find Kubernetes changes that would hang a stateful workload, fail its upgrade or lose its data
branding:
  icon: database
  color: blue

inputs:
  base:
    description: The branch or commit that the change will be merged into. With it, the repository is rendered.
  head:
    description: With base, the commit that has the change. By default, the checkout.
  paths:
    description: Files or folders of rendered manifests, one a line. With base, the folder where the clusters begin.
  from:
    description: The render that is deployed now, one path a line. With it, the upgrade is judged.
  with:
    description: Objects that exist in the cluster but are not part of the release, one path a line.
  namespace:
    description: The namespace of objects that name none.
  config:
    description: A settings file.
  kube-version:
    description: The cluster's Kubernetes version, such as "1.30". Quote it, or YAML drops the last zero.
  deployer:
    description: The tool that deploys the manifests, helm, argocd, flux or kubectl.
  apply:
    description: How the manifests are applied, server or client.
  fail-on:
    description: The lowest severity that fails the step, error or warning.
    default: error
  format:
    description: github, markdown, text, json, sarif or junit.
    default: github
  output:
    description: A file to write the report to, in place of the log.

runs:
  using: composite
  steps:
    # hashFiles() sees only the workspace, and an action is unpacked outside it.
    - id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest="$(find Cargo.* src manifests render cli -type f | sort | git hash-object --stdin-paths | git hash-object --stdin)"
        echo "digest=$digest" >>"$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/statewarden
        key: statewarden-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        cargo install --locked --path cli --root "$RUNNER_TEMP/statewarden"
    # What credentials have fetched must not get into a cache that a fork's pull request can read.
    - if: inputs.base != '' && (github.event.repository.private || github.event_name == 'pull_request')
      uses: actions/cache@v4
      with:
        path: |
          ${{ runner.temp }}/cache/statewarden/charts
          ${{ runner.temp }}/cache/statewarden/sources
        key: statewarden-fetched-${{ github.sha }}
        restore-keys: statewarden-fetched-
    - shell: bash
      env:
        XDG_CACHE_HOME: ${{ runner.temp }}/cache
        INPUT_BASE: ${{ inputs.base }}
        INPUT_HEAD: ${{ inputs.head }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_FROM: ${{ inputs.from }}
        INPUT_WITH: ${{ inputs.with }}
        INPUT_NAMESPACE: ${{ inputs.namespace }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_KUBE_VERSION: ${{ inputs.kube-version }}
        INPUT_DEPLOYER: ${{ inputs.deployer }}
        INPUT_APPLY: ${{ inputs.apply }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_FORMAT: ${{ inputs.format }}
        INPUT_OUTPUT: ${{ inputs.output }}
      run: PATH="$RUNNER_TEMP/statewarden/bin:$PATH" "$GITHUB_ACTION_PATH/scripts/github-action"
