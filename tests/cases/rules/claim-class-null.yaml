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
