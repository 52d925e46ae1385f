"""Real cases. Changing what they give invalidates every stored count."""

import pytest

from glassvec.text.plurals import singular
from glassvec.text.texts import tokenize
from glassvec.text.words import PART, WORD, default_stopwords, meaning

# A part, which counts only inside a phrase, is in brackets. A bar is whatever no phrase spans.
CASES = {
    # Hyphens and numbers
    "IL-2 and 5-HT": "il-2 | 5-ht",
    "5-HT2A-receptor": "5-ht2a receptor",
    "5-HT-induced": "5-ht induced",
    "anti-5-HT antibodies": "anti 5-ht antibody",
    "IL-1β": "il-1β",
    "TNF-α": "tnf [α]",
    "NF-κB": "nf κb",
    "1,25-dihydroxyvitamin D3": "1,25-dihydroxyvitamin d3",
    "COVID-19-related": "covid-19 related",
    "SARS-CoV-2": "sars cov-2",
    "HIV-1-infected": "hiv-1 infected",
    "miR-145-5p": "mir-145-5p",
    "glucose-6-phosphate": "glucose-6 phosphate",
    "22q11.2 deletion": "22q11.2 deletion",
    "CD4+ T-cells": "cd4 | [t] cell",
    "type-2-diabetes": "type [2] diabetes",
    "phase II/III": "phase [ii] | [iii]",
    "X-rays": "[x] ray",
    # Quantities
    "a 12-year-old girl": "| girl",
    "3-to-5-year-old boys": "| boy",
    "12-year follow-up": "| follow |",
    "2.5-fold rise": "| rise",
    "P<0.05": "[p] |",
    "1,000 rats": "| rat",
    "10mg": "|",
    "5 mg kg-1 min-1": "[5] |",
    "5x10(6)": "| [6] |",
    "mid-1990s": "mid |",
    "21st century": "| century",
    "[3H]thymidine, 3h": "| 3H | thymidine |",
    "16S rRNA": "16S rrna",
    "KG-1 cells": "KG-1 cell",
    # Apostrophes and Unicode
    "Crohn's disease": "crohn disease",
    "Alzheimer’s disease": "alzheimer disease",
    "patients' views": "patient | view",
    "3′UTR": "3'utr",
    "IL‑6 and dose–response": "il-6 | dose response",
    "Ca²⁺": "ca2 |",
    "5 µg Botox®": "[5] | botox",
    "ﬁbro\u00adsis": "fibrosis",
    "Sjo\u0308gren": "sjögren",
    "İzmir": "izmir",
    "null\x00byte\ud800half": "null byte half",
    # Capitals
    "AIDS and hearing aids": "AIDS | hearing aid",
    "NO had no effect": "NO | effect",
    "All had ALL": "| ALL",
    "SSRIs, mRNAs, eNOS": "ssri | mrna | ENOS",
    "Mg, mg": "Mg |",
    "Vitamin A is a retinoid": "vitamin [a] | retinoid",
    "vitamin a": "vitamin [a]",
    "VITAMIN A PLAYS A ROLE IN ALL RATS": "vitamin [a] play | role | rat",
    "smoking AND cancer": "smoking | cancer",
    # Labels
    "BACKGROUND: Gout hurts. MATERIALS AND METHODS: Mice": "gout hurt | mice",
    "Gout hurts. Materials and methods: Mice": "gout hurt | mice",
    "MAIN OUTCOME MEASURE(S): Pain": "pain",
    "Gout hurts RESULTS Pain fell": "gout hurt | pain fell",
    "Case of gout: pain": "case | gout | pain",
    "HIV: an update": "hiv | update",
    "Pain fell.(ABSTRACT TRUNCATED AT 250 WORDS)": "pain fell |",
    # Words that look like stop words
    "Down syndrome": "down syndrome",
    "overall survival": "overall survival",
    "whole-genome": "whole genome",
    "near-infrared": "near infrared",
    "substance use": "substance use",
}


@pytest.mark.parametrize(("text", "expected"), CASES.items(), ids=ascii)
def test_case(text, expected):
    texts, shown = tokenize([(text, "")]), []
    for token in texts.tokens:
        flags, word, _ = meaning(texts.forms[token].decode(), default_stopwords())
        if flags & (WORD | PART):
            shown.append(f"[{word}]" if flags & PART else word)
        elif shown[-1:] != ["|"]:
            shown.append("|")
    assert " ".join(shown) == expected


PLURALS = """
    cells:cell studies:study viruses:virus abscesses:abscess reflexes:reflex approaches:approach niches:niche
    headaches:headache calories:calorie analyses:analysis metastases:metastasis elastases:elastase doses:dose
    mycoses:mycosis crises:crisis lenses:lens biases:bias mosquitoes:mosquito diseases:disease ties:tie
"""
NO_PLURALS = """
    diabetes prediabetes species herpes pancreas sepsis virus stress odds trans kras genomics biomechanics
    elegans marcescens bacteroides pseudomonas forceps polyhydramnios chagas gas mice nuclei
"""


@pytest.mark.parametrize("case", PLURALS.split() + NO_PLURALS.split())
def test_singular(case):
    word, _, folded = case.partition(":")
    assert singular(word) == (folded or word) == singular(singular(word))


def test_a_spelling_keeps_its_plural():
    assert meaning("Tumours", default_stopwords())[1:] == ("tumour", "tumours")


def test_the_stop_list_can_be_replaced():
    assert [meaning(token, frozenset({"rat"})).word for token in ("rat", "rats", "the")] == ["", "", "the"]
