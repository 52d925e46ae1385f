import subprocess
import sys

from glassvec.text.texts import tokenize

SCRIPT = """
import sys
import glassvec_services.cli
import glassvec_services.operations
assert not {"numpy", "prometheus_client"} & sys.modules.keys()
import glassvec_services.feed.files
assert "numpy" not in sys.modules
import glassvec.batch
assert not {"numba", "scipy"} & sys.modules.keys()
from glassvec.text.texts import tokenize
assert tokenize([("IL-2-related", "")]).forms == [b"IL-2", b"related"]
assert "scipy.linalg" not in sys.modules
"""


def test_slow_libraries_are_imported_only_when_needed():
    tokenize([("Compiled", "and kept on disk")])
    subprocess.run([sys.executable, "-c", SCRIPT], check=True)
