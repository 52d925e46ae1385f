"""Where a running service stands."""

from contextlib import closing
from datetime import UTC, datetime
from typing import Any

from glassvec.broker.reading import Reader
from glassvec.deployment import Deployment
from glassvec.store.connection import Store
from glassvec.store.control import Control
from glassvec.store.state import model_state, partition_states


def status(deployment: Deployment) -> dict[str, Any]:
    with closing(Store(deployment)) as store:
        control, partitions, models = Control(store), partition_states(store), model_state(store)
        with closing(Reader(deployment, "records")) as reader:
            lags = [max(end - partitions[number].position, 0) for number, end in reader.ends().items()]
        published = models.published
        return {
            "articles": sum(state.articles for state in partitions),
            "lag": sum(lags),
            "lag_by_partition": lags,
            "model": published
            and published.summary | {"published": datetime.fromtimestamp(round(published.time), UTC).isoformat()},
            "changes_since_model": models.changes_since_model(partitions),
            "refreshing": models.pending is not None,
            "held": control.is_held(),
            "vectors_pending": bool(published and not all(s.has_sent(published.number) for s in partitions)),
            "services": control.services(),
            "redis_bytes": store.redis.info("memory")["used_memory"],
            "kafka": deployment.kafka,
        }


def describe_status(facts: dict[str, Any]) -> str:
    rows = [("articles", f"{facts['articles']:,}"), ("lag", f"{facts['lag']:,} records")]
    if model := facts["model"]:
        counts = ", ".join(f"{model[name]:,} {name}" for name in ("articles", "terms", "pairs", "synonyms"))
        rows.append(("model", f"{model['model']} of {model['published']}: {counts}"))
        rows.append(("vectors", "being sent" if facts["vectors_pending"] else "all sent"))
    else:
        rows.append(("model", "none yet"))
    refresh = "running" if facts["refreshing"] else "held" if facts["held"] else "idle"
    rows.append(("refresh", f"{refresh}, {facts['changes_since_model']:,} changes since the model"))
    rows += [("kafka", facts["kafka"]), ("redis", f"{facts['redis_bytes'] / 1e6:,.0f} MB")]
    for service in facts["services"]:
        notes = [str(service[name]) for name in ("metrics", "step", "error") if service.get(name)]
        rows.append((service["role"], "  ".join([f"pid {service['pid']} on {service['host']}", *notes])))
    if not facts["services"]:
        rows.append(("services", "none running"))
    return "\n".join(f"{name:<10} {value}" for name, value in rows)
