"""The connection to Redis, and the check that what it holds belongs to this program and this Kafka."""

import re
from dataclasses import asdict, dataclass
from itertools import islice
from typing import Any, NamedTuple

import orjson
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from glassvec.deployment import Deployment
from glassvec.errors import GlassvecError
from glassvec.versions import FORMAT, TOKENIZER, check_versions

RESTORE = "Run `glassvec restore` to rebuild it from Kafka, with the same dimension ids."


class StoreEmpty(GlassvecError):
    pass


class AnotherDeployment(GlassvecError):
    pass


@dataclass(frozen=True)
class Origin:
    """What the stored state was made from, and with."""

    records_name: str
    records_topic: str
    """Kafka's id of the topic."""
    partitions: int
    format: int = FORMAT
    tokenizer: int = TOKENIZER


class Memory(NamedTuple):
    used: int
    limit: int | None
    """Redis's maxmemory, or else its machine's memory. A hosted one may tell neither."""


class Store:
    def __init__(self, deployment: Deployment) -> None:
        if not deployment.redis:
            raise GlassvecError("GLASSVEC_KAFKA is set but GLASSVEC_REDIS is not. Set both, or neither.")
        try:
            # Left to itself the client repeats a write that timed out, which may apply it twice.
            self.redis: Any = redis.Redis.from_url(
                deployment.redis,
                retry=Retry(NoBackoff(), 0),
                socket_timeout=30,
                socket_connect_timeout=5,
                socket_read_size=1 << 19,
            )
        except ValueError:
            raise GlassvecError("GLASSVEC_REDIS must be a URL like redis://HOST:6379/0.") from None
        # The braces end the prefix, so that no deployment's keys start with another's prefix.
        self._prefix = f"{{{deployment.key_prefix}}}:"
        self._records_name = deployment.topics()["records"]
        self._first_seen: Origin | None = None

    def key(self, *parts: object) -> str:
        return self._prefix + ":".join(map(str, parts))

    def origin(self) -> Origin:
        if (stored := self.redis.get(self.key("origin"))) is None:
            raise StoreEmpty(
                f"Redis holds no glassvec state. Start the service, or give it a moment. If it was lost: {RESTORE}"
            )
        values = orjson.loads(stored)
        if (name := values.get("records_name", self._records_name)) != self._records_name:
            raise AnotherDeployment(
                f"These keys in Redis belong to the topic {name}, not {self._records_name}. "
                "Check --topic-prefix, or give this deployment its own --key-prefix."
            )
        check_versions("The state in Redis", values["format"], values["tokenizer"], RESTORE)
        origin = Origin(**values)
        self._first_seen = self._first_seen or origin
        if origin != self._first_seen:
            raise GlassvecError("Redis has been restored from a new records topic. Start this service again.")
        return origin

    def begin(self, records_topic: str, partitions: int) -> None:
        """Mark an empty store as ours. If another process was first, its mark stands."""
        origin = Origin(self._records_name, records_topic, partitions)
        self.redis.set(self.key("origin"), orjson.dumps(asdict(origin)), nx=True)

    def check_eviction(self) -> None:
        memory = self.redis.info("memory")
        if memory.get("maxmemory") and (policy := memory.get("maxmemory_policy", "")).startswith("allkeys"):
            raise GlassvecError(
                f"Redis has maxmemory-policy {policy}, under which it would drop articles. Set it to noeviction."
            )

    def memory(self) -> Memory:
        memory = self.redis.info("memory")
        return Memory(memory["used_memory"], memory.get("maxmemory") or memory.get("total_system_memory") or None)

    def run_id(self) -> str:
        """Differs after Redis restarts or fails over, when it may have lost its last writes."""
        return str(self.redis.info("server")["run_id"])

    def now(self) -> float:
        """Redis's clock, which all processes share."""
        seconds, microseconds = self.redis.time()
        return float(seconds + microseconds / 1e6)

    def erase(self) -> None:
        """Delete everything. Writers are shut out first, so nothing is left behind."""
        pattern = re.sub(r"([*?\[\]\\])", r"\\\1", self._prefix)
        self.redis.delete(self.key("origin"))
        self.redis.delete(self.key("attempt"), *self.redis.scan_iter(f"{pattern}state:*", count=5000))
        keys = self.redis.scan_iter(f"{pattern}*", count=5000)
        while some := list(islice(keys, 1000)):
            self.redis.unlink(*some)

    def close(self) -> None:
        self.redis.close()
