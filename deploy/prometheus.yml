global:
  scrape_interval: 5s
  evaluation_interval: 5s

rule_files: [alerts.yml]

# The alerts and the dashboard expect job names that start with "quorate-". To watch several clusters from one
# Prometheus, give each one's targets `labels: { cluster: NAME }`.
scrape_configs:
  - job_name: quorate-node
    static_configs:
      - targets: ["node-1:9464", "node-2:9464", "node-3:9464"]
    # The spare is a target only while it runs.
    dns_sd_configs:
      - { names: [node-4], type: A, port: 9464, refresh_interval: 5s }
  - job_name: quorate-authority
    static_configs:
      - targets: ["authority:9464"]
  - job_name: quorate-audit
    static_configs:
      - targets: ["audit:9464"]
