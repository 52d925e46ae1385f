apiVersion: 1
providers:
  - name: glassvec
    type: file
    options:
      path: /etc/grafana/dashboards
