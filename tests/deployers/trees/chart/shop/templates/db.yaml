{{- if .Values.db.enabled }}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .Release.Name }}-db
spec:
  serviceName: {{ .Values.db.service }}
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      containers:
        - name: db
          image: postgres:{{ .Values.db.tag }}
          env:
            - {name: PGDATA, value: /var/lib/postgresql/data/pgdata}
            - {name: PGOPTIONS, value: {{ quote .Values.db.options }}}
          volumeMounts: [{name: data, mountPath: /var/lib/postgresql/data}]
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        storageClassName: growable
        resources: {requests: {storage: {{ .Values.db.size }}}}
{{- end }}
