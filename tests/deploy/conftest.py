import hashlib
import os
import platform
import shutil

import pytest
from filelock import FileLock

from glassvec_services.local import conda
from glassvec_services.local.programs import cache_folder

VERSIONS = {
    "actionlint": "1.7.12",
    "docker-compose": "5.5.1",
    "kustomize": "5.8.1",
    "prometheus": "2.34.0",
    "shellcheck": "0.10.0",
}


@pytest.fixture(scope="session")
def tools(tmp_path_factory):
    """The folder of each deployment file's own programs, from conda-forge. They are downloaded once."""
    name = hashlib.sha256(repr((VERSIONS, platform.system(), platform.machine())).encode()).hexdigest()[:12]
    prefix = cache_folder() / f"deploy-tools-{name}"
    with FileLock(f"{prefix}.lock"):
        if not (prefix / ".complete").exists():
            conda.install(", ".join(VERSIONS), VERSIONS, prefix, tmp_path_factory.mktemp("downloads"))
            (prefix / ".complete").touch()
    return prefix / "bin"


@pytest.fixture(scope="session")
def promtool():
    if not (path := shutil.which("promtool")):
        missing = "promtool is not on PATH, and conda-forge lacks it. `.ci/run` fetches Debian's."
        (pytest.fail if os.environ.get("CI") else pytest.skip)(missing)
    return path
