import pytest

from glassvec.text.definitions import find_definitions
from glassvec.text.lexicon import meanings_of
from glassvec.text.texts import tokenize
from glassvec.text.words import default_stopwords

CASES = [
    ("We measured nitric oxide (NO) in rats", ["nitric oxide ( NO"]),
    ("local field potentials (LFPs)", ["local field potentials ( LFPs"]),
    ("Levels of interleukin 6 (IL-6; n = 4)", ["interleukin 6 ( IL-6"]),
    ("odds ratio [OR], interferon (IFN)", ["odds ratio [ OR", "interferon ( IFN"]),
    ("Rats were tested (ANOVA)", []),
    ("unnatural oxide (NO)", []),
    ("It was nitric. Oxide (NO)", []),
    ("nitric acid with traces of oxide (NO)", []),
    ("nitric oxide (NO synthase)", []),
    ("nitric oxide (no)", []),
    ("nitric oxide (NO", []),
    ("NO (NO)", []),
    ("", []),
]


@pytest.mark.parametrize(("abstract", "expected"), CASES)
def test_definitions(abstract, expected):
    texts = tokenize([("Nitric oxide", abstract), ("", ")")])
    found = find_definitions(texts, meanings_of(texts, default_stopwords()))
    assert [b" ".join(texts.forms[t] for t in texts.tokens[a : b + 1]).decode() for a, b in found] == expected
