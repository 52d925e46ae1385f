# promtool test rules rules.test.yml
# Each alert has a case in which it fires and one in which it is quiet. The last cases assert on all alerts at once.
rule_files: [rules.yml]
evaluation_interval: 5m

tests:
  - name: every process dies
    interval: 5m
    input_series:
      - {series: 'glassvec_dependency_up{server="redis"}', values: 1x6 stale}
    alert_rule_test:
      - {eval_time: 30m, alertname: GlassvecDown}
      - eval_time: 45m
        alertname: GlassvecDown
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No service answers Prometheus.
              runbook: docs/monitoring.md#glassvecdown

  - name: one process loses Kafka, and then all do
    interval: 5m
    input_series:
      - {series: 'glassvec_dependency_up{server="kafka", instance="a"}', values: 0x12}
      - {series: 'glassvec_dependency_up{server="kafka", instance="b"}', values: 1x6 0x5}
    alert_rule_test:
      - {eval_time: 30m, alertname: GlassvecServerUnreachable}
      - eval_time: 50m
        alertname: GlassvecServerUnreachable
        exp_alerts:
          - exp_labels: {severity: critical, server: kafka}
            exp_annotations:
              summary: No service can use kafka.
              runbook: docs/monitoring.md#glassvecserverunreachable

  - name: the workers die while records come, and only the refresher is left to tell
    interval: 5m
    input_series:
      - {series: 'glassvec_partition_end_offset{partition="0", job="refresher"}', values: 500+100x24}
      - {series: 'glassvec_partition_applied_offset{partition="0", job="refresher"}', values: 0+100x12 1200x11}
      - {series: 'glassvec_partition_end_offset{partition="1", job="refresher"}', values: 7x24}
      - {series: 'glassvec_partition_applied_offset{partition="1", job="refresher"}', values: 7x24}
      - {series: 'glassvec_services{role="worker"}', values: 2x12 0x11}
      - {series: 'glassvec_services{role="feed"}', values: 0x24}
    alert_rule_test:
      - {eval_time: 1h, alertname: GlassvecIngestStalled}
      - {eval_time: 1h, alertname: GlassvecServiceMissing}
      - eval_time: 90m
        alertname: GlassvecIngestStalled
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Records wait on 1 partitions, and none is being applied.
              runbook: docs/monitoring.md#glassvecingeststalled
      - eval_time: 90m
        alertname: GlassvecServiceMissing
        exp_alerts:
          - exp_labels: {severity: warning, role: worker}
            exp_annotations:
              summary: A worker ran within the last day, and none runs now.
              runbook: docs/monitoring.md#glassvecservicemissing

  - name: the workers send a backlog, put it off for a sweep, and then fail with no record waiting
    interval: 5m
    input_series:
      - {series: glassvec_backlog_rows, values: 9000-100x17 7200x35}
      - {series: 'glassvec_records_total{outcome="swept"}', values: 0x17 1+1x17 18x17}
    alert_rule_test:
      - {eval_time: 80m, alertname: GlassvecVectorsStalled}
      - {eval_time: 3h, alertname: GlassvecVectorsStalled}
      - eval_time: 4h
        alertname: GlassvecVectorsStalled
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: A new model's vectors are due, and none is being sent.
              runbook: docs/monitoring.md#glassvecvectorsstalled

  - name: revisions come faster than they are applied, and then stop
    interval: 5m
    input_series:
      - {series: 'glassvec_partition_end_offset{partition="0"}', values: 0+60000x24 1440000x11}
      - {series: 'glassvec_partition_applied_offset{partition="0"}', values: 0+10000x36}
      - {series: glassvec_articles, values: 40000000+100x36}
    alert_rule_test:
      - eval_time: 2h
        alertname: GlassvecLagGrowing
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The workers are 1.2M records behind, and falling further.
              runbook: docs/monitoring.md#glassveclaggrowing
      - {eval_time: 3h, alertname: GlassvecLagGrowing}

  - name: the follower is dead, and a worker tells the age of its last file
    interval: 5m
    input_series:
      - {series: 'glassvec_feed_newest_file_timestamp_seconds{job="worker"}', values: -252000x48}
    alert_rule_test:
      - {eval_time: 1h, alertname: GlassvecFeedStale}
      - eval_time: 3h
        alertname: GlassvecFeedStale
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No file has come from NLM for over 3 days.
              runbook: docs/monitoring.md#glassvecfeedstale

  - name: a refresher crashes in every attempt, until an operator holds refreshes
    interval: 5m
    input_series:
      - {series: glassvec_model_pending_changes, values: 4000x60}
      - {series: glassvec_model_published_timestamp_seconds, values: -86400x60}
      - {series: glassvec_refresh_attempts, values: 1x5 2x5 3+1x48}
      - {series: 'glassvec_refresh_tasks_total{step="count"}', values: 0+5x60}
      - {series: glassvec_refresh_held, values: 0x54 1x5}
    alert_rule_test:
      - {eval_time: 55m, alertname: GlassvecRefreshFailing}
      - eval_time: 2h
        alertname: GlassvecRefreshFailing
        exp_alerts: &failing
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Refreshes keep failing. Vectors still flow, with the last model.
              runbook: docs/monitoring.md#glassvecrefreshfailing
      - {eval_time: 3h, alertname: GlassvecModelStale}
      - eval_time: 270m
        alertname: GlassvecModelStale
        exp_alerts: &stale
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Changes have waited over 3 hours for a model, and no refresh is getting on.
              runbook: docs/monitoring.md#glassvecmodelstale
      - {eval_time: 5h, alertname: GlassvecModelStale}

  - name: the first refresh cannot begin
    interval: 5m
    input_series:
      - {series: glassvec_model_pending_changes, values: 4000x48}
      - {series: glassvec_refresh_attempts, values: 0x48}
      - {series: 'glassvec_failing_seconds{role="refresher"}', values: 1+300x48}
    alert_rule_test:
      - {eval_time: 1h, alertname: GlassvecRefreshFailing, exp_alerts: *failing}
      - {eval_time: 4h, alertname: GlassvecModelStale, exp_alerts: *stale}

  - name: a refresher waits for hours of revisions to end, and then dies
    interval: 5m
    input_series:
      - {series: glassvec_model_pending_changes, values: 4000+4000x96}
      - {series: glassvec_model_published_timestamp_seconds, values: -86400x96}
      - {series: glassvec_refresh_attempts, values: 0x96}
      - {series: 'glassvec_records_total{outcome="unchanged"}', values: 0+100000x96}
      - {series: 'glassvec_services{role="refresher"}', values: 1x48 0x47}
    alert_rule_test:
      - {eval_time: 4h, alertname: GlassvecModelStale}
      - {eval_time: 8h, alertname: GlassvecModelStale, exp_alerts: *stale}

  - name: one API of two ends, and then the other
    interval: 5m
    input_series:
      - {series: 'glassvec_build_info{role="api", instance="a"}', values: 1x2 stale}
      - {series: 'glassvec_build_info{role="api", instance="b"}', values: 1x8 stale}
    alert_rule_test:
      - {eval_time: 40m, alertname: GlassvecApiDown}
      - eval_time: 1h
        alertname: GlassvecApiDown
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The API ran within the last day, and no longer answers Prometheus.
              runbook: docs/monitoring.md#glassvecapidown

  - name: a file is missing from the listing
    interval: 5m
    input_series:
      - {series: 'glassvec_feed_waiting{cause="workers"}', values: 1x60}
      - {series: 'glassvec_feed_waiting{cause="gap"}', values: 0x30 1x29}
    alert_rule_test:
      - {eval_time: 150m, alertname: GlassvecFeedBlocked}
      - eval_time: 5h
        alertname: GlassvecFeedBlocked
        exp_alerts:
          - exp_labels: {severity: warning, cause: gap}
            exp_annotations:
              summary: "The follower is held up: gap."
              runbook: docs/monitoring.md#glassvecfeedblocked

  - name: a producer starts to send malformed records
    interval: 5m
    input_series:
      - {series: 'glassvec_records_total{outcome="new"}', values: 0+1000x36}
      - {series: 'glassvec_rejects_total{reason="no_abstract"}', values: 0+200x36}
      - {series: 'glassvec_rejects_total{reason="malformed"}', values: 0+2x18 500+500x17}
    alert_rule_test:
      - {eval_time: 90m, alertname: GlassvecRejectSurge}
      - eval_time: 3h
        alertname: GlassvecRejectSurge
        exp_alerts: &surge
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: An unusual share of the last hour's records got no vector.
              runbook: docs/monitoring.md#glassvecrejectsurge

  - name: abstracts stop arriving
    interval: 5m
    input_series:
      - {series: 'glassvec_records_total{outcome="revised"}', values: 0+1000x24}
      - {series: 'glassvec_rejects_total{reason="no_abstract"}', values: 0+950x24}
    alert_rule_test:
      - {eval_time: 2h, alertname: GlassvecRejectSurge, exp_alerts: *surge}

  - name: a model moves far with few more articles
    interval: 5m
    input_series:
      - {series: 'glassvec_model_items{of="articles"}', values: 100000x6 105000x5}
      - {series: glassvec_model_drift_ratio, values: 0.02x6 0.45x5}
      - {series: glassvec_model_published_timestamp_seconds, values: 0x6 2100x5}
    alert_rule_test:
      - {eval_time: 30m, alertname: GlassvecModelDrift}
      - eval_time: 1h
        alertname: GlassvecModelDrift
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Term vectors moved by 0.45 with the last model.
              runbook: docs/monitoring.md#glassvecmodeldrift

  - name: Redis comes near its limit during one refresh
    interval: 5m
    input_series:
      - {series: glassvec_redis_used_bytes, values: 65x6 90 65x5}
      - {series: glassvec_redis_limit_bytes, values: 100x13}
    alert_rule_test:
      - {eval_time: 30m, alertname: GlassvecRedisNearLimit}
      - eval_time: 1h
        alertname: GlassvecRedisNearLimit
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Redis reached 90% of its memory in the last 6 hours.
              runbook: docs/monitoring.md#glassvecredisnearlimit

  # 30 hours of ever greater lag and of old records without abstracts, with a model after 12 hours. Then a
  # refresh of 6 hours, and a model far from the one before.
  - name: a long first backfill
    interval: 5m
    input_series:
      - {series: 'glassvec_dependency_up{server="redis"}', values: 1x480}
      - {series: 'glassvec_partition_end_offset{partition="0"}', values: 0+200000x180 36000000x299}
      - {series: 'glassvec_partition_applied_offset{partition="0"}', values: 0+100000x360 36000000x119}
      - {series: glassvec_articles, values: 0+100000x360 36000000x119}
      - {series: 'glassvec_records_total{outcome="new"}', values: 0+100000x360 36000000x119}
      - {series: 'glassvec_rejects_total{reason="no_abstract"}', values: 0+90000x100 9000000+20000x259 14180000x119}
      - {series: glassvec_model_pending_changes, values: 0+100000x143 0+100000x216 21600000x71 0x47}
      - {series: glassvec_model_published_timestamp_seconds, values: _x144 43200x288 129900x47}
      - {series: 'glassvec_model_items{of="articles"}', values: _x144 14400000x288 36000000x47}
      - {series: glassvec_model_drift_ratio, values: _x433 0.4x47}
      - {series: glassvec_refresh_attempts, values: 0x360 1x71 0x47}
      - {series: glassvec_backlog_rows, values: 0x144 14400000-400000x36 0x250 36000000-750000x47}
      - {series: 'glassvec_refresh_tasks_total{step="count"}', values: 0x360 10+10x71 720x47}
    promql_expr_test:
      - {eval_time: 40h, expr: 'count_over_time(ALERTS{alertstate="firing"}[40h])', exp_samples: []}

  - name: a new yearly baseline, in which the articles hardly grow
    interval: 5m
    input_series:
      - {series: 'glassvec_dependency_up{server="redis"}', values: 1x144}
      - {series: glassvec_articles, values: 40000000x144}
      - {series: glassvec_feed_files_due, values: 1334-5x144}
      - {series: 'glassvec_services{role="feed"}', values: 1x144}
      - {series: 'glassvec_feed_waiting{cause="workers"}', values: 1x144}
      - {series: glassvec_model_pending_changes, values: 0+100x144}
      - {series: glassvec_model_published_timestamp_seconds, values: -86400x144}
    promql_expr_test:
      - {eval_time: 12h, expr: 'count_over_time(ALERTS{alertstate="firing"}[12h])', exp_samples: []}
