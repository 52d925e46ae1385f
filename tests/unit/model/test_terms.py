"""The full model at its default settings keeps apart what a biologist would."""

import pytest

from glassvec.model.settings import ModelSettings
from tests.support.corpora import make_records
from tests.unit.model.built import Built

CASES = {
    "Type 1 diabetes": {"type 1 diabetes"},
    "Type 2 diabetes": {"type 2 diabetes"},
    "Type-2 diabetes": {"type 2 diabetes"},
    "Vitamin A": {"vitamin a"},
    "THE USES OF VITAMIN A": {"vitamin a"},
    "Vitamin D": {"vitamin d"},
    "Is the vitamin a drug?": {"vitamin", "drug"},
    "Vitamin, D": {"vitamin"},
    "T cells": {"t cell"},
    "2 drugs": {"drug"},
    "AIDS": {"AIDS"},
    "Aids for hearing": {"aid", "hearing"},
    "NO": {"NO"},
    "No drug": {"drug"},
    "ALL": {"ALL"},
    "All drugs": {"drug"},
    "Mg, 5 mg": {"Mg"},
    "eNOS and 16S": {"ENOS", "16S"},
    "COVID-19-related": {"covid-19", "related"},
}


@pytest.fixture(scope="module")
def built():
    articles = [(record.title, record.abstract) for record in make_records(400, seed=1)]
    return Built(articles + [(title, "") for title in CASES] * 5, ModelSettings(synonyms=False))


@pytest.mark.parametrize(("text", "terms"), CASES.items())
def test_terms_of(built, text, terms):
    assert built.terms_in(text) == terms


def test_typing_a_term_gives_that_term(built):
    assert len(built.terms) > 500
    assert [term for term in built.terms if built.terms_in(term) != {term}] == []
