"""The commands that train the papers' neural models."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO

from cyclopts import App, Parameter

from glassvec.errors import GlassvecError
from glassvec.extras import require
from glassvec.training.settings import ParagraphTraining, Training
from glassvec_services.cli.sources import Input, found_files
from glassvec_services.cli.terminal import progress, say

if TYPE_CHECKING:
    from glassvec.training.sentences import Sentences

Out = Annotated[Path, Parameter(help="The file to write, in word2vec's format: binary if it ends in .bin, else text.")]
Settings = Annotated[Training, Parameter(name="*")]
PAPER, PARAGRAPHS = Training(), ParagraphTraining()

train = App(name="train", help="Train word or paragraph vectors on files, apart from the stream.")


@train.command
def word2vec(*files: Input, out: Out, training: Settings = PAPER) -> None:
    """Train skip-gram word2vec, for --preset paper --word-vectors FILE."""
    _train_words("word2vec", files, out, training)


@train.command
def fasttext(*files: Input, out: Out, training: Settings = PAPER) -> None:
    """Train skip-gram fastText, with pieces of 2 and 3 characters."""
    _train_words("fasttext", files, out, training)


@train.command
def glove(*files: Input, out: Out, training: Settings = PAPER) -> None:
    """Train GloVe."""
    _train_words("glove", files, out, training)


@train.command
def pvtopic(
    *files: Input,
    out: Annotated[Path, Parameter(help="The file to write, for --pvtopic.")],
    training: Annotated[ParagraphTraining, Parameter(name="*")] = PARAGRAPHS,
) -> None:
    """Train paragraph vectors, the model behind the dense pvtopic vector."""
    require("train")
    from glassvec.training.doc2vec import train_pvtopic

    with _training(files, out, training.min_count) as (sentences, file):
        train_pvtopic(sentences, training, progress).save(file)


def _train_words(method: str, files: tuple[Path, ...], out: Path, training: Training) -> None:
    from glassvec.training.output import write_vectors

    if method == "glove":
        from glassvec.training.glove import glove as trainer
    else:
        require("train")
        from glassvec.training import skip_gram

        trainer = getattr(skip_gram, method)
    with _training(files, out, training.min_count) as (sentences, file):
        write_vectors(file, sentences.counts, trainer(sentences, training, progress), binary=out.suffix == ".bin")


@contextmanager
def _training(files: tuple[Path, ...], out: Path, min_count: int) -> Iterator[tuple["Sentences", BinaryIO]]:
    """What to train on, and where the result goes."""
    from glassvec.batch import Corpus
    from glassvec.training.output import replacing
    from glassvec.training.sentences import Sentences

    found = found_files(files)
    if out.resolve() in map(Path.resolve, found):
        raise GlassvecError(f"{out} is one of the files to read. Give --out another name.")
    with replacing(out) as file:
        sentences = Sentences(Corpus.read(found, progress, need_pmid=False), min_count)
        yield sentences, file
    say(f"{out}: {len(sentences.counts):,} words from {len(sentences):,} articles.")


COMMANDS = (train,)
