import os
import sys
from collections.abc import Iterator

import pytest
from hypothesis import HealthCheck, settings

from glassvec_services.local.stack import Addresses
from tests.support.servers import running_servers

# The tests start some hundred processes, and without bytecode each compiles its libraries anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

settings.register_profile(
    "quick",
    max_examples=50,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _without_user_settings() -> Iterator[None]:
    """Keep the tests away from the user's own servers and data. The downloads are shared."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("GLASSVEC_") and name != "GLASSVEC_CACHE":
                patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def servers(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Addresses]:
    """One Kafka and one Redis for the whole run. Tests keep apart by topic names and key prefixes."""
    with running_servers(tmp_path_factory.mktemp("servers")) as addresses:
        yield addresses


def pytest_make_parametrize_id(val, argname):
    """Gzip data holds the time, and parallel workers must agree on every test's name."""
    return argname if isinstance(val, bytes) else None
