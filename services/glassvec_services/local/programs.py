"""The cache of pinned programs."""

import os
import platform
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from glassvec import locks
from glassvec.errors import GlassvecError

JAVA = "21.0.10"
REDIS = "8.8.0"
MAVEN = "3.9.16"
KAFKA = "4.3.2"


class DownloadError(GlassvecError):
    def __init__(self, what: str, reason: str) -> None:
        super().__init__(
            f"Could not download {what} ({' '.join(reason.split())}). Try again; behind a proxy, set "
            "HTTPS_PROXY and SSL_CERT_FILE; or set GLASSVEC_KAFKA and GLASSVEC_REDIS to use your own servers."
        )


@dataclass(frozen=True)
class Programs:
    tools: Path
    """A conda environment."""
    broker: Path
    """Holds Kafka's jars in `libs`."""

    @property
    def java_home(self) -> Path:
        return self.tools / "lib" / "jvm"

    @property
    def java(self) -> Path:
        return self.java_home / "bin" / "java"

    @property
    def maven(self) -> Path:
        return self.tools / "bin" / "mvn"

    @property
    def redis(self) -> Path:
        return self.tools / "bin" / "redis-server"

    @property
    def jars(self) -> Path:
        return self.broker / "libs"


def cache_folder() -> Path:
    chosen = os.environ.get("GLASSVEC_CACHE")
    return Path(chosen).expanduser().absolute() if chosen else platformdirs.user_cache_path("glassvec")


def fetch(say: Callable[[str], None]) -> Programs:
    """The programs, downloaded first if the cache lacks them."""
    cache = cache_folder()
    system = f"{platform.system()}-{platform.machine()}".lower()
    programs = Programs(
        tools=cache / f"java-{JAVA}-redis-{REDIS}-maven-{MAVEN}-{system}",
        broker=cache / f"kafka-{KAFKA}",
    )
    if _marker(programs.tools).exists() and _marker(programs.broker).exists():
        return programs

    # Imported late: every command imports this module, and few runs download.
    from glassvec_services.local import conda, maven

    try:
        cache.mkdir(parents=True, exist_ok=True)
        with (cache / "download.lock").open("ab") as lock:
            if not locks.acquire(lock):
                say("Waiting for another glassvec to finish its downloads")
                locks.acquire(lock, patience=float("inf"))
            scratch = cache / "downloads"
            if _begin(programs.tools):
                say(f"Downloading Java {JAVA} and Redis {REDIS} into {cache} (once, about 260 MB)")
                versions = {"openjdk": JAVA, "redis-server": REDIS, "maven": MAVEN}
                conda.install("Java and Redis", versions, programs.tools, scratch / "conda")
                _marker(programs.tools).touch()
            if _begin(programs.broker):
                say(f"Downloading Kafka {KAFKA} (once)")
                maven.install(programs, scratch / "maven")
                _marker(programs.broker).touch()
            shutil.rmtree(scratch, ignore_errors=True)
    except OSError as error:
        raise GlassvecError(
            f"Could not fill the cache {cache} ({error}). Set GLASSVEC_CACHE to a folder with 1 GB free."
        ) from error
    return programs


def _marker(folder: Path) -> Path:
    """Written last. A conda environment embeds its own path, so it cannot be renamed into place."""
    return folder / ".complete"


def _begin(folder: Path) -> bool:
    """Whether the folder is yet to be filled. If so, clear what an interrupted attempt left."""
    if _marker(folder).exists():
        return False
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return True
