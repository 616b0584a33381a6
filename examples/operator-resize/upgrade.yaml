# The disks should grow to 20Gi. CloudNativePG accepts that, fails on the PVCs, and refuses the old size as a shrink.
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: orders
  namespace: shop
spec:
  instances: 3
  imageName: ghcr.io/cloudnative-pg/postgresql:17.5
  storage:
    storageClass: standard
    size: 20Gi
