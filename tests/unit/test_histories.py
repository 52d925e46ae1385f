"""The model is a function of the live records and the settings, however they came to be."""

import random
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from glassvec.batch import Corpus, build
from glassvec.model import blocks
from glassvec.model.settings import ModelSettings, Thresholds
from glassvec.records.order import claim, nlm_year, rank_after
from glassvec.records.record import Record
from glassvec.refresh import job as jobs
from glassvec.refresh import matrix
from glassvec.refresh.ids import Registry
from glassvec.refresh.job import Job, Plan, kept_group, pack_cut, segments_group
from glassvec.refresh.memory import LocalBlobs
from glassvec.refresh.pipeline import refresh
from glassvec.segments import Segment
from tests.support.corpora import by_text, make_records


class History:
    """Articles stored as the workers store them, and refreshes that each start from the last."""

    def __init__(self, settings, seed=0):
        self.settings, self.rng = settings, random.Random(seed)
        self.records, self.places = {}, {}
        self.blobs, self.registry = LocalBlobs(), Registry()
        self.live = [[] for _ in range(self.rng.randint(1, 4))]
        self.segments = [[] for _ in self.live]
        self.job = None

    def put(self, records):
        self.delete([record.pmid for record in records if record.pmid in self.records])
        for partition, live in enumerate(self.live):
            waiting = [record for record in records if record.pmid % len(self.live) == partition]
            while waiting:
                size = self.rng.randint(1, 60)
                some, waiting = waiting[:size], waiting[size:]
                self.segments[partition].append(Segment.from_records(some, range(len(some)), len(live)))
                for record in some:
                    self.records[record.pmid], self.places[record.pmid] = record, (live, len(live))
                    live.append(True)

    def delete(self, pmids):
        for pmid in pmids:
            live, row = self.places.pop(pmid)
            live[row] = False
            del self.records[pmid]

    def compact(self):
        """Just after a refresh, merge each partition's segments and drop their dead rows."""
        for live, segments in zip(self.live, self.segments, strict=True):
            if segments:
                merged = Segment.concatenate(segments)
                segments[:] = [merged.select(np.array(live)[merged.rows])] if any(live) else []

    def refresh(self):
        """Refresh, and check the result against a batch build."""
        names = []
        for partition, segments in enumerate(self.segments):
            for segment in segments:
                names.append(segment.name(partition))
                self.blobs.put(segments_group(partition), names[-1].key, segment.to_bytes())
        base, number = (self.job.plan.generation, self.job.plan.number + 1) if self.job else (None, 1)
        plan = Plan(f"g{number}", base, number, "space", self.settings, len(self.records), names)
        self.blobs.put(kept_group(plan.generation), "cut", pack_cut([np.array(rows, bool) for rows in self.live]))
        self.job = Job(plan, self.blobs)
        outcome = refresh(self.job, self._run, self.registry)

        batch_job = Corpus([list(self.records.values())]).job(self.settings)
        batch = build(batch_job)
        assert by_text(self.job, outcome.model) == by_text(batch_job, batch.model)
        assert outcome.synonyms == batch.synonyms
        return outcome

    def _run(self, step, tasks, *arguments):
        """Tasks run in any order, and some again as if in another process."""
        results = {task: step(self.job, task, *arguments) for task in self.rng.sample(range(tasks), tasks)}
        for task in self.rng.sample(range(tasks), min(tasks, 2)):
            results[task] = step(Job(Plan.from_bytes(self.job.plan.to_bytes()), self.blobs), task, *arguments)
        return [results[task] for task in range(tasks)]


def live_through(history, refreshes):
    rng, outcomes = history.rng, []
    for _ in range(refreshes):
        for _ in range(rng.randint(1, 3)):
            # The PMIDs overlap, so some of these are revisions and some bring back deleted articles.
            history.put(make_records(rng.randint(20, 150), rng.getrandbits(32), rng.randint(1, 250)))
            touched = rng.sample(sorted(history.records), 10)
            history.put([replace(history.records[pmid], title="Erratum") for pmid in touched])
            share = rng.choice([0, 0.05, 0.5])
            history.delete([pmid for pmid in history.records if rng.random() < share])
        outcomes.append(history.refresh())
        if rng.random() < 0.4:
            history.compact()
    return outcomes


@pytest.mark.parametrize(
    ("seed", "options"),
    [(1, {}), (2, {}), (3, {"basic": True}), (4, {"min_articles": 2, "bin_size": 30, "dimensions": 5})],
)
def test_a_history_gives_the_batch_model(seed, options):
    outcomes = live_through(History(ModelSettings(**options), seed), refreshes=6)
    assert any(outcome.summary["terms_left"] for outcome in outcomes)
    ids = {pair for outcome in outcomes for pair in outcome.model.vocabulary.ids.items()}
    assert len(ids) == len({term for term, _ in ids}) == len({number for _, number in ids})


def test_a_history_with_plain_bins_and_thresholds_that_move(monkeypatch):
    monkeypatch.setattr(ModelSettings, "thresholds", lambda _, n: Thresholds(2, n // 150, n // 50, n // 40, 2))
    outcomes = live_through(History(ModelSettings(preset="paper"), seed=5), refreshes=6)
    assert len({outcome.model.articles // 50 for outcome in outcomes}) > 1


def test_a_history_with_many_shards_rounds_and_blocks(monkeypatch):
    monkeypatch.setattr(jobs, "_SHARD_ROWS", range(40, 41))
    monkeypatch.setattr(matrix, "_ROUND_IDS", 1_000)
    monkeypatch.setattr(blocks, "_BLOCK_PAIRS", 20_000)
    history, edges = History(ModelSettings(), seed=6), []
    for size in (80, 300):
        history.put(make_records(size, seed=size))
        history.refresh()
        edges.append(set(matrix.layout_of(history.job, "full").edges))
    assert edges[0] < edges[1] and len(edges[1]) > jobs.TASKS
    assert history.job.noted("full/changes")["sizes"].sum() > 3 * matrix._ROUND_IDS
    live_through(history, refreshes=3)


def test_everything_is_deleted_and_comes_back():
    history, records = History(ModelSettings()), make_records(300, seed=7)
    assert history.refresh().summary["terms"] == 0
    history.put(records)
    first = history.refresh()
    history.delete(list(history.records))
    empty = history.refresh().summary
    assert (empty["terms"], empty["pairs"], empty["synonyms"]) == (0, 0, 0)
    history.compact()
    history.refresh()
    history.put(records[::-1])
    again = history.refresh()
    assert again.model.vocabulary.ids == first.model.vocabulary.ids
    assert again.synonyms == first.synonyms != []


def test_a_term_has_its_whole_history_each_time_it_enters():
    history = History(ModelSettings())
    zika = [Record(1000 + n, "Zika in patients") for n in range(5)]
    history.put(make_records(100, seed=8) + zika[:4])
    assert "zika" not in history.refresh().model.vocabulary.ids
    for _ in range(2):
        history.put(zika[4:])
        outcome = history.refresh()
        model, number = outcome.model, outcome.model.vocabulary.ids["zika"]
        assert (model.frequencies[number], model.admitted[number]) == (5, model.number)
        assert outcome.summary["articles_recounted"] == 5
        history.delete([zika[4].pmid])
        left = history.refresh().summary
        assert (left["terms_left"], left["articles_recounted"]) == (1, 5)


def test_only_articles_that_changed_touch_the_counters():
    history = History(ModelSettings())
    history.put(make_records(200, seed=9))
    assert history.refresh().summary["articles_recounted"] == 200
    assert history.refresh().summary["articles_recounted"] == 0
    history.put([Record(1000, "Unheard of"), Record(1001, "Patients"), Record(1002, "Cells")])
    history.delete([1002])
    assert history.refresh().summary["articles_recounted"] == 1
    assert history.job.noted("full/changes")["sizes"].sum() == 1


def nlm(name, *records):
    return [replace(record, nlm_file=f"pubmed{name}") for record in records]


FILES = [
    nlm("25n1500", Record(1, "old"), Record(2, "old", version=3), Record(3, deleted=True)),
    nlm("26n0002", Record(1, "draft"), Record(1, "baseline"), Record(2, "baseline"), Record(3, "back")),
    nlm("26n0999", Record(4, "second", version=2), Record(4, "first"), Record(5, "early"), Record(6, "early")),
    nlm("26n1000", Record(4, "late"), Record(5, "late"), Record(6, deleted=True), Record(6, "late")),
]


def standing(files):
    corpus, titles = Corpus(files), {}
    for name in corpus.segments:
        segment, live = corpus.articles(name)
        for row in np.flatnonzero(live):
            title = segment.texts.forms[segment.texts.tokens[segment.texts.spans[2 * row]]]
            titles.setdefault(int(segment.pmids[row]), []).append(title.decode())
    return titles


def test_numbered_files_give_one_result_in_any_order_and_with_repeats():
    rng = random.Random(0)
    expected = {1: ["baseline"], 2: ["baseline"], 3: ["back"], 4: ["second"], 5: ["late"]}
    for files in permutations(FILES):
        assert standing(files) == expected
        assert standing([*files, *rng.choices(FILES, k=3)]) == expected


def test_another_source_replaces_a_record_until_a_later_file_does():
    first, later = nlm("26n0001", Record(1, "first")), nlm("26n0002", Record(1, "later"))
    mine = [Record(1, "mine")]
    assert standing([first, mine, first]) == {1: ["mine"]}
    assert standing([first, mine, later]) == {1: ["later"]}
    assert standing([later, [Record(1, deleted=True)], first]) == {}
    assert nlm_year(claim(first[0])) == 26
    assert nlm_year(rank_after(claim(first[0]), None)) is None
