"""How large an input may be. Each limit is well above anything in PubMed."""

MAX_TEXT = 140_000
"""Characters of title and abstract together. JSON spends at most 6 bytes on one: under 900 kB a message."""

MAX_RECORD = 32 << 20
"""Bytes of one XML record, or characters of one line, with its authors, references and the rest."""

MAX_EXPANSION = 200
"""Decompressed bytes per byte on disk, beyond the first MAX_RECORD. NLM's files expand about tenfold."""
