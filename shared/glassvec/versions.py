"""The versions of what is stored, in Redis and in model folders."""

from glassvec.errors import GlassvecError

FORMAT = 2
"""The layout of keys, files and packed arrays. A release that raises it brings a migration."""
TOKENIZER = 1
"""The rules in `glassvec.text`. Counts made under different rules are never mixed."""


def check_versions(subject: str, stored_format: int, stored_tokenizer: int, remedy: str) -> None:
    if stored_format > FORMAT:
        raise GlassvecError(
            f"{subject} has format {stored_format}, and this glassvec reads up to {FORMAT}. Upgrade glassvec."
        )
    if stored_format < FORMAT:
        raise GlassvecError(f"{subject} has format {stored_format}, from before the first release. {remedy}")
    if stored_tokenizer != TOKENIZER:
        raise GlassvecError(
            f"{subject} was counted with tokenizer {stored_tokenizer}, and this glassvec has {TOKENIZER}. {remedy}"
        )
