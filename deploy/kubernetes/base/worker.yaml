apiVersion: apps/v1
kind: Deployment
metadata:
  name: glassvec-worker
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/component: worker}
  template:
    metadata:
      labels: {app.kubernetes.io/component: worker}
    spec:
      containers:
        - name: glassvec
          args: [worker]
          ports: [{name: http, containerPort: 9460}]
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 6Gi}
