"""Articles that keep being added, revised and deleted, and refreshes that keep being asked for."""

import logging
import random
import threading
from collections import deque
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from itertools import count

from redis import RedisError

from glassvec.errors import GlassvecError
from glassvec.records.record import Record
from glassvec.store.control import Control
from glassvec_services.feed.files import Feed
from glassvec_services.servers import PASSING
from tests.support.corpora import make_records

log = logging.getLogger(__name__)

_LIVE_ARTICLES = 600
_BEAT_SECONDS = 0.25
_MOST_TRIES = 600


class Load:
    """A later change would hide a wrong message, so an article changes in one short spell between two checks."""

    def __init__(self, cluster, seed):
        self.latest = {}
        """Each PMID's last record that Kafka confirmed."""
        self.sent = 0
        self._cluster, self._rng, self._pmids = cluster, random.Random(seed), count(1)
        self._recent, self._settled = deque(maxlen=24), []
        self._lock, self._feed = threading.RLock(), None

    def new_articles(self, n):
        with self._lock:
            return [self._article(next(self._pmids)) for _ in range(n)]

    def send(self, records):
        """Through any outage."""
        with self._lock:
            for _ in range(_MOST_TRIES):
                try:
                    self._feed = self._feed or Feed(self._cluster.deployment)
                    self._feed.send(records)
                    return self.note(records)
                except (*PASSING, GlassvecError) as error:
                    log.warning("The load is held up: %s", error)
                    self.close()
                    threading.Event().wait(_BEAT_SECONDS)
            raise AssertionError("the load could not be sent")

    def note(self, records):
        with self._lock:
            self.latest.update({record.pmid: record for record in records})
            self.sent += len(records)

    def overturn(self):
        """Change again whatever a process that was stopped just now may be about to send, and leave it so."""
        with self._lock:
            self.send([self._change(pmid, deletions=0.5) for pmid in self._recent])
            self._recent.clear()

    def close(self):
        if self._feed:
            self._feed.close()
            self._feed = None

    @contextmanager
    def running(self):
        self._settled = [pmid for pmid, record in self.latest.items() if not record.deleted]
        self._rng.shuffle(self._settled)
        stopping, errors = threading.Event(), []

        def run():
            try:
                for beat in count():
                    self._beat(beat)
                    if stopping.wait(_BEAT_SECONDS):
                        return
            except BaseException as error:
                log.exception("The load has ended.")  # The block then fails first, with a time-out.
                errors.append(error)

        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        with closing(self):
            try:
                yield
            finally:
                stopping.set()
                thread.join(_MOST_TRIES * _BEAT_SECONDS)
        assert not errors and not thread.is_alive(), errors

    def _beat(self, beat):
        with self._lock:
            new = self.new_articles(2)
            # Every few beats a new word and its plural get into enough articles to become a term, and synonyms.
            word = "zu" + "".join("bdfgklmnpr"[int(digit)] + "o" for digit in str(new[0].pmid // 20))
            new[0] = replace(new[0], title=f"{word}tation {word}tations {new[0].title}")
            deletions = 0.8 if len(self._settled) > _LIVE_ARTICLES else 0.1
            old = [self._change(self._settled.pop(), deletions) for _ in range(min(3, len(self._settled)))]
            again = [self._change(pmid, 0.3) for pmid in self._rng.sample(self._recent, min(1, len(self._recent)))]
            self.send(new + old + again)
            self._recent.extend(record.pmid for record in new + old)
        if beat % 4 == 0:
            with suppress(RedisError):
                Control(self._cluster.store).request_refresh()

    def _article(self, pmid):
        return make_records(1, self._rng.getrandbits(32), pmid)[0]

    def _change(self, pmid, deletions):
        if self._rng.random() < deletions:
            return Record(pmid, deleted=True)
        article = self._article(pmid)
        unusual = [replace(article, abstract=""), replace(article, retracted=True), self.latest[pmid]]
        return self._rng.choice([article, article, article, *unusual])
