policy: hook-claims

upgrades:
  - name: a pre-install Job
    render: [[job, install-hook], claim]
    expect: error
    says: [will hang, post-install]

  - name: a pre-install Pod
    render: [[pod, install-hook], claim]
    expect: error

  - name: a post-install Job
    render:
      - - job
        - metadata.annotations:
            helm.sh/hook: post-install
      - claim
    expect: nothing

  - name: a hook claim
    render: [[job, install-hook], [claim, install-hook]]
    expect: nothing

  - name: a claim outside the release
    new: [job, install-hook]
    cluster: [claim]
    expect: nothing

  - name: the claim exists by now
    deployed: [claim]
    render: [[job, install-hook], claim]
    expect: warning
    says: [fresh install]

  - name: a pre-upgrade Job and a new claim
    deployed: [service]
    render:
      - service
      - &upgrading
          - job
          - metadata.annotations:
              helm.sh/hook: pre-upgrade
      - claim
    expect: error
    says: [post-upgrade]

  - name: a pre-upgrade Job and an old claim
    deployed: [claim]
    render: [*upgrading, claim]
    expect: nothing

  - name: a pre-upgrade Job in an install
    render: [*upgrading, claim]
    expect: nothing

  - name: a PreSync hook
    render: [[job, {metadata.annotations: {argocd.argoproj.io/hook: PreSync}}], claim]
    expect: error
    says: [PostSync]

  - name: a Sync hook in an earlier wave
    render:
      - &sync [job, {metadata.annotations: {argocd.argoproj.io/hook: Sync}}]
      - [claim, {metadata.annotations: {argocd.argoproj.io/sync-wave: "1"}}]
    expect: error
    says: [lower argocd.argoproj.io/sync-wave]

  - name: in the same wave
    render: [*sync, claim]
    expect: nothing

  - name: Flux runs no hooks
    render: [[job, install-hook], claim]
    settings: {deployer: flux}
    expect: nothing
