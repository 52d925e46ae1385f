"""Java, Redis and Maven from conda-forge."""

import asyncio
import os
from pathlib import Path

import rattler

from glassvec_services.local.programs import JAVA, MAVEN, REDIS, DownloadError


def install(prefix: Path, scratch: Path) -> None:
    try:
        asyncio.run(_install(prefix, scratch))
    except Exception as error:  # rattler's exceptions share no narrower base
        raise DownloadError("Java and Redis", str(error)[:300]) from error


async def _install(prefix: Path, scratch: Path) -> None:
    config = rattler.Config.load_from_default_locations("glassvec")
    client = rattler.Client.from_config(config)
    alias = os.environ.get("CONDA_CHANNEL_ALIAS")
    channels = rattler.ChannelConfig(alias.rstrip("/") + "/") if alias else rattler.ChannelConfig()
    records = await rattler.solve(
        [rattler.Channel("conda-forge", channels)],
        [f"openjdk =={JAVA}", f"redis-server =={REDIS}", f"maven =={MAVEN}"],
        gateway=rattler.Gateway.from_config(config, cache_dir=scratch / "index", client=client),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=scratch / "packages", client=client, show_progress=False)
