{{- $declared := .Files.Get "files/rules.yaml" | fromYaml }}
{{- range $module := ternary $declared.policies (list $declared.bundle) .Values.split }}
{{- $context := dict "root" $ "module" $module }}
{{- $needs := include "statewarden.needs" $context | fromJson }}
{{- if $needs.watches }}
---
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: {{ include "statewarden.policyName" $context }}
  labels:
    {{- include "statewarden.labels" $ | nindent 4 }}
  annotations:
    {{- toYaml $declared.annotations | nindent 4 }}
spec:
  module: {{ include "statewarden.moduleUrl" $context | quote }}
  policyServer: {{ $.Values.policyServer.name | quote }}
  mode: {{ $.Values.mode }}
  {{- /* The API server refuses a forbidden edit before it calls a validating webhook. */}}
  mutating: true
  failurePolicy: {{ $.Values.failurePolicy }}
  timeoutSeconds: {{ $.Values.timeoutSeconds }}
  timeoutEvalSeconds: {{ $.Values.timeoutSeconds }}
  backgroundAudit: {{ $.Values.backgroundAudit }}
  {{- if or $.Values.namespaces.exclude $.Values.namespaces.matchExpressions }}
  {{- /* Never matchLabels: some Kubewarden releases drop it when they add their own namespace. */}}
  namespaceSelector:
    matchExpressions:
      {{- with $.Values.namespaces.exclude }}
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values: {{ toJson . }}
      {{- end }}
      {{- with $.Values.namespaces.matchExpressions }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
  {{- end }}
  rules:
    {{- range $resource, $operations := $needs.watches }}
    {{- $api := get $declared.resources $resource }}
    - apiGroups: [{{ $api.group | quote }}]
      apiVersions: [{{ $api.version | quote }}]
      resources: [{{ $api.resource }}]
      operations: [{{ join ", " $operations }}]
    {{- end }}
  {{- with $needs.reads }}
  contextAwareResources:
    {{- range $kind, $_ := . }}
    - apiVersion: {{ (get $declared.kinds $kind).apiVersion }}
      kind: {{ $kind }}
    {{- end }}
  {{- end }}
  {{- /* As JSON, so that no string can be read back as another type. */}}
  settings: {{ $.Values.settings | default dict | toJson }}
{{- end }}
{{- end }}
