"""Why a subscriber cannot go on from where it stopped."""

from glassvec.errors import GlassvecError


class MustStartAgain(GlassvecError):
    """Going on would leave the subscriber's store wrong."""

    def __str__(self) -> str:
        return (
            f"{self.args[0]} To start again: stop every instance, empty your store, call forget() on the subscriber, "
            "and subscribe from the beginning or from a new export."
        )


class AwayTooLong(MustStartAgain):
    """Kafka may have dropped deletions that the subscriber has not seen."""


class SpaceChanged(MustStartAgain):
    """New vectors' ids name other terms than those of the vectors that the subscriber holds."""

    @classmethod
    def between(cls, ours: str, theirs: str) -> "SpaceChanged":
        return cls(f"The id space changed from {ours} to {theirs}, so new vectors cannot be compared with yours.")
