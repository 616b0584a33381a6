# Argo CD does not prune an Application's last object.
apiVersion: v1
kind: ConfigMap
metadata: {name: SCENARIO}
