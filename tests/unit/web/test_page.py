"""The page, in a real browser."""

import re
from typing import get_args
from urllib.parse import urlencode

from playwright.sync_api import expect

from glassvec.judging.labels import Label
from glassvec.query.articles import NoArticles
from glassvec.query.highlight import highlights
from glassvec.query.names import Metric
from glassvec.query.texts import Article
from glassvec.synonyms.user_labels import read_judged


def tab_to(page, target):
    """As someone with no mouse does, who must see where the focus is."""
    target.wait_for(state="attached")
    for _ in range(40):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            outlined = "element => getComputedStyle(element.closest('label:has(.unseen)') ?? element).outlineStyle"
            assert target.evaluate(outlined) == "solid"
            return
    raise AssertionError(f"Tab does not reach {target}")


def test_a_comparison_marks_the_right_words_and_keeps_markup_as_text(page, built):
    starting = {"error": {"code": "no_model", "message": "There is no model yet."}}
    page.route(re.compile("/v1/examples"), lambda route: route.fulfill(status=503, json=starting), times=1)
    with page.expect_response(lambda response: response.status == 503):
        page.goto("")
    expect(page.locator(".article.second mark").first).to_be_visible()
    example = page.url
    assert re.search(r"#/compare\?a=\d+&b=\d+$", example)
    expect(page.locator("body > footer")).to_contain_text(
        re.compile("501 articles, dates from .* Library of Medicine", re.S)
    )

    record, fields = built.records[-1], page.get_by_role("textbox")
    for field, pmid in ((fields.first, "9001"), (fields.last, "PMID: 1")):
        tab_to(page, field)
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.type(pmid)
    page.keyboard.press("Enter")
    expect(page.locator(".article.first h2")).to_have_text(record.title)
    assert page.locator("main img, .article h2 b").count() == 0

    tab_to(page, page.locator(".bars :checked"))
    page.keyboard.press("ArrowDown")
    dimension = page.locator(".bars input").nth(1).input_value()
    found = highlights(built.model, Article(record.title, record.abstract), "implicit")
    words = [found.words[word] for word, _ in found.dimensions[dimension]]
    for field, marks in (("title", "h2 mark"), ("abstract", "> p mark")):
        covered = {at for word in words for span in getattr(word, field) for at in range(*span)}
        expected = "".join(getattr(record, field)[at] for at in sorted(covered))
        assert "".join(page.locator(f".article.first {marks}").all_text_contents()) == expected != ""

    page.reload()
    expect(page.locator(".bars :checked")).to_have_value(dimension)
    page.go_back()
    expect(page).to_have_url(example)
    expect(fields.first).not_to_have_value("9001")

    page.goto("#/compare?a=1&b=777777")
    expect(page.get_by_role("alert")).to_contain_text("PMID 777777 is unknown")
    page.goto("#/compare?a=1&b=qqq&kind=search")
    expect(page.locator(".between")).to_have_text("The model knows no word of the second text.")


def test_terms_are_completed_corrected_and_never_stale(page, built):
    term, other = (built.records[row].title.split()[0].lower() for row in (0, 7))
    page.goto("#/terms")
    tab_to(page, page.get_by_role("combobox"))
    page.keyboard.type(term[:-1])
    expect(page.get_by_role("option").first).to_contain_text(term)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(".subject h2")).to_have_text(term)
    for metric in get_args(Metric):
        expected = [near.term for near in built.model.related(term, metric)]
        expect(page.get_by_role("table", name=metric).get_by_role("link")).to_have_text(expected)

    held = []
    page.route("**/related?q=slow*", lambda route: held.append(route))
    with page.expect_request("**/related?q=slow*"):
        page.goto("#/terms?q=slow")
    expect(page.get_by_role("status")).to_have_text("Loading…")
    page.goto(f"#/terms?q={other}x")
    page.get_by_role("alert").get_by_role("link", name=other, exact=True).press("Enter")
    expect(page.locator(".subject h2")).to_have_text(other)
    held[0].fulfill(json={"terms": [{"term": "slow", "kind": "word", "articles": 1}], "related": {}})

    page.route("**/related?*", lambda route: route.abort(), times=1)
    expect(page.locator(".subject h2")).to_have_text(other)
    page.get_by_text("Words only").click()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".subject h2")).to_have_text(other)
    assert "model=basic" in page.url


def test_two_judges_use_the_keyboard_and_disagree(page, built, label_file):
    pair = built.model.synonyms()[0]
    page.goto(f"#/synonyms?{urlencode({'q': pair.term1})}")
    expect(page.locator(".pair").first).to_contain_text(re.compile(r"is in \d+ articles"))
    expect(page.locator(".refresh")).to_contain_text("Articles recounted501")

    page.goto("#/judge?a=patient&b=trial")
    name, outcome = page.get_by_label("Your name"), page.locator(".outcome")
    expect(page.locator(".tally")).to_have_text("0 yes, 0 no. It takes 4 yeses of 10.")
    tab_to(page, name)
    page.keyboard.type("Any one")
    tab_to(page, page.get_by_role("button", name="Yes", exact=True))
    page.keyboard.type("nnnnnnyyy")
    expect(page.locator(".tally")).to_contain_text("3 yes, 6 no")
    assert not label_file.path.exists()
    page.keyboard.type("y")
    expect(outcome).to_contain_text("Saved as synonyms")

    name.fill("Another")
    name.press("Tab")
    expect(outcome).to_be_empty()
    page.keyboard.type("ynnnnnnn")
    expect(outcome).to_contain_text("any one: yes")
    expect(outcome).to_contain_text("Together: not synonyms")
    expect(page.locator(".overview .answers")).to_contain_text("another: no")
    assert read_judged(label_file.path) == [
        Label("patient", "trial", *given) for given in (("no", "another"), ("yes", "any one"))
    ]

    page.keyboard.press("Enter")
    expect(outcome).to_be_empty()
    expect(page.locator(".desk h2")).to_be_focused()
    assert "trial" not in page.url


def test_with_a_token_and_no_articles_on_a_narrow_dark_screen(page, serving, label_file):
    page.set_viewport_size({"width": 340, "height": 700})
    page.emulate_media(color_scheme="dark")
    with serving(NoArticles(), token="open sesame") as address:
        for view, shown in {"compare": "mark", "terms": "table", "synonyms": ".subject", "judge": ".desk"}.items():
            page.goto(f"{address}#/{view}")
            expect(page.locator(shown).first).to_be_visible()
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), view
        expect(page.locator(".abstracts")).to_contain_text("no articles")
        page.get_by_role("button", name="Antonyms").click()
        page.get_by_label("Your name").fill("one")
        page.get_by_role("button", name="Save again").click()
        expect(page.get_by_role("alert")).to_contain_text("need the API's token")
        page.get_by_label("API token").fill("open sesame")
        page.get_by_role("button", name="Save again").click()
        expect(page.locator(".outcome")).to_contain_text("Saved as antonyms")
        assert [label[2:] for label in read_judged(label_file.path)] == [("antonyms", "one")]
        page.get_by_role("button", name="Take it back").click()
        expect(page.locator(".outcome")).to_contain_text("taken back")
        assert read_judged(label_file.path) == []
