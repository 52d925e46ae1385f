"""How the neural models are trained. The defaults are the papers'."""

from dataclasses import dataclass

from glassvec.errors import GlassvecError

LEARNING_RATE = 0.05


@dataclass(frozen=True, kw_only=True)
class _Common:
    min_count: int = 5
    """Words that occur less often are left out."""
    threads: int = 1
    """With one, the same files always give the same result. GloVe uses only one."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value < 1:
                raise GlassvecError(f"--{name.replace('_', '-')} must be 1 or more.")


@dataclass(frozen=True, kw_only=True)
class Training(_Common):
    epochs: int = 50
    """Passes over the articles."""
    dimensions: int = 100
    """The length of a vector."""
    window: int = 10
    """How many words on each side are a word's context."""


@dataclass(frozen=True, kw_only=True)
class ParagraphTraining(_Common):
    epochs: int = 10
    """Passes over the articles."""
    dimensions: int = 300
    """The length of a vector."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.dimensions > 10_000:
            raise GlassvecError("--dimensions must be 10,000 or less, so that a vector fits in a message.")
