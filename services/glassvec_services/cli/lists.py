"""Flags that take several values take every word after them, also those that were meant for the command itself."""

import os
from collections.abc import Callable
from itertools import takewhile

from glassvec.export.names import DATA_SETS


def data_set_names(typed: str) -> list[str]:
    return typed.lower().replace(",", " ").replace("_", "-").split()


def _is_data_set(word: str) -> bool:
    return not set(data_set_names(word)).isdisjoint(DATA_SETS)


def _is_input(word: str) -> bool:
    """An earlier export is none. pathlib would raise for a text that is too long to be a name."""
    from glassvec.export.target import MANIFEST

    return word == "-" or (os.path.exists(word) and not os.path.exists(f"{word}/{MANIFEST}"))  # noqa: PTH110


_LISTS: dict[str, Callable[[str], bool]] = {"--articles": _is_input, "--only": _is_data_set, "--without": _is_data_set}


def with_lists_ended(arguments: list[str]) -> list[str]:
    """The first list that ends in words which cannot be its values, with those words moved in front of its flag."""
    for place, word in enumerate(arguments):
        flag, is_joined, _ = word.partition("=")
        if belongs := _LISTS.get(flag):
            first = place + (1 if is_joined else 2)
            values = list(takewhile(lambda value: not value.startswith("--"), arguments[first:]))
            end = first + len(values)
            if strays := len(list(takewhile(lambda value: not belongs(value), reversed(values)))):
                cut = end - strays
                return [*arguments[:place], *arguments[cut:end], *arguments[place:cut], *arguments[end:]]
    return arguments
