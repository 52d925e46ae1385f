name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v7
        with:
          version: 0.14.0
          python-version: "3.11"
      - run: .ci/run

  compose:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v7
        with:
          version: 0.14.0
          python-version: "3.11"
      - name: Start an empty deployment
        run: docker compose up --detach --wait --wait-timeout 600
      - name: Make a model of a real NLM file
        run: |
          file=$(uv run python -c 'from glassvec.records.samples import demo_files; print(demo_files()[1])')
          docker compose exec -T api glassvec feed - <"$file"
          docker compose exec -T api glassvec refresh
          docker compose exec -T api glassvec status --json | jq --exit-status '.state == "current"'
          docker compose exec -T api glassvec tail vectors --from-start --until-end | jq --slurp --exit-status 'length > 0'
          curl --fail --retry 10 --retry-all-errors http://127.0.0.1:8300/readyz
      - name: Add a worker, and see Prometheus find it
        run: |
          docker compose up --detach --wait --no-recreate --scale worker=3
          timeout 120 bash -c "until curl --silent http://127.0.0.1:9090/api/v1/query \
            --data-urlencode 'query=sum(up{job=\"glassvec-worker\"}) == 3' | jq --exit-status '.data.result[0]'; do sleep 5; done"
      - name: See that Grafana has the dashboard and reaches Prometheus
        run: |
          login="admin:$(docker compose exec -T grafana cat /secrets/grafana/password)"
          curl --fail --silent --user "$login" --output /dev/null http://127.0.0.1:3000/api/dashboards/uid/glassvec
          curl --fail --silent --user "$login" http://127.0.0.1:3000/api/datasources/uid/prometheus/health
      - if: failure()
        run: docker compose logs
