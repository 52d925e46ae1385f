apiVersion: apps/v1
kind: Deployment
metadata:
  name: glassvec-refresher
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/component: refresher}
  template:
    metadata:
      labels: {app.kubernetes.io/component: refresher}
    spec:
      containers:
        - name: glassvec
          args: [refresher]
          ports: [{name: http, containerPort: 9460}]
          resources:
            requests: {cpu: 500m, memory: 2Gi}
            limits: {memory: 12Gi}
