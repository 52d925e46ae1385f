"""The command that writes data sets."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from glassvec.errors import GlassvecError
from glassvec.export.names import DATA_SETS, DataSet, Format
from glassvec_services.cli.lists import data_set_names
from glassvec_services.cli.options import FLAG_ONLY, SERVERS, Count, Servers, load_pvtopic
from glassvec_services.cli.sources import Folder, found_files
from glassvec_services.cli.terminal import progress, say

_SEVERAL = Parameter(consume_multiple=True)


def export(
    folder: Path,
    /,
    *,
    only: Annotated[tuple[str, ...], _SEVERAL] = (),
    without: Annotated[tuple[str, ...], _SEVERAL] = (),
    format: Annotated[Format, FLAG_ONLY] = "parquet",
    top: Annotated[Count, FLAG_ONLY] = 300,
    basic: bool = False,
    articles: Annotated[tuple[Path, ...], _SEVERAL] = (),
    pvtopic: Path | None = None,
    model: Folder = None,
    servers: Servers = SERVERS,
) -> None:
    """Write the papers' data sets. From the service, also its model and a stamp for subscribers to go on from.

    Parameters
    ----------
    folder
        Where to write. An earlier export there is replaced.
    only
        Some of: vocabulary, term-vectors, term-scores (the slow one), implicit-vectors, search-vectors,
        pvtopic-vectors, synonyms, model. By default, all that there are.
    without
        Data sets to leave out.
    format
        Of the tables.
    top
        For term-scores: how many nearest terms by each metric.
    basic
        Give the term data sets of the basic model, which has words only.
    articles
        Files or folders to make article vectors of. By default, those that the service has sent.
    pvtopic
        With --articles: a model from `glassvec train pvtopic`.
    """
    wanted, unwanted = _data_sets(only), _data_sets(without)
    from glassvec.export.job import Export

    Export(
        source=model or servers.running(otherwise="give --model DIR"),
        only=wanted,
        without=unwanted,
        articles=found_files(articles) if articles else (),
        pvtopic=load_pvtopic(pvtopic) if pvtopic and articles else None,
        format=format,
        basic=basic,
        top=top,
        progress=progress,
        say=say,
    ).write(folder)
    say(
        f"The export is in {folder}"
        + (f", with the model in {folder / 'model'}." if (folder / "model").is_dir() else ".")
    )


def _data_sets(typed: tuple[str, ...]) -> list[DataSet]:
    named = set(data_set_names(" ".join(typed)))
    for name in sorted(named.difference(DATA_SETS)):
        raise GlassvecError(f"There is no data set {name!r}. Choose from {', '.join(DATA_SETS)}.")
    return [name for name in DATA_SETS if name in named]


COMMANDS = (export,)
