# The base, following NLM. The first start downloads the 51 GB baseline.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../base]
replicas:
  - {name: glassvec-feed, count: 1}
