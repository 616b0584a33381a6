web:
  tag: "1.0"
  persistence: {enabled: true, size: 2Gi, annotations: {}}
db: {enabled: false, tag: "16.3", size: 2Gi, service: db, options: ""}
