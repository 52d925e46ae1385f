import pytest

from tools import reference


@pytest.mark.parametrize("name", reference.PAGES)
def test_the_generated_page_is_current(name):
    page = (reference.ROOT / name).read_text("utf-8")
    assert page == reference.PAGES[name](), "run `uv run python -m tools.reference`"
