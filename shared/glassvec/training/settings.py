"""How word vectors are trained. The defaults are those of Yeganova et al."""

from dataclasses import dataclass

from glassvec.errors import GlassvecError

LEARNING_RATE = 0.05


@dataclass(frozen=True, kw_only=True)
class Training:
    epochs: int = 50
    """Passes over the articles."""
    dimensions: int = 100
    """The length of a vector."""
    window: int = 10
    """How many words on each side are a word's context."""
    min_count: int = 5
    """Words that occur less often get no vector."""
    threads: int = 1
    """For word2vec and fastText. With one, the same files always give the same vectors."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value < 1:
                raise GlassvecError(f"--{name.replace('_', '-')} must be 1 or more.")
