"""The status as lines for a terminal."""

from collections.abc import Iterator

from glassvec_services.status import Facts


def describe_status(facts: Facts) -> str:
    return "\n".join(f"{name:<10} {value}" for name, value in _rows(facts))


def duration(seconds: float) -> str:
    for unit, size in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{max(seconds, 0):.0f} s"


def _rows(facts: Facts) -> Iterator[tuple[str, str]]:
    def ago(time: float) -> str:
        return f"{duration(facts['time'] - time)} ago"

    def left(work: str) -> str:
        return f", about {duration(facts['seconds_left'][work])} left" if work in facts["seconds_left"] else ""

    yield "state", f"{facts['state']}: {facts['reason']}"
    feed = facts["feed"] or {}
    if feed.get("newest_file"):
        yield "nlm", f"{feed['newest_file']} sent {ago(feed['newest_time'])}; listed {ago(feed['listed_time'])}"
    yield "articles", f"{facts['articles']:,}"
    files = f" and {due:,} file{'s' * (due > 1)}" if (due := feed.get("files_due")) else ""
    yield "lag", f"{facts['lag']:,} records{files}{left('records')}"
    if model := facts["model"]:
        counts = ", ".join(f"{model[name]:,} {name}" for name in ("articles", "terms", "pairs", "synonyms"))
        yield "model", f"{model['model']}, published {ago(model['time'])}: {counts}"
        changes = "+{terms_entered:,} -{terms_left:,} terms, +{synonyms_added:,} -{synonyms_withdrawn:,} synonyms"
        yield "changed", changes.format(**model) + (f", drift {model['drift']:.3f}" if "drift" in model else "")
        yield "vectors", f"being sent{left('vectors')}" if facts["vectors_pending"] else "all sent"
    else:
        yield "model", "none yet"
    refresh = "running" if facts["refreshing"] else "held" if facts["held"] else "idle"
    attempts = f" (attempt {facts['refresh_attempts']})" if facts["refresh_attempts"] > 1 else ""
    yield "refresh", f"{refresh}{attempts}, {facts['changes_since_model']:,} changes since the model"
    yield "kafka", facts["kafka"]
    limit = f" of {facts['redis_limit_bytes'] / 1e6:,.0f}" if facts["redis_limit_bytes"] else ""
    yield "redis", f"{facts['redis_bytes'] / 1e6:,.0f}{limit} MB"
    for service in sorted(facts["services"], key=lambda service: service["role"]):
        notes = [str(service[name]) for name in ("url", "metrics", "step", "error") if service.get(name)]
        if service.get("leads") is False:
            notes.append("standing by")
        yield service["role"], "  ".join([f"pid {service['pid']} on {service['host']}", *notes])
    if not facts["services"]:
        yield "services", "none running"
