tag: "16.4"
annotations: {}
# Without one, each render draws its own, unless `lookup` is to find the last.
password: first-s3cret
lookup: false
