import sys

import pytest

from glassvec.errors import GlassvecError
from glassvec.extras import require


@pytest.mark.parametrize(
    ("extra", "module", "command"),
    [("train", "gensim", "install --python 3.13 '.[train]'"), ("evaluate", "sklearn", "install '.[evaluate]'")],
)
def test_a_missing_library_is_named_with_the_command_that_installs_it(monkeypatch, extra, module, command):
    require(extra)
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(GlassvecError, match=f"needs {module}") as raised:
        require(extra)
    assert str(raised.value).endswith(f"uv tool {command}")
