{{ .Values.manifests }}
