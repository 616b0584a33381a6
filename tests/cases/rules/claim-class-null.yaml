policy: claim-resize

upgrades:
  - name: a null
    new:
      - claim
      - spec.storageClassName: (null)
    expect: warning
    fix:
      spec.storageClassName: null

  - name: no key
    new:
      - claim
      - spec.storageClassName: null
    expect: nothing

  - name: an empty class
    new:
      - claim
      - spec.storageClassName: ""
    expect: nothing

  - name: a template
    new:
      - set
      - spec.volumeClaimTemplates.0.spec.storageClassName: (null)
    expect: nothing

  - name: a live claim's class is written out
    new: [claim, {spec.storageClassName: (null)}]
    cluster: [[bound-claim, stored]]
    expect: warning
    fix:
      spec.storageClassName: disk

  - name: a deployed claim whose class is unknown is not edited
    old: [claim, {spec.storageClassName: (null)}]
    new: []
    expect: warning
    fix: []
