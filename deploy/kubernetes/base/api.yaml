apiVersion: apps/v1
kind: Deployment
metadata:
  name: glassvec-api
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/component: api}
  template:
    metadata:
      labels: {app.kubernetes.io/component: api}
    spec:
      containers:
        - name: glassvec
          args: [api]
          ports: [{name: http, containerPort: 8300}]
          resources:
            requests: {cpu: 250m, memory: 2Gi}
            limits: {memory: 4Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: glassvec-api
spec:
  selector: {app.kubernetes.io/component: api}
  ports: [{name: http, port: 8300, targetPort: http}]
