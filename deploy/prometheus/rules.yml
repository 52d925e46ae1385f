# For one deployment. `critical` is what subscribers feel, and pages. `warning` can wait for working hours.
groups:
  - name: glassvec
    rules:
      - record: partition:glassvec_applied_offset:max
        expr: max by (partition) (glassvec_partition_applied_offset)
      - record: partition:glassvec_lag:max
        expr: clamp_min(max by (partition) (glassvec_partition_end_offset) - partition:glassvec_applied_offset:max, 0)
      - record: deployment:glassvec_lag:sum
        expr: sum(partition:glassvec_lag:max)
      - record: deployment:glassvec_articles:max
        expr: max(glassvec_articles)
      - record: deployment:glassvec_backlog_rows:max
        expr: max(glassvec_backlog_rows)
      - record: deployment:glassvec_model_age_seconds:max
        expr: time() - max(glassvec_model_published_timestamp_seconds)
      - record: deployment:glassvec_feed_age_seconds:max
        expr: time() - max(glassvec_feed_newest_file_timestamp_seconds)
      - record: deployment:glassvec_redis_memory:ratio
        expr: max(glassvec_redis_used_bytes / glassvec_redis_limit_bytes)
      - record: deployment:glassvec_records:increase1h
        expr: sum(increase(glassvec_records_total[1h]))
      # 1 while the articles grow by over 1% an hour, or a running follower has over 10 files to go.
      - record: deployment:glassvec_backfilling:bool
        expr: |
          max(
            (deployment:glassvec_articles:max > bool 1.01 * min_over_time(deployment:glassvec_articles:max[1h])) == 1
            or (max(glassvec_feed_files_due) > bool 10 and max(glassvec_services{role="feed"}) > 0)
            or vector(0)
          )

      - alert: GlassvecDown
        expr: absent(glassvec_dependency_up)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No service answers Prometheus.
          runbook: docs/monitoring.md#glassvecdown

      - alert: GlassvecServerUnreachable
        expr: max by (server) (glassvec_dependency_up) == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: No service can use {{ $labels.server }}.
          runbook: docs/monitoring.md#glassvecserverunreachable

      - alert: GlassvecIngestStalled
        expr: count(partition:glassvec_lag:max > 0 and changes(partition:glassvec_applied_offset:max[10m]) == 0)
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Records wait on {{ $value }} partitions, and none is being applied.
          runbook: docs/monitoring.md#glassvecingeststalled

      # A sweep goes before the backlog.
      - alert: GlassvecVectorsStalled
        expr: |
          deployment:glassvec_backlog_rows:max > 0 and changes(deployment:glassvec_backlog_rows:max[30m]) == 0
          unless sum(increase(glassvec_records_total{outcome="swept"}[30m])) > 0
        for: 30m
        labels: {severity: critical}
        annotations:
          summary: A new model's vectors are due, and none is being sent.
          runbook: docs/monitoring.md#glassvecvectorsstalled

      - alert: GlassvecLagGrowing
        expr: |
          deployment:glassvec_lag:sum > 300000
          and deployment:glassvec_lag:sum > deployment:glassvec_lag:sum offset 30m
          unless deployment:glassvec_backfilling:bool == 1
        for: 1h
        labels: {severity: critical}
        annotations:
          summary: The workers are {{ $value | humanize }} records behind, and falling further.
          runbook: docs/monitoring.md#glassveclaggrowing

      - alert: GlassvecFeedStale
        expr: deployment:glassvec_feed_age_seconds:max > 3 * 86400
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: No file has come from NLM for over 3 days.
          runbook: docs/monitoring.md#glassvecfeedstale

      # A refresher waits while over 250 records come in 5 s, which is 180,000 an hour, but for 12 hours at most.
      - alert: GlassvecModelStale
        expr: |
          max(glassvec_model_pending_changes) > 0
          unless deployment:glassvec_model_age_seconds:max < 12 * 3600
          unless deployment:glassvec_backfilling:bool == 1
          unless max(glassvec_refresh_held) == 1
          unless (
            (
              sum(increase(glassvec_refresh_tasks_total[1h])) > 0
              or deployment:glassvec_records:increase1h > 180000 and max(glassvec_services{role="refresher"}) > 0
            )
            and max(glassvec_refresh_attempts) < 3
          )
        for: 3h
        labels: {severity: critical}
        annotations:
          summary: Changes have waited over 3 hours for a model, and no refresh is getting on.
          runbook: docs/monitoring.md#glassvecmodelstale

      - alert: GlassvecApiDown
        expr: max(max_over_time(glassvec_build_info{role="api"}[1d])) unless max(glassvec_build_info{role="api"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The API ran within the last day, and no longer answers Prometheus.
          runbook: docs/monitoring.md#glassvecapidown

      - alert: GlassvecRefreshFailing
        expr: max(glassvec_refresh_attempts) >= 3 or max(glassvec_failing_seconds{role="refresher"}) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Refreshes keep failing. Vectors still flow, with the last model.
          runbook: docs/monitoring.md#glassvecrefreshfailing

      - alert: GlassvecFeedBlocked
        expr: max by (cause) (glassvec_feed_waiting{cause!="workers"}) == 1
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: "The follower is held up: {{ $labels.cause }}."
          runbook: docs/monitoring.md#glassvecfeedblocked

      - alert: GlassvecServiceMissing
        expr: max by (role) (glassvec_services) == 0 and max by (role) (max_over_time(glassvec_services[1d])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A {{ $labels.role }} ran within the last day, and none runs now.
          runbook: docs/monitoring.md#glassvecservicemissing

      - alert: GlassvecRejectSurge
        expr: |
          deployment:glassvec_records:increase1h > 1000 and (
            sum(increase(glassvec_rejects_total{reason="malformed"}[1h])) > 0.05 * deployment:glassvec_records:increase1h
            or (
              sum(increase(glassvec_rejects_total{reason=~"no_abstract|no_known_terms"}[1h]))
                > 0.6 * deployment:glassvec_records:increase1h
              unless max_over_time(deployment:glassvec_backfilling:bool[1d]) == 1
            )
          )
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: An unusual share of the last hour's records got no vector.
          runbook: docs/monitoring.md#glassvecrejectsurge

      - alert: GlassvecModelDrift
        expr: |
          max(glassvec_model_drift_ratio) > 0.1
          and deployment:glassvec_model_age_seconds:max < 86400
          unless max(glassvec_model_items{of="articles"}) > 1.1 * min(min_over_time(glassvec_model_items{of="articles"}[2d]))
        labels: {severity: warning}
        annotations:
          summary: Term vectors moved by {{ $value }} with the last model.
          runbook: docs/monitoring.md#glassvecmodeldrift

      - alert: GlassvecRedisNearLimit
        expr: max_over_time(deployment:glassvec_redis_memory:ratio[6h]) > 0.85
        labels: {severity: warning}
        annotations:
          summary: Redis reached {{ $value | humanizePercentage }} of its memory in the last 6 hours.
          runbook: docs/monitoring.md#glassvecredisnearlimit
