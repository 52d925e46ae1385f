"""The `glassvec` command, but keeping a copy of every model that it announces.

Redis holds only the current model, and a test needs the one that each message names.
"""

import os
from pathlib import Path

from glassvec.arrays import pack
from glassvec_services import cli
from glassvec_services.refresher.publisher import Publisher

MODELS = "OBSERVED_MODELS"


def keep_models(folder):
    publish = Publisher.publish

    def keeping(self, outcome):
        unfinished = folder / f"{os.getpid()}.tmp"
        unfinished.write_bytes(pack(outcome.model.to_arrays()))
        unfinished.replace(folder / f"{outcome.model.number}.model")
        return publish(self, outcome)

    Publisher.publish = keeping


def main():
    keep_models(Path(os.environ[MODELS]))
    cli.main()


if __name__ == "__main__":
    main()
