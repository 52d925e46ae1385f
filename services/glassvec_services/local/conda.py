"""Programs from conda-forge."""

import asyncio
import os
from collections.abc import Mapping
from pathlib import Path

import rattler

from glassvec_services.local.programs import DownloadError


def install(what: str, versions: Mapping[str, str], prefix: Path, scratch: Path) -> None:
    try:
        asyncio.run(_install(versions, prefix, scratch))
    except Exception as error:  # rattler's exceptions share no narrower base
        raise DownloadError(what, str(error)[:300]) from error


async def _install(versions: Mapping[str, str], prefix: Path, scratch: Path) -> None:
    config = rattler.Config.load_from_default_locations("glassvec")
    client = rattler.Client.from_config(config)
    alias = os.environ.get("CONDA_CHANNEL_ALIAS")
    channels = rattler.ChannelConfig(alias.rstrip("/") + "/") if alias else rattler.ChannelConfig()
    records = await rattler.solve(
        [rattler.Channel("conda-forge", channels)],
        [f"{package} =={version}" for package, version in versions.items()],
        gateway=rattler.Gateway.from_config(config, cache_dir=scratch / "index", client=client),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=scratch / "packages", client=client, show_progress=False)
