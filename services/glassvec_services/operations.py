"""What an operator asks of a running service, and waits for."""

import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING

from glassvec.broker.reading import Reader
from glassvec.broker.topics import ensure_topics, home_of
from glassvec.deployment import Deployment
from glassvec.errors import GlassvecError
from glassvec.progress import Progress, silent
from glassvec.store.connection import AnotherDeployment, Store
from glassvec.store.control import Control, Reembedding
from glassvec.store.state import Published, model_key, model_state, partition_states
from glassvec_services.servers import PASSING, open_store
from glassvec_services.status import backlog_rows

if TYPE_CHECKING:
    from glassvec.judging.labels import Label

_PATIENCE_SECONDS = 45
_ROLL_CALL_SECONDS = 3
_POLL_SECONDS = 0.05


class Operator:
    def __init__(self, deployment: Deployment, progress: Progress = silent) -> None:
        self._deployment, self._progress = deployment, progress
        self.store, self._origin = open_store(deployment)
        self.control = Control(self.store)

    def close(self) -> None:
        self.store.close()

    def refresh(self) -> Published | None:
        """Return once all that was fed is in a published model, with its vectors and synonyms sent."""
        self._refuse_if_held()
        request, published = 0, None
        ends = self.catch_up()

        def unanswered() -> int:
            nonlocal request
            if self._records_behind(ends):  # Redis has lost its last writes.
                request = 0
                return 1
            if not 0 < request <= self.control.refresh_requests():
                request = self.control.request_refresh()
            if model_state(self.store).answered >= request:
                return 0
            self._refuse_if_held()
            return 1

        def rows_to_look_at() -> int:
            nonlocal published
            if unanswered():
                return 1
            published = model_state(self.store).published
            number, states = published.number if published else 0, partition_states(self.store)
            # A partition with no rows left has still to say that it is done.
            return backlog_rows(states, number) + sum(not state.has_sent(number) for state in states)

        self._wait("refresh", unanswered, "refresher")
        self._wait("send vectors", rows_to_look_at, "worker")
        return published

    def catch_up(self) -> dict[int, int]:
        """Wait until workers have applied all that is in the records topic now. Returns those offsets."""
        with closing(Reader(self._deployment, "records")) as reader:
            # Twice, because what the workers forward on the way stands behind the ends that were read first.
            for _ in range(2):
                ends = reader.ends()
                self._wait("apply records", partial(self._records_behind, ends), "worker")
        return ends

    def reembed(self, pmids: Sequence[int], rate: float) -> list[int]:
        """Send vectors again with the current model: these articles', or all. Returns the PMIDs not stored."""
        from glassvec.store.articles import Articles  # It loads NumPy, which `refresh` does without.

        if model_state(self.store).published is None:
            raise GlassvecError("There is no model yet. Feed some records and run `glassvec refresh`.")
        chosen = defaultdict(list)
        for pmid in pmids:
            chosen[home_of(pmid, self._origin.partitions)].append(pmid)
        partitions, name = list(chosen or range(self._origin.partitions)), uuid.uuid4().hex
        self.control.request_reembedding(
            {p: Reembedding(name, chosen[p] if pmids else None, rate / len(partitions)) for p in partitions}
        )

        def rows_left() -> int:
            states = partition_states(self.store)
            unserved = [p for p in partitions if any(r.id == name for r in self.control.reembeddings(p))]
            return sum(1 + states[p].rows - states[p].reembed_row for p in unserved)

        self._wait("send vectors", rows_left, "worker")
        entries = (Articles(self.store, p, self._origin.partitions).entries(some) for p, some in chosen.items())
        return sorted(set(pmids) - {pmid for found in entries for pmid, entry in found.items() if entry.digest})

    def label(self, new: "Iterable[Label]") -> None:
        """Keep the labels, and return once subscribers have lost the pairs that they refuse."""
        from glassvec.broker.labels import Labels  # It loads the tokenizer, which no other request needs.

        with closing(Labels(self._deployment)) as labels:
            labels.add(new)
        try:
            self._wait("withdraw", lambda: int(model_state(self.store).labels < labels.position), "refresher")
        except GlassvecError as error:
            raise GlassvecError(f"The labels are kept, but not applied yet. {error}") from None

    def _refuse_if_held(self) -> None:
        if self.control.is_held():
            raise GlassvecError("Refreshes are held. `glassvec refresh --resume` allows them again.")

    def _records_behind(self, ends: dict[int, int]) -> int:
        states = partition_states(self.store)
        return sum(max(ends[p] - s.position, 0) + (s.sweep_row is not None) for p, s in enumerate(states))

    def _wait(self, description: str, remaining: Callable[[], int], role: str) -> None:
        """Until nothing remains. Gives up if Redis or the role's processes stay away, or one keeps failing."""
        failing: dict[tuple[str, int], float] = {}
        if not (total := self._patiently(remaining, role, failing)):
            return
        with self._progress(description, total) as advance:
            left = total
            while left:
                time.sleep(_POLL_SECONDS)
                before, left = left, self._patiently(remaining, role, failing)
                advance(before - left)

    def _patiently(self, remaining: Callable[[], int], role: str, failing: dict[tuple[str, int], float]) -> int:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while True:
            try:
                if not (left := remaining()):
                    return 0
                running = [facts for facts in self.control.services() if facts["role"] == role]
                for facts in running:
                    # A failure from before this wait may be of an outage that is over, so only a new one counts.
                    seconds = facts.get("failing_seconds", 0)
                    if failing.setdefault((facts["host"], facts["pid"]), seconds) != seconds > _PATIENCE_SECONDS:
                        raise GlassvecError(f"A {role} keeps failing: {facts['error']}")
                if running:
                    return left
                problem = f"No {role} is running. Start `glassvec up`, or `glassvec {role}`."
            except PASSING as error:
                problem = f"Redis is not available: {error}"
            if time.monotonic() > deadline:
                raise GlassvecError(problem)
            time.sleep(10 * _POLL_SECONDS)


def start_over(deployment: Deployment) -> None:
    """Empty Redis. Workers then apply the records topic from its start, and the refresher counts it afresh."""
    with closing(Store(deployment)) as store:
        try:
            store.origin()
        except AnotherDeployment:
            if store.redis.exists(model_key(store)):  # Otherwise a mistyped command only left its mark.
                raise
        except GlassvecError:
            pass  # Whatever else is wrong with the state, erasing it is the cure.
        topic = ensure_topics(deployment)
        with closing(Reader(deployment, "records")) as records:
            if not records.is_whole():
                raise GlassvecError(
                    "The records topic has lost its oldest messages, so a restore would lose articles. "
                    "Nothing was erased. To start afresh, delete that topic, restore, and feed again."
                )
        store.erase()
        store.begin(*topic)
        # Those who run say so again. One that was killed a moment ago does not.
        deadline = time.monotonic() + _ROLL_CALL_SECONDS
        while time.monotonic() < deadline and {"worker", "refresher"} - {s["role"] for s in Control(store).services()}:
            time.sleep(_POLL_SECONDS)
