apiVersion: v2
name: postgres
description: A StatefulSet with a claim template
version: 1.0.0
