from glassvec.synonyms.labels import shipped_labels
from glassvec.synonyms.same_stem import KIND, SHORTEST_WORD, stems_of


def test_every_label_is_of_a_possible_candidate():
    pairs = [*shipped_labels(KIND, "fit"), *shipped_labels(KIND, "test")]
    first, second = zip(*pairs, strict=True)
    assert len(set(pairs)) == 3600
    assert stems_of(first) == stems_of(second)
    assert all(a < b and min(len(a), len(b)) >= SHORTEST_WORD for a, b in pairs)


def test_no_stem_is_in_both_parts():
    fit, test = (set(stems_of([word for word, _ in shipped_labels(KIND, part)])) for part in ("fit", "test"))
    assert fit and test and not fit & test
