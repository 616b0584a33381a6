/** A claim of 100 millibytes, on line 7: one `claim-size-typo`. */
export const TYPO = `apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 100m}
`;

/** The same claim as plain data. */
export const TYPO_OBJECT = {
  apiVersion: "v1",
  kind: "PersistentVolumeClaim",
  metadata: { name: "data" },
  spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "100m" } } },
};

/** `replicas`, on line 5, is not a number. */
export const MALFORMED = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: many
`;

/** A Deployment whose claim is not in the input. It has much of its text in common with the example multi-attach. */
export const WEB = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: monitoring
spec:
  replicas: 1
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: web
          image: nginx:1.27
          volumeMounts:
            - {name: data, mountPath: /data}
      volumes:
        - name: data
          persistentVolumeClaim:
            claimName: web
`;

/** A Helm template that nobody rendered. */
export const TEMPLATE = `{{- if .Values.persistence.enabled }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ include "app.fullname" . }}
{{- end }}
`;

/**
 * So many of `TYPO`, from `data-0` on.
 * @param {number} length
 */
export function claims(length) {
  return Array.from({ length }, (_, index) => TYPO.replace("name: data", `name: data-${index}`)).join("---\n");
}
