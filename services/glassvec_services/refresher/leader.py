"""One refresh, from the cut to the publication. Each durable step can be repeated by a successor."""

import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import Any

from glassvec.errors import GlassvecError
from glassvec.model.drift import drift, drift_sample
from glassvec.model.settings import ModelSettings
from glassvec.refresh.job import Plan, kept_group, pack_cut, scratch_group
from glassvec.refresh.pipeline import refresh
from glassvec.store.articles import Articles, live_rows
from glassvec.store.blobs import RedisBlobs
from glassvec.store.connection import RESTORE, Store
from glassvec.store.fence import Fence, Fenced
from glassvec.store.models import PLAN, keep_model, load_plan
from glassvec.store.state import (
    Cut,
    ModelState,
    PartitionState,
    Published,
    model_key,
    model_state,
    partition_key,
    partition_states,
)
from glassvec.synonyms.user_labels import answers_in, as_labels
from glassvec_services import metrics
from glassvec_services.faults import reached
from glassvec_services.health import COMPUTING_SECONDS
from glassvec_services.refresher.merging import merge_new
from glassvec_services.refresher.publisher import Publisher
from glassvec_services.refresher.reclaim import reclaim
from glassvec_services.refresher.runner import SharedRunner
from glassvec_services.service import Service, log
from glassvec_services.tasks import TaskRunner

LOOP = "the refresher"
_DRIFT_SAMPLE = "drift-sample"


def check_settings(store: Store, settings: ModelSettings) -> ModelSettings | None:
    """The settings of the stored counts, if there are any. Refuses settings that cannot build on them."""
    state = model_state(store)
    if (cut := state.pending or state.published) is None:
        return None
    stored = load_plan(store, cut.generation).settings
    for name, subject in {"stopwords": "another stop list", "basic": "another --basic"}.items():
        if getattr(stored, name) != getattr(settings, name):
            raise GlassvecError(
                f"The counts in Redis were made with {subject}. Go back to that setting, or keep this one: {RESTORE}"
            )
    return stored


class Leader:
    """The refresher in charge. Making one shuts out every earlier one, in Kafka and in Redis."""

    def __init__(self, service: Service, tasks: TaskRunner, settings: ModelSettings) -> None:
        self._service, self._store, self._tasks, self._settings = service, service.store, tasks, settings
        self._progress()
        self._run_id = self._store.run_id()
        stored = check_settings(self._store, settings)
        # Redis first: while the state stays ours, nobody has published since the topics were read.
        self.fence = Fence(self._store, model_key(self._store), ModelState)
        self.commit = self.fence.commit
        self._publisher = Publisher(service.deployment)
        self._has_new_settings = stored not in (None, self._with_labels())
        self._partitions = [
            Articles(self._store, number, service.origin.partitions) for number in range(service.origin.partitions)
        ]
        self._merged_rows = [0] * len(self._partitions)

    def close(self) -> None:
        self._publisher.close()

    @property
    def state(self) -> ModelState:
        return self.fence.state

    @property
    def is_outdated(self) -> bool:
        """Whether a new model is needed even if no article has changed."""
        published = self.state.published
        return self._has_new_settings or bool(published and self._publisher.is_ahead_of(published.number))

    def follow_labels(self) -> None:
        """Withdraw newly refused pairs. It is called during a refresh too, and while refreshes are held."""
        if (position := self._publisher.withdraw_refused()) != self.state.labels:
            with self.commit(labels=position):
                pass

    def merge_some(self) -> None:
        """Between refreshes, of the segments that no model has counted yet."""
        published = self.state.published
        for number, state in enumerate(partition_states(self._store)):
            row = max(self._merged_rows[number], published.rows[number] if published else 0)
            self._merged_rows[number] = merge_new(self._partitions[number], row, state.rows, self._commit_to_same_redis)

    def _progress(self) -> None:
        """A whole refresh may take any time, as long as each piece of it ends."""
        self._service.liveness.progress(LOOP, COMPUTING_SECONDS)

    def _with_labels(self) -> ModelSettings:
        """A label on the topic replaces one of the same pair in the settings."""
        answers = answers_in(self._settings.labels) | self._publisher.labels.answers
        return replace(self._settings, labels=as_labels(answers))

    def refresh(self, request: int) -> None:
        """Bring the model up to date with the articles as they are now, if it is not."""
        self._progress()
        if self._cut():
            reached("cut")
            self.finish_pending()
        self._has_new_settings = False
        with self.commit(answered=request):
            pass

    def finish_pending(self) -> None:
        if cut := self.state.pending:
            try:
                self._compute_and_publish(cut)
            except Exception:
                metrics.REFRESHES.labels("interrupted").inc()
                raise
            finally:
                self._service.facts.pop("step", None)
            metrics.REFRESHES.labels("published").inc()
        self._progress()
        reclaim(self._store, self.state.published, self._partitions, self.commit)
        self._tasks.follow_attempt()

    def _begin_attempt(self, generation: str) -> str:
        """Whatever is still being computed for an earlier attempt can no longer be written."""
        attempt = uuid.uuid4().hex
        with self.commit() as pipe:
            pipe.set(self._store.key("attempt"), attempt).sadd(self._store.key("generations"), generation)
            pipe.unlink(self._tasks.tasks.key, self._store.key(scratch_group(generation)))
        return attempt

    def _cut(self) -> bool:
        """Note which rows are live at one moment. Whether that calls for a new model."""

        def ask(pipe: Any) -> None:
            for articles in self._partitions:
                pipe.get(partition_key(self._store, articles.partition)).get(articles.dead_key)
                pipe.zrange(articles.index_key, 0, -1)

        results, published = self.fence.read(ask), self.state.published
        states = [PartitionState.from_bytes(data) for data in results[0::3]]
        cut = Cut(uuid.uuid4().hex, self.state.changes(states), [state.rows for state in states])
        if not self.state.changes_since_model(states) and not self.is_outdated:
            return False
        plan = Plan(
            generation=cut.generation,
            base=published.generation if published else None,
            number=self._publisher.next_number,
            space=self._publisher.space,
            settings=self._with_labels(),
            articles=sum(state.articles for state in states),
            segments=[
                p.parse_name(key) for p, keys in zip(self._partitions, results[2::3], strict=True) for key in keys
            ],
        )
        blobs = RedisBlobs(self._store, self._begin_attempt(cut.generation))
        blobs.put(kept_group(cut.generation), PLAN, plan.to_bytes())
        blobs.put(kept_group(cut.generation), "cut", pack_cut(list(map(live_rows, results[1::3], cut.rows))))
        with self._commit_to_same_redis(pending=cut):
            return True

    def _compute_and_publish(self, cut: Cut) -> None:
        started, attempt = time.monotonic(), self._begin_attempt(cut.generation)
        with self.commit() as pipe:
            pipe.incr(self._service.control.attempts_key)
        job = self._tasks.job(attempt, cut.generation)
        self._publisher.space = job.plan.space
        run = SharedRunner(self._service, self._tasks, self.fence, attempt, self._tend)
        outcome = refresh(job, run, self._publisher.registry)
        keep_model(job, outcome.model)
        job.keep(_DRIFT_SAMPLE, drift_sample(outcome.model.vectors))
        if (sample := job.inherited(_DRIFT_SAMPLE)) and (moved := drift(sample, outcome.model.vectors)) is not None:
            outcome.summary["drift"] = moved
        reached("model stored")

        self.fence.check()
        summary = self._publisher.publish(outcome)
        reached("model announced")

        outdated = self._publisher.outdated_through(job.plan.articles)
        published = Published(**asdict(cut), summary=summary, time=self._store.now(), outdated_through=outdated)
        with self._commit_to_same_redis(published=published, pending=None) as pipe:
            pipe.delete(self._store.key("attempt"), self._service.control.attempts_key)
        reached("model published")
        log.info(
            "Published model %d in %.1f s: %d articles, %d terms, %d synonym pairs",
            *(
                summary["model"],
                time.monotonic() - started,
                summary["articles"],
                summary["terms"],
                summary["synonyms"],
            ),
            extra={"fields": {name: value for name, value in summary.items() if isinstance(value, int | float)}},
        )

    @contextmanager
    def _commit_to_same_redis(self, **changes: Any) -> Iterator[Any]:
        """The check is inside the commit, which a restart from then on makes fail."""
        with self.commit(**changes) as pipe:
            if self._store.run_id() != self._run_id:
                raise Fenced("Redis was restarted, and may have lost part of what this refresher read")
            yield pipe

    def _tend(self) -> None:
        """While tasks are computed. One that hangs is its own process's to notice."""
        self._progress()
        self.fence.check()
        self.follow_labels()
