"""The errors that a user can act on. The command line prints them as one line."""


class GlassvecError(Exception):
    """Something is wrong outside the program, and the message says what to do about it."""


class InputError(GlassvecError):
    """A file or a message cannot be read. The message names it and the place."""


class UnknownTerm(GlassvecError):
    def __init__(self, typed: str, suggestions: list[str], reason: str = "is not a term of this model") -> None:
        hint = f" Did you mean {' or '.join(map(repr, suggestions))}?" if suggestions else ""
        super().__init__(f"{typed[:80]!r} {reason}.{hint}")
        self.typed, self.suggestions = typed, suggestions


class NoKnownTerms(GlassvecError):
    """A text gets no vector, because the model knows none of its words."""


class LeftOut(UserWarning):
    """A phrase is no term, and a number or letter of it is in none of the terms that stand for it."""
