policy: claim-protection

upgrades:
  - name: a dropped claim
    old: claim
    render: [service]
    expect: error
    says:
      - will be deleted
      - "kubectl -n shop annotate pvc data helm.sh/resource-policy=keep"
    never: [still mounted]

  - name: one that is still mounted
    deployed: [claim, [recreating, two-claims]]
    render: [[recreating, two-claims]]
    expect: error
    says: [still mounted by Deployment shop/web, "volumes[0]"]

  - name: one that becomes a hook
    old: claim
    new: upgrade-hook
    expect: error
    says: [becomes a hook]
    never: [kubectl]

  - name: one that stays
    old: claim
    new: grown
    expect: nothing

  - name: kept by Helm
    old: [claim, kept]
    render: [service]
    expect: nothing

  - name: kept by Argo CD
    old:
      - claim
      - metadata.annotations:
          argocd.argoproj.io/sync-options: "Replace=true,Prune=false"
    render: [service]
    expect: nothing

  - name: kept by Flux
    old:
      - claim
      - metadata.labels:
          kustomize.toolkit.fluxcd.io/prune: disabled
    render: [service]
    expect: nothing

  - name: kept on the live claim
    old: claim
    render: [service]
    cluster: [[bound-claim, stored, kept]]
    expect: nothing

  - name: gone already
    old: claim
    render: [service]
    live: true
    expect: nothing

  - name: a hook
    old: hook-claim
    render: [service]
    expect: nothing

  - name: a StatefulSet's claim in the output of kubectl get
    deployed:
      - [set, stored]
      - - bound-claim
        - stored
        - metadata.name: data-db-0
    render: [set]
    expect: nothing
