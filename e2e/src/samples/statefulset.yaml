apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: orders
  namespace: shop
  uid: 0d1b7c52-3f64-4a3b-8c1e-6f2a9d5e7b40
  resourceVersion: "481516"
  generation: 7
  creationTimestamp: "2026-01-12T14:30:00Z"
  labels:
    app.kubernetes.io/name: postgres
    app.kubernetes.io/instance: orders
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: postgres-2.4.0
  annotations:
    meta.helm.sh/release-name: orders
    meta.helm.sh/release-namespace: shop
spec:
  replicas: 3
  serviceName: orders-headless
  podManagementPolicy: OrderedReady
  revisionHistoryLimit: 10
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 0}}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain, whenScaled: Retain}
  selector:
    matchLabels: {app.kubernetes.io/name: postgres, app.kubernetes.io/instance: orders}
  template:
    metadata:
      labels: {app.kubernetes.io/name: postgres, app.kubernetes.io/instance: orders}
    spec:
      dnsPolicy: ClusterFirst
      restartPolicy: Always
      schedulerName: default-scheduler
      serviceAccountName: orders
      terminationGracePeriodSeconds: 30
      securityContext: {fsGroup: 999, runAsUser: 999, runAsNonRoot: true}
      containers:
        - name: postgres
          image: postgres:17.6
          imagePullPolicy: IfNotPresent
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          ports:
            - {name: sql, containerPort: 5432, protocol: TCP}
          env:
            - {name: PGDATA, value: /var/lib/postgresql/data/pgdata}
            - {name: POSTGRES_DB, value: orders}
            - {name: POSTGRES_PASSWORD, valueFrom: {secretKeyRef: {name: orders, key: password}}}
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {memory: 2Gi}
          readinessProbe:
            exec: {command: [pg_isready, -d, orders]}
            periodSeconds: 10
            timeoutSeconds: 5
            successThreshold: 1
            failureThreshold: 3
          volumeMounts:
            - {name: data, mountPath: /var/lib/postgresql/data}
            - {name: config, mountPath: /etc/postgresql}
      volumes:
        - {name: config, configMap: {name: orders, defaultMode: 420}}
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        storageClassName: gp3
        volumeMode: Filesystem
        resources:
          requests: {storage: 50Gi}
      status: {phase: Pending}
status:
  observedGeneration: 7
  replicas: 3
  readyReplicas: 3
  currentReplicas: 3
  updatedReplicas: 3
  availableReplicas: 3
  collisionCount: 0
  currentRevision: orders-6d9f7c8b54
  updateRevision: orders-6d9f7c8b54
