# `docker compose up -d --wait` starts everything but the feed, so no articles are downloaded.
# Settings go in a file called .env beside this one. COMPOSE_PROFILES=nlm there follows NLM, from its 51 GB baseline.
# See docs/deployment.md.
name: glassvec

x-common: &common
  restart: unless-stopped
  security_opt: [no-new-privileges:true]
  logging:
    driver: local

x-image: &image
  image: glassvec:0.1.0
  pull_policy: never

x-environment: &environment
  GLASSVEC_KAFKA: kafka:19092
  SECRETS_FILE: /secrets/glassvec/env

x-check: &check
  interval: 15s
  timeout: 10s
  retries: 4
  start_period: 3m
  start_interval: 2s

x-glassvec: &glassvec
  <<: [*common, *image]
  init: true
  cap_drop: [ALL]
  env_file:
    - path: .env
      required: false
  environment: *environment
  volumes:
    - glassvec-secrets:/secrets/glassvec:ro
  depends_on:
    kafka: {condition: service_healthy}
    redis: {condition: service_healthy}
  stop_grace_period: 30s
  healthcheck:
    <<: *check
    test: [CMD, probe, "http://127.0.0.1:9460/readyz"]

services:
  # It builds the image that the others use, and makes the passwords at the first start.
  secrets:
    <<: *image
    build:
      context: .
      dockerfile: deploy/Dockerfile
    entrypoint: [make-secrets, /secrets, "redis:6379"]
    user: "0"
    network_mode: none
    volumes:
      - glassvec-secrets:/secrets/glassvec
      - redis-secrets:/secrets/redis
      - grafana-secrets:/secrets/grafana

  kafka:
    <<: *common
    image: apache/kafka:4.3.2
    ports: ["127.0.0.1:9092:9092"]
    volumes:
      - kafka:/var/lib/kafka/data
    stop_grace_period: 2m
    environment:
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_NODE_ID: 1
      KAFKA_LISTENERS: INTERNAL://:19092,HOST://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: INTERNAL://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INTERNAL:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      # As in the local stack: docs/local-stack.md gives the reasons.
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_OFFSETS_TOPIC_NUM_PARTITIONS: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_TRANSACTION_STATE_LOG_NUM_PARTITIONS: 1
      KAFKA_SHARE_COORDINATOR_STATE_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_SHARE_COORDINATOR_STATE_TOPIC_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_GROUP_MIN_SESSION_TIMEOUT_MS: 1000
      KAFKA_OFFSETS_RETENTION_MINUTES: 144000
      KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: 1
      KAFKA_LOG_SEGMENT_BYTES: 268435456
    healthcheck:
      <<: *check
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "127.0.0.1:9092"]
      interval: 1m
      timeout: 30s
      start_period: 15m
      start_interval: 5s

  redis:
    <<: *common
    image: redis:8.8.0
    command:
      - redis-server
      - /secrets/redis/redis.conf
      - --port
      - "6379"
      - --dir
      - /data
      - --appendonly
      - "yes"
      - --appendfsync
      - everysec
      - --save
      - ""
      - --maxmemory
      - ${REDIS_MAXMEMORY:-0}
      - --maxmemory-policy
      - noeviction
      - --auto-aof-rewrite-min-size
      - 1gb
      - --rdbcompression
      - "no"
    volumes:
      - redis:/data
      - redis-secrets:/secrets/redis:ro
    depends_on:
      secrets: {condition: service_completed_successfully}
    stop_grace_period: 2m
    healthcheck:
      <<: *check
      test:
        - CMD-SHELL
        - REDISCLI_AUTH=$$(cut -d' ' -f2 /secrets/redis/redis.conf) redis-cli -p 6379 ping | grep -q PONG
      start_period: 15m

  feed:
    <<: *glassvec
    command: [feed, --follow]
    profiles: [nlm]

  worker:
    <<: *glassvec
    command: [worker]
    deploy:
      replicas: ${GLASSVEC_WORKERS:-2}

  refresher:
    <<: *glassvec
    command: [refresher]

  api:
    <<: *glassvec
    command: [api]
    ports: ["127.0.0.1:8300:8300"]
    environment:
      <<: *environment
      GLASSVEC_API_NAMES: ${GLASSVEC_API_NAMES:-localhost,api}
    healthcheck:
      <<: *check
      test: [CMD, probe, "http://127.0.0.1:8300/readyz"]
      # It is ready once it has loaded the model, counters included.
      start_period: 15m

  prometheus:
    <<: *common
    image: prom/prometheus:v3.5.0
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=90d
      - --web.listen-address=0.0.0.0:9090
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    healthcheck:
      <<: *check
      # -Y off: Docker may give every container a proxy, and BusyBox's wget ignores no_proxy.
      test: [CMD, wget, -q, -Y, "off", -O, /dev/null, "http://127.0.0.1:9090/-/ready"]

  grafana:
    <<: *common
    image: grafana/grafana:12.3.1
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /secrets/grafana/password
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      # Or it would download the latest of several plugins as it starts.
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/glassvec.json
    volumes:
      - ./deploy/grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./deploy/grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
      - grafana-secrets:/secrets/grafana:ro
    depends_on:
      secrets: {condition: service_completed_successfully}
    healthcheck:
      <<: *check
      test: [CMD, wget, -q, -Y, "off", -O, /dev/null, "http://127.0.0.1:3000/api/health"]

volumes:
  kafka:
  redis:
  prometheus:
  grafana:
  glassvec-secrets:
  redis-secrets:
  grafana-secrets:
