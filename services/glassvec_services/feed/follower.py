"""One round of following: list the source, send the files that are due, and sweep if a baseline is complete."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from datetime import datetime
from statistics import mean
from typing import TypeVar

from glassvec.broker.reading import Reader
from glassvec.errors import InputError
from glassvec.messages import sweep_marker
from glassvec.store.fence import Fenced
from glassvec.store.state import partition_states
from glassvec_services import metrics
from glassvec_services.faults import reached
from glassvec_services.feed.download import checked_records
from glassvec_services.feed.files import Feed
from glassvec_services.feed.ledger import Ledger
from glassvec_services.feed.plan import Files, Folder, NlmFile, Plan, make_plan
from glassvec_services.feed.preflight import baseline_ahead
from glassvec_services.feed.report import LOOP, Report
from glassvec_services.feed.source import Source
from glassvec_services.feed.sweep import Count, segment_counts
from glassvec_services.feed.turn import Turn
from glassvec_services.metrics import Obstacle
from glassvec_services.service import Service, Stopping, log
from glassvec_services.sizing import RECORDS_PER_FILE, readable

T = TypeVar("T")

_LOOK_SECONDS = 0.25
_FILES_TO_AVERAGE = 20


class Follower:
    """After an error of Kafka's, close it and make another. The ledger is all that has to last."""

    def __init__(self, service: Service, turn: Turn, source: Source, updates_only: bool, max_lag: int) -> None:
        self._service, self._turn, self._report = service, turn, Report(service)
        self._source, self._updates_only, self._max_lag = source, updates_only, max_lag
        self._unreadable: dict[str, str] = {}
        """By MD5, what is wrong with a file. Reading it again would only send its first records again."""
        self._refused: dict[int, Count] = {}
        """By year, the count of a sweep that waits for approval. It is counted again after each new file."""
        self.files_sent, self._listed_time, self._announced = 0, 0.0, -1
        with ExitStack() as stack:
            self.ledger = stack.enter_context(closing(Ledger(service.deployment)))
            self._feed = stack.enter_context(closing(Feed(service.deployment)))
            self._records = stack.enter_context(closing(Reader(service.deployment, "records")))
            self._clients = stack.pop_all()

    def close(self) -> None:
        self._clients.close()

    def round(self, *, is_stuck: bool) -> bool:
        """Whether a file was sent, in which case the listing may be old by now."""
        listed, before = self._source.list_files(updates_only=self._updates_only), self.files_sent
        self._listed_time = self._service.store.now()
        while True:
            with self._turn.taken() as is_ours:
                if is_ours and self._work(listed, is_stuck):
                    return self.files_sent > before
            self._report.feeding(False)
            self._report.step("Standing by while another follower sends.")
            self._pause(1)

    def _work(self, listed: Files, is_stuck: bool) -> bool:
        """False if the turn was lost on the way."""
        before = self.files_sent
        self.ledger.read()
        self._announce_baseline(listed)
        while (plan := make_plan(listed, self.ledger.history(), updates_only=self._updates_only)).due:
            self._note_progress(plan)
            self._report.feeding(self.files_sent > before or not is_stuck)
            if self._lag(ends := self._records.ends()) > self._max_lag:
                self._await_workers(ends, self._max_lag // 2, f"Waiting for the workers before {plan.due[0]}.")
            elif self._turn.is_ours():
                self._send(listed[plan.due[0]], plan.due[0], len(plan.due) - 1)
            else:
                return False
        self._note_progress(plan)
        if plan.sweep is not None:
            self._sweep(plan.sweep)
        self._rest(plan)
        return True

    def _announce_baseline(self, listed: Files) -> None:
        if (baseline := baseline_ahead(listed, self.ledger.history())) and baseline.year != self._announced:
            self._announced = baseline.year
            log.info("%s", baseline, extra={"fields": {f"{k}_bytes": v for k, v in baseline.needs._asdict().items()}})
            if (limit := self._service.store.memory().limit) and limit < baseline.needs.redis:
                log.warning("Redis has only %s. Once that is full, no more records are applied.", readable(limit))

    def _note_progress(self, plan: Plan) -> None:
        newest = self.ledger.last_sent(_FILES_TO_AVERAGE)
        each = mean(entry["records"] for entry in newest) if newest else RECORDS_PER_FILE
        self._service.control.note_feed_progress(
            {
                "listed_time": self._listed_time,
                "newest_file": newest[-1]["file"] if newest else None,
                "newest_time": datetime.fromisoformat(newest[-1]["time"]).timestamp() if newest else None,
                "files_due": len(plan.due),
                "records_due": round(each * len(plan.due)),
            }
        )

    def _send(self, folder: Folder, file: NlmFile, more: int) -> None:
        md5 = self._source.checksum(folder, file)
        if md5 not in self._unreadable:
            self._report.step(f"Sending {file}" + (f", with {more:,} more to come." if more else "."))
            try:
                with closing(self._source.content(folder, file)) as content:
                    records = checked_records(self._until_stopped(content), md5, folder, file)
                    sent = self._feed.send(self._until_stopped(records))
            except InputError as error:
                self._unreadable[md5] = str(error)
        if md5 in self._unreadable:
            raise InputError(
                f"{file} matches its MD5 but cannot be read: {self._unreadable[md5]}. "
                f"To go on without it: `glassvec feed --skip-file {file}`."
            )
        reached("file fed")
        self.ledger.note_sent(file, folder, md5, sent)
        self.files_sent += 1
        self._refused.clear()
        metrics.FED_FILES.inc()

    def _sweep(self, year: int) -> None:
        def is_approved() -> bool:
            return year in self.ledger.years("sweep_approved")

        if year not in self._refused and not is_approved() and (count := self._count(year)).needs_approval:
            self.ledger.note_sweep("sweep_waiting", year, **count._asdict())
            self._refused[year] = count
        if year in self._refused and not is_approved():
            return
        self._refused.clear()
        self._feed.sender.send(sweep_marker(year, partition) for partition in range(self._feed.partitions))
        reached("sweep markers fed")
        self.ledger.note_sweep("swept", year)
        log.info("The baseline of %d is complete. The workers delete the NLM records that it lacks.", 2000 + year)

    def _count(self, year: int) -> Count:
        store, ends = self._service.store, self._records.ends()
        run = store.run_id()
        self._await_workers(ends, 0, f"Waiting for the workers to apply the baseline of {2000 + year}.")
        self._report.step(f"Counting the articles that the baseline of {2000 + year} lacks.")
        counts = list(self._until_stopped(segment_counts(store, year)))
        if self._lag(ends) or store.run_id() != run:  # Too low a count would pass the guard.
            raise Fenced("Redis restarted or was emptied while the articles were counted")
        return Count(sum(count.lacking for count in counts), sum(count.articles for count in counts))

    def _rest(self, plan: Plan) -> None:
        history = self.ledger.history()
        waits: dict[Obstacle, str] = {}
        if plan.gaps:
            gap = plan.gaps[-1]
            way = "the baseline: --updates-only" if gap.number == 1 else f"it: `glassvec feed --skip-file {gap}`"
            waits["gap"] = (
                f"Waiting at a gap: {self._source.name} has later files but lacks {gap}. To go without {way}."
            )
        if plan.sweep is not None and plan.sweep in self._refused:
            year, (lacking, articles) = 2000 + plan.sweep, self._refused[plan.sweep]
            waits["approval"] = (
                f"The baseline of {year} lacks {lacking:,} of the {articles:,} articles, which is over 1%. "
                f"To delete them: `glassvec feed --approve-sweep {year}`."
            )
        last = f"a file after {max(history.sent)}" if history.sent else "a first file"
        self._report.feeding(False)
        self._report.step(" ".join(waits.values()) or f"Waiting for {last} at {self._source.name}.", *waits)

    def _await_workers(self, ends: dict[int, int], lag: int, step: str) -> None:
        while self._lag(ends) > lag:
            self._report.step(step, "workers")
            self._pause(_LOOK_SECONDS)

    def _lag(self, ends: dict[int, int]) -> int:
        states = partition_states(self._service.store)
        return sum(max(end - state.position, 0) for end, state in zip(ends.values(), states, strict=False))

    def _pause(self, seconds: float) -> None:
        if self._service.pause(LOOP, seconds):
            raise Stopping

    def _until_stopped(self, items: Iterable[T]) -> Iterator[T]:
        for item in items:
            if self._service.stopping.is_set():
                raise Stopping
            self._service.liveness.progress(LOOP)
            yield item
