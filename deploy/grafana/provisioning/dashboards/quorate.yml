apiVersion: 1
providers:
  - name: quorate
    type: file
    options: { path: /etc/grafana/dashboards }
