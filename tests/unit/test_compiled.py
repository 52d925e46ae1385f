import subprocess
import sys

KERNEL = """
from glassvec.compiled import kernel
from piece import SIZE, piece

@kernel
def whole():
    return piece() + SIZE
"""
PIECE = """
from glassvec.compiled import inlined
from size import SIZE

@inlined
def piece():
    return {}
"""


def test_a_kernel_is_compiled_again_when_what_it_uses_from_another_file_changes(tmp_path):
    (tmp_path / "whole.py").write_text(KERNEL)
    for piece, size in ((1, 10), (2, 10), (2, 20)):
        (tmp_path / "piece.py").write_text(PIECE.format(piece))
        (tmp_path / "size.py").write_text(f"SIZE = {size}")
        program = [sys.executable, "-B", "-c", "import whole; print(whole.whole())"]
        assert int(subprocess.check_output(program, cwd=tmp_path)) == piece + size
