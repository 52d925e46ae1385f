global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [rules.yml]

# To be notified, name your Alertmanager under `alerting:` here.

scrape_configs:
  # Compose's DNS gives one address for each container of a service, so scaling needs no change here.
  - job_name: glassvec
    dns_sd_configs:
      - names: [feed, worker, refresher]
        type: A
        port: 9460
        refresh_interval: 15s
      - names: [api]
        type: A
        port: 8300
        refresh_interval: 15s
    relabel_configs:
      - source_labels: [__meta_dns_name]
        target_label: job
        replacement: glassvec-$1
