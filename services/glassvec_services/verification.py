"""Verifying the published model of a running service. It only reads, so articles keep flowing."""

import tempfile
from dataclasses import replace
from pathlib import Path

from zstandard import ZstdError

from glassvec.errors import GlassvecError
from glassvec.progress import Progress
from glassvec.refresh.verify import verify
from glassvec.store.articles import Articles
from glassvec.store.blobs import Missing, RedisBlobs
from glassvec.store.connection import Store
from glassvec.store.models import load_model, load_plan
from glassvec.store.state import Published, model_state

_TRIES = 3


def verify_published(store: Store, progress: Progress) -> tuple[Published, list[str]]:
    """The model that was checked, and what is wrong with it."""
    partitions = store.origin().partitions
    for _ in range(_TRIES):
        if (published := model_state(store).published) is None:
            raise GlassvecError("There is no model to verify yet.")
        # The cut's own list of segments is out of date once they are merged. Its rows are not.
        articles = [Articles(store, number, partitions) for number in range(partitions)]
        segments = [name for some in articles for name in some.names() if name.end <= published.rows[name.partition]]
        try:
            plan = replace(load_plan(store, published.generation), segments=segments)
            with tempfile.TemporaryDirectory(prefix="glassvec-verify-") as folder:
                model = load_model(store, published.generation)
                return published, verify(plan, RedisBlobs(store), model, Path(folder), progress)
        except ZstdError as error:
            return published, [f"a stored value is damaged ({error})"]
        except Missing as error:
            remaining = {name for some in articles for name in some.names()}
            if model_state(store).published == published and remaining.issuperset(segments):
                return published, [str(error)]
    raise GlassvecError("The model keeps being replaced during the recount. Run `glassvec refresh --hold` first.")
