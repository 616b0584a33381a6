# A patch release of the chart brings the next major version. Kubernetes accepts it, and the server exits.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: postgresql
  namespace: translate
spec:
  replicas: 1
  serviceName: postgresql
  selector:
    matchLabels: {app: postgresql}
  template:
    metadata:
      labels: {app: postgresql}
    spec:
      containers:
        - name: postgresql
          image: bitnami/postgresql:17.0.0
          readinessProbe:
            exec:
              command: [pg_isready]
          volumeMounts:
            - {name: data, mountPath: /bitnami/postgresql}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        storageClassName: gp3
        resources:
          requests:
            storage: 8Gi
