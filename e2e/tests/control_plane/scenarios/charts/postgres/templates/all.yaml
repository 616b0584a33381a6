{{- $password := .Values.password | default (randAlphaNum 16) | b64enc }}
{{- if .Values.lookup }}
{{- $password = dig "data" "password" $password (lookup "v1" "Secret" .Release.Namespace "db") }}
{{- end }}
apiVersion: v1
kind: Secret
metadata:
  name: db
data:
  password: {{ $password }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: db
  annotations: {{ toJson .Values.annotations }}
spec:
  replicas: 1
  serviceName: db
  selector:
    matchLabels: {app: db}
  template:
    metadata:
      labels: {app: db}
    spec:
      containers:
        - name: db
          image: postgres:{{ .Values.tag }}
          env:
            - {name: PGDATA, value: /data/db}
            - name: POSTGRES_PASSWORD
              valueFrom:
                secretKeyRef: {name: db, key: password}
          readinessProbe:
            exec:
              command: [pg_isready]
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 1Gi}
