apiVersion: apps/v1
kind: Deployment
metadata:
  name: glassvec-feed
spec:
  replicas: 0  # The nlm overlay starts it, and with it a download of 51 GB.
  selector:
    matchLabels: {app.kubernetes.io/component: feed}
  template:
    metadata:
      labels: {app.kubernetes.io/component: feed}
    spec:
      containers:
        - name: glassvec
          args: [feed, --follow]
          ports: [{name: http, containerPort: 9460}]
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 2Gi}
