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
    new: install-hook
    expect: error
    says: [becomes a hook]
    never: [kubectl]

  - name: one that becomes a hook of every upgrade is left to that rule
    old: claim
    new: upgrade-hook
    expect: nothing

  - name: unless that is off
    old: claim
    new: upgrade-hook
    settings: {rules: {hook-claim-recreated: "off"}}
    expect: error

  - name: one that stays
    old: claim
    new: grown
    expect: nothing

  - name: kept by Helm
    old: [claim, kept]
    render: [service]
    settings: {deployer: helm}
    expect: nothing

  - name: kept by Argo CD
    old:
      - claim
      - metadata.annotations:
          argocd.argoproj.io/sync-options: "Replace=true,Prune=false"
    render: [service]
    settings: {deployer: argocd}
    expect: nothing

  - name: kept by Flux
    old:
      - claim
      - metadata.labels:
          kustomize.toolkit.fluxcd.io/prune: disabled
    render: [service]
    settings: {deployer: flux}
    expect: nothing

  - name: kept on the live claim
    old: claim
    render: [service]
    cluster: [[bound-claim, stored, kept]]
    settings: {deployer: helm}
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

  - name: Helm does not read Argo CD's marker
    old: [claim, kept-by-argo]
    render: [service]
    settings: {deployer: helm}
    expect: error
    says: [helm.sh/resource-policy=keep]
    never: [Prune=false]

  - name: nor Argo CD Helm's
    old: [claim, kept]
    render: [service]
    settings: {deployer: argocd}
    expect: error
    says: [sync-options=Prune=false]
    never: [resource-policy]

  - name: Flux takes a marker from any manager but kubectl's own
    old: [claim, kept]
    render: [service]
    settings: {deployer: flux}
    expect: error
    says: [prune=disabled --field-manager=flux-client-side-apply]

  - name: so a plain kubectl annotate does not last
    old: claim
    render: [service]
    cluster:
      - &annotated
        - bound-claim
        - stored
        - in-kustomization
        - kept-by-flux
        - metadata.managedFields:
            - manager: kubectl-annotate
              operation: Update
              fieldsV1: {"f:metadata": {"f:annotations": {"f:kustomize.toolkit.fluxcd.io/prune": {}}}}
    expect: error
    says: [commit the annotation]

  - name: and the advised one does
    old: claim
    render: [service]
    cluster: [[*annotated, {metadata.managedFields.0.manager: flux-client-side-apply}]]
    expect: nothing

  - name: Helm reads its marker letter for letter
    old: [claim, {metadata.annotations: {helm.sh/resource-policy: Keep}}]
    render: [service]
    settings: {deployer: helm}
    expect: error
    says: [--overwrite]

  - name: Argo CD's other options are not overwritten
    old: [claim, {metadata.annotations: {argocd.argoproj.io/sync-options: Delete=false}}]
    render: [service]
    settings: {deployer: argocd}
    expect: error
    never: [kubectl]

  - name: kubectl deletes nothing
    old: claim
    render: [service]
    settings: {deployer: kubectl}
    expect: nothing

  - name: the live claim's marks name the deployer
    old: [claim, kept-by-argo]
    render: [service]
    cluster: [[bound-claim, stored, kept-by-argo, in-helm-release]]
    expect: error

  - name: one marker and an unknown deployer
    old: [claim, kept]
    render: [service]
    expect: warning
    says: [if Argo CD or Flux deploys it, Prune=false, prune=disabled]
    never: [resource-policy]

  - name: every marker
    old: [claim, kept, kept-by-argo, kept-by-flux]
    render: [service]
    expect: nothing

  - name: a retained volume
    old: claim
    render: [service]
    cluster: &retained [[bound-claim, stored], [volume, retained]]
    expect: warning
    says: ['volume "pv-1" is retained']
    never: [its data with it]

  - name: whose claim is still mounted
    deployed: [claim, recreating]
    render: [recreating]
    cluster: *retained
    expect: error

  - name: or whose workload moves to an empty claim
    deployed: [claim, recreating]
    render: [other-claim, [recreating, mounts-logs]]
    cluster: *retained
    expect: error
    says: ['will start on the empty PVC "logs"']

  - name: Argo CD's force is added
    old: claim
    new: forced-by-argo
    settings: {deployer: argocd}
    expect: error
    says: ["Remove Force=true,Replace=true from the manifest"]
    never: [kubectl]

  - name: no marker stops it
    old: claim
    new: {metadata.annotations: {argocd.argoproj.io/sync-options: "Prune=false,Force=true,Replace=true"}}
    settings: {deployer: argocd}
    expect: error

  - name: taking it out of the manifest alone meets the live claim's
    old: [claim, forced-by-argo]
    new: unrecorded
    cluster: [[bound-claim, stored, forced-by-argo]]
    settings: {deployer: argocd}
    expect: error
    says: [turn off the Application's automated sync, patch pv pv-1]

  - name: a new claim with force
    new: [claim, forced-by-argo]
    settings: {deployer: argocd}
    expect: error
    says: [at the next sync]

  - name: force and an unknown deployer
    old: claim
    new: forced-by-argo
    expect: warning
    says: [if that tool deploys it]

  - name: Flux forces after a refusal
    old: [claim, forced-by-flux]
    new: shrunk
    settings: {deployer: flux}
    expect: error
    says: [when its update is refused]

  - name: and not otherwise
    old: [claim, forced-by-flux]
    new: grown
    settings: {deployer: flux}
    expect: nothing

  - name: the marker for Argo CD covers a prune and a deletion
    old: claim
    render: [service]
    unit: application
    expect: error
    says: ["Prune=false,Delete=false"]

  - name: an Application that keeps by default
    old: claim
    render: [service]
    unit: &keeping [application, {spec.syncPolicy.syncOptions: [Prune=false]}]
    expect: nothing

  - name: the PVC's own option outranks that
    old: [claim, {metadata.annotations: {argocd.argoproj.io/sync-options: Prune=true}}]
    render: [service]
    unit: *keeping
    expect: error

  - name: a forced PVC that is in sync is not sent, if the Application says so
    old: [claim, forced-by-argo]
    new: []
    unit: [application, {spec.syncPolicy.syncOptions: [ApplyOutOfSyncOnly=true]}]
    expect: nothing

  - name: a PreSync hook that is applied over before the prune
    old: claim
    new: [presync-hook, deleted-on-failure]
    unit: application
    expect: nothing

  - name: a PostSync hook comes too late for that
    old: claim
    new: [deleted-on-failure, {metadata.annotations: {argocd.argoproj.io/hook: PostSync}}]
    unit: application
    expect: error

  - name: and one that is deleted after the sync is lost all the same
    old: claim
    new: [presync-hook, {metadata.annotations: {argocd.argoproj.io/hook-delete-policy: HookSucceeded}}]
    unit: application
    expect: error

  - name: its workload moves to another namespace
    deployed: [claim, recreating]
    render: [[claim, &moved {metadata.namespace: store}], [recreating, *moved]]
    settings: {deployer: argocd}
    expect: error
    says: [Deployment store/web will start on the empty PVC, move the data to the new PVC first, Prune=false]

  - name: the static volume of its class goes too, and is retained by default
    deployed: [claim, local-volume]
    expect: warning
    says: ['volume "disk-a" is retained']

  - name: it names that volume
    deployed: [[claim, {spec.volumeName: disk-a}], local-volume]
    expect: warning

  - name: one of the class's volumes is not retained
    deployed: [claim]
    cluster: [local-volume, [local-volume, {metadata.name: disk-b, spec.persistentVolumeReclaimPolicy: Delete}]]
    expect: error

  - name: its selector leaves that one out
    deployed: [[claim, {spec.selector.matchLabels.use: data}]]
    cluster:
      - [local-volume, {metadata.labels.use: data}]
      - [local-volume, {metadata.name: disk-b, spec.persistentVolumeReclaimPolicy: Delete}]
    expect: warning

  - name: another PVC names the only volume
    deployed: [claim]
    cluster: [local-volume, [other-claim, {spec.volumeName: disk-a}]]
    expect: error

  - name: two PVCs want the only volume, so a provisioner may have made one
    deployed: [claim]
    cluster: [local-volume, other-claim]
    expect: error

  - name: unless the class has no provisioner
    deployed: [claim]
    cluster: [local-volume, other-claim, [class, {provisioner: kubernetes.io/no-provisioner}]]
    expect: warning

  - name: the volume is too small for it
    deployed: [[claim, grown]]
    cluster: [local-volume]
    expect: error

  - name: the volume comes only with this upgrade
    deployed: [claim]
    render: [local-volume]
    expect: error

  - name: a volume is reserved for it
    deployed: [[claim, {spec.storageClassName: null}]]
    cluster: [[local-volume, {spec.claimRef: {namespace: shop, name: data}}]]
    expect: warning

  - name: its class retains volumes
    deployed: [claim]
    cluster: [&retaining [class, {reclaimPolicy: Retain}]]
    expect: warning

  - name: only from this upgrade on
    deployed: [claim, class]
    render: [*retaining]
    expect: error

  - name: but its own volume is older than that
    deployed: [claim]
    cluster: [*retaining, [bound-claim, stored], volume]
    expect: error

  - name: a provider's class for retained volumes
    deployed: [[claim, {spec.storageClassName: do-block-storage-retain}]]
    expect: warning

  - name: it names a volume outside the input, and its class retains
    deployed: [[claim, {spec.volumeName: restored}]]
    cluster: [*retaining]
    expect: warning

  - name: a volume is seen to be bound to it, which outranks a spare one and the class
    deployed: [claim]
    cluster: [*retaining, local-volume, [volume, {spec.claimRef: {namespace: shop, name: data, uid: a}, status.phase: Bound}]]
    expect: error

  - name: a volume that is still available is not its own
    deployed: [claim]
    cluster: [[local-volume, {status.phase: Available}]]
    expect: error

  - name: a class that is named for not retaining
    deployed: [[claim, {spec.storageClassName: longhorn-no-retain}]]
    expect: error
