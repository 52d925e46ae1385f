"""A deployment of a test's own on real servers: real processes, and the promises as assertions."""

import os
import re
import subprocess
import sys
import time
import uuid
from collections import defaultdict
from contextlib import closing
from dataclasses import asdict
from importlib import import_module
from pathlib import Path

import numpy as np
import orjson

from glassvec import batch
from glassvec.arrays import unpack
from glassvec.broker.reading import Reader
from glassvec.broker.topics import home_of
from glassvec.deployment import Deployment
from glassvec.embedding import eligible, embed
from glassvec.messages import VECTOR_TOPICS
from glassvec.model.model import TermModel
from glassvec.refresh.job import Job
from glassvec.store.blobs import RedisBlobs
from glassvec.store.connection import Store
from glassvec.store.control import Control
from glassvec.store.models import from_published, load_model, load_plan
from glassvec.store.state import model_state, partition_states
from glassvec.synonyms.pairs import Pair
from glassvec.training.pvtopic import PvTopic
from glassvec_services.feed.files import Feed
from glassvec_services.local.child import Child
from glassvec_services.operations import Operator
from tests.support import observed
from tests.support.corpora import by_text, make_pvtopic

ROOT = Path(__file__).parents[2]
ONLY_ON_REQUEST = "1e9"
_MODEL = re.compile(rb'"model":([^,]+)')


def glassvec(*arguments, env=None, check=True, **options):
    """Run the command as a user would."""
    command = [sys.executable, "-m", "glassvec_services", *map(str, arguments)]
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=300, **options)
    assert not check or done.returncode == 0, done.stderr
    return done


def json_lines(text):
    return [orjson.loads(line) for line in text.splitlines()]


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(0.05)
    return result


class Cluster:
    def __init__(self, servers, folder, partitions=4, **settings):
        name = f"test-{uuid.uuid4().hex[:8]}"
        names = {"topic_prefix": name, "key_prefix": name, "partitions": partitions}
        self.deployment = Deployment(**asdict(servers) | names | settings)
        self.folder, self.children, self._readers = folder, [], {}
        self.store = Store(self.deployment)
        self.fed = []
        """Every source of records so far, in order. The batch build that `check` compares with reads these."""
        folder.mkdir(parents=True, exist_ok=True)

    def close(self):
        for child in self.children:
            child.terminate()
        for reader in self._readers.values():
            reader.close()
        for child in self.children:
            child.stop()
            print(f"--- {child.name}\n{child.log.read_text()}")  # pytest shows it if the test failed.
        self.store.close()

    @property
    def env(self):
        settings = {f"GLASSVEC_{k.upper()}": str(v) for k, v in asdict(self.deployment).items() if v}
        return os.environ | settings | {observed.MODELS: str(self.folder)}

    def run(self, *arguments, **options):
        return glassvec(*arguments, env=self.env, **options)

    def start(self, role, *arguments, module="tests.support.observed", env=None):
        if role == "refresher" and "--refresh-every" not in arguments:
            arguments += "--refresh-every", ONLY_ON_REQUEST
        import_module("tests.support.warm")  # Or every service would compile the same kernels at once.
        log = self.folder / f"{role}-{len(self.children)}.log"
        command = [sys.executable, "-m", module, role, *map(str, arguments)]
        self.children.append(Child(role, command, env=self.env | (env or {}), log=log, cwd=ROOT))
        self.children[-1].start()
        return self.children[-1]

    def services(self, role):
        return [facts for facts in Control(self.store).services() if facts["role"] == role]

    def wait_for_workers(self, count):
        """Until that many workers each own a part of the partitions."""

        def shared_out():
            owned = [facts["partitions"] for facts in self.services("worker") if facts.get("partitions")]
            return len(owned) == count and sum(map(len, owned)) == self.deployment.partitions

        eventually(shared_out, 120)

    def feed(self, records):
        self.fed.append(records := list(records))
        with closing(Feed(self.deployment)) as feed:
            feed.send(records)

    def catch_up(self):
        with closing(Operator(self.deployment)) as operator:
            operator.catch_up()

    def refresh(self):
        with closing(Operator(self.deployment)) as operator:
            return operator.refresh()

    def received(self, topic, starts=None, aborted=False):
        if (topic, aborted) not in self._readers:
            self._readers[topic, aborted] = Reader(self.deployment, topic, aborted=aborted)
        reader = self._readers[topic, aborted]
        ends = reader.ends()
        return [message for some in reader.read(starts or dict.fromkeys(ends, 0), ends) for message in some]

    def messages(self, topic, aborted=False):
        """Every key and value so far, in order within each partition."""
        received = self.received(topic, aborted=aborted)
        return [(m.key and m.key.decode(), m.value and orjson.loads(m.value)) for m in received]

    def check(self, *subscribers):
        """After a refresh: the promises hold for everything in `fed`, whether a subscriber sees aborts or not.

        Each of `subscribers` is the implicit vectors that a further one holds, by PMID.
        """
        published = model_state(self.store).published
        generation = published.generation
        plan, model = load_plan(self.store, generation), load_model(self.store, generation)
        corpus = batch.Corpus(self.fed)
        job = corpus.job(plan.settings)
        expected = batch.build(job)
        assert by_text(Job(plan, RedisBlobs(self.store)), model) == by_text(job, expected.model)

        for aborted in (False, True):
            pairs = filter(None, dict(self.messages("synonyms", aborted)).values())
            held = sorted(Pair(*(pair[name] for name in Pair._fields)) for pair in pairs)
            assert (
                held == sorted(from_published(self.store, lambda stored: stored.synonyms)) == sorted(expected.synonyms)
            )

        announced = [summary for _, summary in self.messages("models")]
        assert len({summary["model"] for summary in announced}) == len(announced), "a number was given twice"
        assert announced[-1] == published.summary == dict(self.messages("models", aborted=True))[str(model.number)]
        assert (published.number, published.summary["articles"]) == (model.number, len(corpus))

        terms = [term for _, term in self.messages("terms")]
        ids = {term["term"]: term["id"] for term in terms}
        assert len(terms) == len(ids) == len(set(ids.values())), "an id or a term was given twice"
        seen = {(term["term"], term["id"]) for _, term in self.messages("terms", aborted=True)}
        assert seen == ids.items(), "an aborted message gave an id another meaning"
        assert {term["space"] for term in terms} <= {model.space}
        assert model.vocabulary.ids.items() <= ids.items()
        states, reasons = partition_states(self.store), defaultdict(set)
        for _, reject in self.messages("rejects"):
            reasons[reject["kind"], reject["pmid"]].add(reject["reason"])
        for kind, topic in VECTOR_TOPICS.items():
            committed, with_aborted = (self._held_vectors(topic, aborted) for aborted in (False, True))
            others = [with_aborted, *(subscribers if kind == "implicit" else ())]
            for held in [committed, *(other for other in others if other != committed)]:
                if held or any(kind in state.kinds for state in states):
                    self._check_vectors(kind, corpus, model, ids, held, states, reasons)

    def pvtopic(self, seed):
        """The file of a pvtopic model."""
        model = make_pvtopic(seed)
        with (self.folder / f"{model.name}.model").open("wb") as file:
            model.save(file)
        return file.name

    def _held_vectors(self, topic, aborted):
        last = {(int(m.key), m.partition): m.value for m in self.received(topic, aborted=aborted)}
        assert len(last) == len(dict(last.keys())), "a key is on two partitions, so it has no last message"
        return {pmid: value for (pmid, _), value in last.items() if value}

    def _kept_model(self, kind, name):
        file = self.folder / f"{name}.model"
        return PvTopic.load(file) if kind == "pvtopic" else TermModel.from_arrays(unpack(file.read_bytes()))

    def _check_vectors(self, kind, corpus, current, ids, held, states, reasons):
        """Where a partition's owner does not send the kind, a vector may be missing or old, but not of other text."""
        names = {pmid: orjson.loads(_MODEL.search(value)[1]) for pmid, value in held.items()}
        latest = [kind in state.kinds and state.trained.get(kind, current.number) for state in states]
        models = {current.number: current}
        for name in {*names.values(), *filter(None, latest)} - {current.number}:
            models[name] = self._kept_model(kind, name)
            assert kind == "pvtopic" or models[name].vocabulary.ids.items() <= ids.items()

        for segment, live in map(corpus.articles, corpus.segments):
            pmids = segment.pmids.tolist()
            due = [latest[home_of(pmid, len(states))] for pmid in pmids]
            named = np.array([names.get(pmid, name) for pmid, name in zip(pmids, due, strict=True)], object)
            is_on = live & np.array(list(map(bool, due)))
            if kind == "pvtopic":
                assert (named == np.array(due, object))[is_on].all(), "another trained model's vector was left"
            else:
                starts, terms = current.terms_of(segment.texts, is_on & eligible(segment, kind))
                assert (current.admitted[terms] <= np.repeat(named.astype(int), np.diff(starts))).all(), "a new term"
                for name in set(named[is_on]):
                    assert 100 * models[name].articles >= 80 * current.articles, "a smaller model's vector was left"
            for name in filter(None, set(named[live])):
                for index, result in embed(models[name], segment, live & (named == name), kind):
                    pmid = pmids[index]
                    if isinstance(result, bytes):
                        assert held.pop(pmid, None) == result, f"the last {kind} message of {pmid} is wrong"
                    else:
                        assert result in reasons[kind, pmid], f"{pmid} has no {kind} vector and no reason"
        assert not held, f"articles that have no {kind} vector were not withdrawn"
