{{- if .Values.web.persistence.enabled }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ .Release.Name }}-data
  annotations: {{ toJson .Values.web.persistence.annotations }}
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: growable
  resources: {requests: {storage: {{ .Values.web.persistence.size }}}}
{{- end }}
