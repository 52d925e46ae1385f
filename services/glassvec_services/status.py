"""Where a running service stands. `glassvec status` and the gauges of the whole deployment both show this."""

from datetime import UTC, datetime
from typing import Any, Literal

from glassvec.broker.reading import Reader
from glassvec.deployment import Deployment
from glassvec.store.connection import Store
from glassvec.store.control import Control
from glassvec.store.state import PartitionState, model_state, partition_states

Facts = dict[str, Any]
Condition = Literal["empty", "current", "catching up", "held", "stale", "stalled"]

STALE_FEED_SECONDS = 3 * 24 * 3600
"""NLM publishes about daily. The alert on a stale feed has the same limit."""


def stored_facts(store: Store) -> Facts:
    """All that Redis alone can tell."""
    control, partitions, models = Control(store), partition_states(store), model_state(store)
    published, memory = models.published, store.memory()
    return {
        "time": store.now(),
        "articles": sum(state.articles for state in partitions),
        "positions": [state.position for state in partitions],
        "feed": control.feed_progress(),
        "model": published
        and published.summary
        | {"time": published.time, "published": datetime.fromtimestamp(round(published.time), UTC).isoformat()},
        "changes_since_model": models.changes_since_model(partitions),
        "refreshing": models.pending is not None,
        "refresh_attempts": control.refresh_attempts(),
        "held": control.is_held(),
        "vectors_pending": bool(published and not all(s.has_sent(published.number) for s in partitions)),
        "backlog_rows": backlog_rows(partitions, published.number if published else 0),
        "services": control.services(),
        "redis_bytes": memory.used,
        "redis_limit_bytes": memory.limit,
    }


def backlog_rows(partitions: list[PartitionState], model: int) -> int:
    """Rows that workers have yet to look at for this model's vectors."""
    behind = (state for state in partitions if not state.has_sent(model))
    return sum(state.rows - ((state.backlog_row or 0) if state.backlog_model == model else 0) for state in behind)


class Observer:
    def __init__(self, deployment: Deployment) -> None:
        self._deployment, self._store = deployment, Store(deployment)
        self._reader: Reader | None = None

    def look(self) -> Facts:
        facts = stored_facts(self._store)
        self._reader = self._reader or Reader(self._deployment, "records")
        lags = [max(end - facts["positions"][number], 0) for number, end in self._reader.ends().items()]
        facts |= {"lag": sum(lags), "lag_by_partition": lags, "kafka": self._deployment.kafka}
        state, reason = condition(facts)
        return {"state": state, "reason": reason, "seconds_left": seconds_left(facts)} | facts

    def close(self) -> None:
        self._store.close()
        if self._reader:
            self._reader.close()


def condition(facts: Facts) -> tuple[Condition, str]:
    """Whether subscribers are up to date, and if not, the worst reason."""
    feed, roles = facts["feed"] or {}, {service["role"] for service in facts["services"]}
    work = {
        "feed": feed.get("files_due") and "files are left to send",
        "worker": (facts["lag"] and "records are left to apply") or (facts["vectors_pending"] and "vectors are due"),
        "refresher": facts["changes_since_model"] and not facts["held"] and "a new model is due",
    }
    for role in ("worker", "refresher", "feed"):
        if work[role] and role not in roles:
            return "stalled", f"{work[role]}, and no {role} is running"
        for service in facts["services"]:
            if work[role] and service["role"] == role and service.get("error"):
                return "stalled", f"a {role} is failing"
    if feed.get("newest_time") and facts["time"] - feed["newest_time"] > STALE_FEED_SECONDS:
        return "stale", f"no file has come from NLM for over {STALE_FEED_SECONDS // 86400} days"
    if reason := next(filter(None, work.values()), None):
        return "catching up", reason
    if facts["changes_since_model"]:
        return "held", "a new model waits for `glassvec refresh --resume`"
    return ("current", "all that was fed is in the model") if facts["model"] else ("empty", "nothing has been fed")


def seconds_left(facts: Facts) -> dict[str, int]:
    """For the records and for the backlog of vectors, at the pace that a refresher has measured, if they move."""
    pace: dict[str, float] = next((service["pace"] for service in facts["services"] if "pace" in service), {})
    left = {"records": facts["lag"] + (facts["feed"] or {}).get("records_due", 0), "vectors": facts["backlog_rows"]}
    return {name: round(count / pace[name]) for name, count in left.items() if count and pace.get(name)}
