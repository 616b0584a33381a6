apiVersion: v2
name: plain
description: Renders the manifests that it is given
version: 1.0.0
