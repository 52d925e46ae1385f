"""The Grafana dashboard. `tools/reference.py` writes it out."""

import json
from typing import Any

_SOURCE = {"type": "prometheus", "uid": "${source}"}
_WIDTH, _HOUR = 24, 3600
Panel = dict[str, Any]


def _panel(kind: str, title: str, text: str, defaults: dict[str, Any], queries: dict[str, str]) -> Panel:
    return {
        "type": kind,
        "title": title,
        "description": text,
        "datasource": _SOURCE,
        "fieldConfig": {"defaults": defaults, "overrides": []},
        "targets": [
            {"refId": chr(ord("A") + n), "expr": query, "legendFormat": legend, "instant": kind == "stat"}
            for n, (legend, query) in enumerate(queries.items())
        ],
    }


def _stat(title: str, text: str, unit: str, query: str, *limits: float, absent: str = "unknown") -> Panel:
    """Green, then orange and red from the limits on."""
    steps = [{"color": c, "value": v} for c, v in zip(("green", "orange", "red"), (None, *limits), strict=False)]
    defaults = {"unit": unit, "noValue": absent, "thresholds": {"mode": "absolute", "steps": steps}}
    return _panel("stat", title, text, defaults, {"": query}) | {"options": {"graphMode": "none"}}


def _graph(title: str, text: str, unit: str, queries: dict[str, str]) -> Panel:
    return _panel("timeseries", title, text, {"unit": unit, "min": 0, "custom": {"fillOpacity": 10}}, queries)


def _rate(metric: str, *labels: str) -> str:
    return f"sum by ({', '.join(labels)}) (rate(glassvec_{metric}[$__rate_interval]))"


def _hourly(metric: str, *labels: str) -> str:
    return f"sum by ({', '.join(labels)}) (increase(glassvec_{metric}[1h]))"


def _quantiles(histogram: str) -> dict[str, str]:
    return {f"p{q}": f"histogram_quantile({q / 100}, {_rate(f'{histogram}_bucket', 'le')})" for q in (50, 99)}


_ROWS = {
    "Is the data current?": [
        _stat(
            "Alerts",
            "Firing now. docs/monitoring.md has the runbook.",
            "none",
            'count(ALERTS{alertname=~"Glassvec.*", alertstate="firing"}) or vector(0)',
            1,
        ),
        _stat(
            "Newest NLM file",
            "Since the follower last sent a file.",
            "s",
            "deployment:glassvec_feed_age_seconds:max",
            *(48 * _HOUR, 72 * _HOUR),
            absent="none",
        ),
        _stat("Files to send", "Listed by NLM.", "none", "max(glassvec_feed_files_due)", 2, absent="none"),
        _stat("Lag", "Records fed and not applied.", "short", "deployment:glassvec_lag:sum", 50_000, 300_000),
        _stat(
            "Model age",
            "An old model is current if nothing has changed since.",
            "s",
            "deployment:glassvec_model_age_seconds:max",
            absent="none",
        ),
        _stat("Changes to model", "What the model lacks.", "short", "max(glassvec_model_pending_changes)", 100_000),
        _stat("Articles", "Live articles.", "short", "deployment:glassvec_articles:max"),
        _stat("Redis memory", "Of its limit.", "percentunit", "deployment:glassvec_redis_memory:ratio", 0.7, 0.85),
    ],
    "Records": [
        _graph(
            "Records by outcome",
            "Most of NLM's revisions change nothing that a subscriber sees.",
            "cps",
            {"{{outcome}}": _rate("records_total", "outcome"), "fed": _rate("fed_records_total")},
        ),
        _graph("Lag by partition", "", "short", {"{{partition}}": "partition:glassvec_lag:max"}),
        _graph("Rejects by reason", "", "cps", {"{{reason}}": _rate("rejects_total", "reason")}),
    ],
    "Vectors": [
        _graph(
            "Vectors and tombstones",
            "",
            "cps",
            {
                "{{kind}}: {{cause}}": _rate("vectors_total", "kind", "cause"),
                "{{kind}}: tombstones": _rate("tombstones_total", "kind"),
            },
        ),
        _graph("From feed to vector", "The backlog is left out.", "s", _quantiles("feed_to_vector_seconds")),
        _graph("Backlog", "Rows to look at after a refresh.", "short", {"rows": "max(glassvec_backlog_rows)"}),
    ],
    "Does the model fit the literature?": [
        _graph(
            "Unknown words",
            "The share of the last hour's word tokens that the model does not know.",
            "percentunit",
            {"unknown": f"{_hourly('unknown_word_tokens_total')} / {_hourly('word_tokens_total')}"},
        ),
        _graph(
            "Drift",
            "The mean of 1 - cosine between a term's vectors in this model and the one before.",
            "none",
            {"drift": "max(glassvec_model_drift_ratio)"},
        ),
        _graph("Synonym changes in an hour", "", "short", {"{{change}}": _hourly("synonym_changes_total", "change")}),
    ],
    "Refreshes": [
        _graph(
            "Time in each step",
            "The mean of the last day's refreshes.",
            "s",
            {
                "{{step}}": "sum by (step) (increase(glassvec_refresh_step_seconds_sum[1d]))"
                " / sum by (step) (increase(glassvec_refresh_step_seconds_count[1d]))"
            },
        ),
        _graph(
            "Terms and synonyms", "", "short", {"{{of}}": 'max by (of) (glassvec_model_items{of=~"terms|synonyms"})'}
        ),
        _graph("Pairs", "Of terms that share an article.", "short", {"pairs": 'max(glassvec_model_items{of="pairs"})'}),
    ],
    "Processes": [
        _graph("Running", "", "none", {"{{role}} {{version}}": "count by (role, version) (glassvec_build_info)"}),
        _graph(
            "Memory",
            "Redis, and the largest process of each role.",
            "bytes",
            {
                "redis": "max(glassvec_redis_used_bytes)",
                "{{role}}": "max by (role) (glassvec_build_info * on (job, instance) group_left ()"
                " process_resident_memory_bytes)",
            },
        ),
        _graph(
            "Trouble",
            "",
            "short",
            {
                "recoveries in an hour": _hourly("recoveries_total"),
                "refresh attempts": "max(glassvec_refresh_attempts)",
                "feed waits: {{cause}}": "max by (cause) (glassvec_feed_waiting)",
            },
        ),
    ],
    "API": [
        _graph("Requests", "", "reqps", {"{{status}}": _rate("api_request_seconds_count", "status")}),
        _graph(
            "Latency, p99",
            "",
            "s",
            {"{{route}}": f"histogram_quantile(0.99, {_rate('api_request_seconds_bucket', 'route', 'le')})"},
        ),
    ],
}


def dashboard() -> str:
    panels, y = [], 0
    for title, row in _ROWS.items():
        width, height = _WIDTH // len(row), 4 if row[0]["type"] == "stat" else 8
        panels.append({"type": "row", "title": title, "gridPos": {"x": 0, "y": y, "w": _WIDTH, "h": 1}})
        panels += [p | {"gridPos": {"x": n * width, "y": y + 1, "w": width, "h": height}} for n, p in enumerate(row)]
        y += 1 + height
    board = {
        "uid": "glassvec",
        "title": "glassvec",
        "description": "Generated from tools/dashboard.py.",
        "schemaVersion": 39,
        "refresh": "30s",
        "time": {"from": "now-24h", "to": "now"},
        "templating": {"list": [{"name": "source", "label": "Source", "type": "datasource", "query": "prometheus"}]},
        "panels": [{"id": number} | panel for number, panel in enumerate(panels, 1)],
    }
    return json.dumps(board, indent=2) + "\n"
