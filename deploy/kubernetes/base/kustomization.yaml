# For an existing Kafka and Redis, named in a Secret called glassvec. See docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [feed.yaml, worker.yaml, refresher.yaml, api.yaml]
labels:
  - pairs: {app.kubernetes.io/name: glassvec}
    includeSelectors: true
configMapGenerator:
  - name: glassvec
    literals: [GLASSVEC_LOG=info]
patches:
  - path: pod.yaml
    target: {kind: Deployment}
