# The namespace moves from the manifests to the Kustomization. In between there is none, so nothing is applied or pruned.
trees: [web]
commits:
  - cluster/shop.yaml: {merge: {spec: {targetNamespace: null}}}
    shop/claim.yaml: {merge: {metadata: {namespace: SCENARIO}}}
    shop/web.yaml: {merge: {metadata: {namespace: SCENARIO}}}
  - cluster/shop.yaml: {merge: {spec: {targetNamespace: SCENARIO}}}
    shop/claim.yaml: {merge: {metadata: {namespace: null}}}
    shop/web.yaml: {merge: {metadata: {namespace: null}}}
root_is_late: true

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: kept
