import socket
import subprocess
import sys
from pathlib import Path

import pytest

from glassvec.local_stack import Addresses, find
from glassvec_services.local import ports


def test_a_stack_is_found_only_while_it_runs(tmp_path: Path):
    assert find(tmp_path / "missing") is None
    with ports.announce(tmp_path, ports.Ports(kafka=21001, controller=21002, redis=21003)):
        assert find(tmp_path) == Addresses("127.0.0.1:21001", "redis://127.0.0.1:21003/0")
    assert find(tmp_path) is None


def test_only_a_taken_port_changes(tmp_path: Path):
    first = ports.choose(tmp_path)
    with ports.announce(tmp_path, first):
        assert len(set(first)) == 3
    assert ports.choose(tmp_path) == first
    with socket.create_server((ports.HOST, first.redis)):
        second = ports.choose(tmp_path)
    assert second.redis not in first
    assert second._replace(redis=first.redis) == first


@pytest.mark.parametrize("text", ["", "[]", '{"kafka": 1}', '{"kafka": "x", "controller": 2, "redis": 3}'])
def test_a_damaged_file_gives_new_ports(tmp_path: Path, text: str):
    (tmp_path / "ports.json").write_text(text)
    assert len(set(ports.choose(tmp_path))) == 3


def test_finding_a_stack_imports_no_client():
    code = "import sys, glassvec_services.local.stack; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"rattler", "kafka", "redis", "numpy"}.isdisjoint(modules)
