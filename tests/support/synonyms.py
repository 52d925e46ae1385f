"""A small corpus with a pair of each kind, and the steps of a refresh that lead to the synonyms."""

import random

from glassvec.batch import Corpus
from glassvec.model.census import choose_words
from glassvec.model.settings import ModelSettings
from glassvec.records.record import Record
from glassvec.refresh.ids import Registry
from glassvec.refresh.matrix import update_matrix
from glassvec.refresh.memory import thread_runner
from glassvec.refresh.terms import update_census

# What each subject's articles say. Alternatives have a bar between them.
_SUBJECTS = (
    ["tumor|tumors", "tumor|tumors"],
    ["organ", "organ"],
    ["organic", "organic"],
    ["graft|grafts"],
    ["haemorrhage|hemorrhage", "haemorrhage|hemorrhage"],
    ["nucleus|nuclei", "nucleus|nuclei"],
    ["non-invasive|noninvasive"],
    ["magnetic resonance imaging (MRI)", "MRI"],
    ["acute lymphoblastic leukemia (ALL)", "ALL", "positron emission tomography (PET)", "PET|PET|pet"],
    ["hypoxia|hypoxic", "hypoxia|hypoxic"],
    ["renal failure|kidney failure", "renal injury|kidney injury", "renal biopsy|kidney biopsy"],
    ["hypertonic saline|hypotonic saline", "hypertonic fluid|hypotonic fluid"],
)


def articles(size=1200):
    """Each subject has its own words and a verb. `study` and `studies` are everywhere."""
    rng, records = random.Random(0), []
    for pmid in range(1, size + 1):
        subject = pmid % len(_SUBJECTS)
        sentences = [" ".join(f"w{subject}x{rng.randrange(25)}" for _ in range(12))]
        sentences += rng.choices(["study", "studies"], k=2)
        sentences += [f"verb{'abcdefghijkl'[subject]}k{ending}" for ending in rng.sample(["", "s", "ed", "ing"], 2)]
        sentences += [rng.choice(words.split("|")) for words in _SUBJECTS[subject]]
        records.append(Record(pmid, "", " ".join(f"The {sentence}." for sentence in sentences)))
    return records


def titled(*titles):
    return [Record(pmid, title) for pmid, title in enumerate(titles, 1)]


def prepared(sources, known=None, **options):
    """The arguments of `find_synonyms`. `known` gives ids to terms in advance."""
    job = Corpus(sources).job(ModelSettings(**options))
    run = thread_runner(job)
    census = update_census(job, run)
    vocabulary = Registry(known).vocabulary(choose_words(census, job.settings.thresholds(job.plan.articles)))
    return job, run, census, update_matrix(job, run, "basic", vocabulary)
