# An object is installed, edited by hand and upgraded. `install` and `upgrade` are the whole spec (of a Deployment's pods
# for `pods`, the rest of the object for `secret` and `account`), and `edit` is a merge patch to it. `fails` lists what
# the real tools fail under: the patch of `helm`, that of `kubectl`, or a `replacement`.

port-number-edited:
  of: service
  install: &http {ports: [{name: http, port: 80}]}
  edit: {ports: [{name: http, port: 8080}]}
  fails: [helm, kubectl]
  says: ["Duplicate value", "valid by itself"]
port-edit-copied-to-the-manifest:
  of: service
  install: *http
  edit: {ports: [{name: http, port: 8080}]}
  upgrade: {ports: [{name: http, port: 8080}]}
port-number-upgraded:
  of: service
  install: *http
  upgrade: {ports: [{name: http, port: 81}]}
port-added:
  of: service
  install: *http
  edit: {ports: [{name: http, port: 80}, {name: debug, port: 5005}]}
port-added-beside-a-nameless-one:
  of: service
  install: *http
  edit: {ports: [{name: http, port: 80}, {name: debug, port: 5005}]}
  upgrade: {ports: [{port: 80}]}
  fails: [helm, kubectl]
  says: ["Required value"]
port-name-twice-in-the-manifest:
  of: service
  install: *http
  upgrade: {ports: [{name: http, port: 80}, {name: http, port: 81}]}
  fails: [helm, kubectl, replacement]
  says: ["Duplicate value", "Fix the error"]
ports-reordered:
  of: service
  install: {ports: [{name: a, port: 1}, {name: b, port: 2}]}
  upgrade: {ports: [{name: b, port: 2}, {name: a, port: 1}]}
udp-added-on-the-same-port:
  of: service
  install: {ports: [&tcp {name: tcp, port: 53, protocol: TCP}]}
  upgrade: {ports: [*tcp, &udp {name: udp, port: 53, protocol: UDP}]}
udp-removed-from-the-same-port:
  of: service
  install: {ports: [*tcp, *udp]}
  upgrade: {ports: [*tcp]}
  fails: [helm, kubectl]
udp-edited-on-the-same-port:
  of: service
  install: {ports: [*tcp, *udp]}
  upgrade: {ports: [*tcp, {name: udp, port: 53, protocol: UDP, targetPort: 5353}]}

env-source-edited:
  of: pods
  install: &token {containers: [{name: app, image: "app:1", env: [{name: TOKEN, value: hunter2}]}]}
  edit: {containers: [{name: app, image: "app:1", env: [&named {name: TOKEN, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}]}
  fails: [helm, kubectl]
  says: ["may not be specified when"]
env-source-upgraded:
  of: pods
  install: *token
  upgrade: {containers: [{name: app, image: "app:1", env: [*named]}]}
env-added-and-another-removed:
  of: pods
  install: *token
  edit: {containers: [{name: app, image: "app:1", env: [{name: TOKEN, value: hunter2}, {name: DEBUG, value: "1"}]}]}
  upgrade: {containers: [{name: app, image: "app:1", env: [{name: MODE, value: fast}]}]}
env-repeated-apart:
  of: pods
  install: {containers: [{name: app, image: "app:1", env: [{name: A, value: "1"}, {name: B, value: "1"}, {name: A, value: "2"}]}]}
  upgrade: {containers: [{name: app, image: "app:1", env: [{name: A, value: "3"}, {name: B, value: hunter2}, {name: A, value: "4"}]}]}
  fails: [helm, kubectl]
  says: ["have the same name"]
env-repeated-and-left-alone:
  of: pods
  install: {containers: [{name: app, image: "app:1", env: [{name: A, value: "1"}, {name: B, value: "1"}, {name: A, value: "2"}]}]}
container-port-edited:
  of: pods
  install: {containers: [{name: app, image: "app:1", ports: [{name: http, containerPort: 80}]}]}
  edit: {containers: [{name: app, image: "app:1", ports: [{name: http, containerPort: 8080}]}]}
  fails: [helm, kubectl]
probe-edited:
  of: pods
  install: {containers: [{name: app, image: "app:1", livenessProbe: {httpGet: {port: 80}}}]}
  edit: {containers: [{name: app, image: "app:1", livenessProbe: {tcpSocket: {port: 80}}}]}
  fails: [helm, kubectl]
volume-source-edited:
  of: pods
  install: &scratch
    containers: [&mounting {name: app, image: "app:1", volumeMounts: [{name: tmp, mountPath: /tmp}]}]
    volumes: [{name: tmp, emptyDir: {}}]
  edit: {volumes: [{name: tmp, hostPath: {path: /tmp}}]}
volume-source-upgraded:
  of: pods
  install: *scratch
  upgrade: {containers: [*mounting], volumes: [{name: tmp, downwardAPI: {}}]}
mount-moved-and-its-volume-renamed:
  of: pods
  install: *scratch
  edit: {containers: [{name: app, image: "app:1", volumeMounts: [{name: tmp, mountPath: /var/tmp}]}]}
  upgrade:
    containers: [{name: app, image: "app:1", volumeMounts: [{name: scratch, mountPath: /tmp}]}]
    volumes: [{name: scratch, emptyDir: {}}]
  fails: [helm, kubectl]
  says: ["Not found"]
sidecar-added-and-its-volume-removed:
  of: pods
  install: *scratch
  edit: {containers: [*mounting, {name: debug, image: "debug:1", volumeMounts: [{name: tmp, mountPath: /tmp}]}]}
  upgrade: &bare {containers: [&app {name: app, image: "app:1"}]}
  fails: [helm, kubectl]
sidecar-added-that-becomes-an-init-container:
  of: pods
  install: *bare
  edit: {containers: [*app, &proxy {name: proxy, image: "proxy:1"}]}
  upgrade: {containers: [*app], initContainers: [*proxy]}
  fails: [helm, kubectl]
container-renamed:
  of: pods
  install: *bare
  upgrade: {containers: [*proxy]}
pull-secret-without-a-name:
  of: pods
  install: {containers: [*app], imagePullSecrets: [{name: ""}]}
  fails: [helm, kubectl]
  says: ["has no name"]
nameless-pull-secret-removed:
  of: pods
  install: {containers: [*app], imagePullSecrets: [{name: ""}]}
  upgrade: *bare
pull-secret-of-an-account-without-a-name:
  of: account
  install: {imagePullSecrets: [{name: ""}]}
finalizers-changed:
  of: account
  install: {metadata: {finalizers: [example.com/a, example.com/b]}}
  edit: {metadata: {finalizers: [example.com/a, example.com/b, example.com/c]}}
  upgrade: {metadata: {finalizers: [example.com/d, example.com/a]}}
annotations-dropped:
  of: account
  install: {metadata: {annotations: {a: "<b> & c"}}}
  edit: {metadata: {annotations: {d: e}}}
  upgrade: {}

strategy-upgraded:
  of: deployment
  install: {}
  upgrade: {strategy: {type: Recreate}}
strategy-edited:
  of: deployment
  install: {strategy: {rollingUpdate: {maxSurge: 1}}}
  edit: {strategy: {type: Recreate, rollingUpdate: null}}

budget-edited:
  of: budget
  install: {minAvailable: 1, selector: {matchLabels: {app: a}}}
  edit: {minAvailable: null, maxUnavailable: 1}
  fails: [helm, kubectl]
budget-upgraded:
  of: budget
  install: {minAvailable: 1, selector: {matchLabels: {app: a}}}
  upgrade: {maxUnavailable: 1, selector: {matchLabels: {tier: b}}}

secret-sealed-by-hand:
  of: secret
  install: {stringData: {password: hunter2}}
  edit: {immutable: true}
  upgrade: {stringData: {password: hunter3}}
  fails: [helm, kubectl, replacement]
key-removed-from-a-sealed-secret:
  of: secret
  install: {immutable: true, data: {a: aHVudGVyMg==, b: aHVudGVyMg==}}
  upgrade: {immutable: true, data: {a: aHVudGVyMg==}}
  fails: [helm, kubectl, replacement]
key-added-to-a-sealed-secret:
  of: secret
  install: {data: {a: aHVudGVyMg==}}
  edit: {immutable: true, data: {b: aHVudGVyMg==}}
  fails: [replacement]
secret-that-cannot-be-decoded:
  of: secret
  install: {data: {a: aHVudGVyMg==}}
  edit: {stringData: {unseen: hunter4}}
  upgrade: {data: {a: "hunter3!"}}
  fails: [helm, kubectl, replacement]

# A Widget may have a size or a share, and may not shrink.
custom-resource-edited:
  of: widget
  install: {size: 1}
  edit: {size: 5}
  fails: [kubectl, replacement]
custom-resource-edited-and-upgraded:
  of: widget
  install: {size: 1}
  edit: {size: null, share: 1}
  upgrade: {size: 2}
  fails: [helm, kubectl]
custom-resource-upgraded:
  of: widget
  install: {size: 1}
  upgrade: {share: 1}
custom-resource-with-a-null:
  of: widget
  install: {size: 1, share: null}

job-left-alone:
  of: job
  install: {}
  fails: [replacement]
