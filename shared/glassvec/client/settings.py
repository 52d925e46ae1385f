"""The command line's `GLASSVEC_*` variables, for programs."""

import os
from pathlib import Path
from typing import Any, get_args, get_type_hints

from glassvec.deployment import Deployment
from glassvec.errors import GlassvecError
from glassvec.local_stack import default_home, locate

_SWITCH = dict.fromkeys(["1", "true", "t", "yes", "y"], True) | dict.fromkeys(["0", "false", "f", "no", "n"], False)


def find_deployment(configured: Deployment | None = None) -> Deployment:
    """The servers that are given or that the variables name, or else the local stack."""
    home = Path(os.environ.get("GLASSVEC_HOME") or default_home())
    if deployment := locate(configured or _from_variables(), home):
        return deployment
    raise GlassvecError(f"No service is running in {home}. Start `glassvec up`, or set GLASSVEC_KAFKA.")


def _from_variables() -> Deployment:
    settings = {}
    for name, hint in get_type_hints(Deployment).items():
        if text := os.environ.get(variable := f"GLASSVEC_{name.upper()}"):
            try:
                settings[name] = _parsed(text, get_args(hint) or (hint,))
            except (KeyError, ValueError):
                raise GlassvecError(f"{variable} cannot be {text!r}. See `glassvec tail --help`.") from None
    return Deployment(**settings)


def _parsed(text: str, choices: tuple[Any, ...]) -> Any:
    """`choices` are the members of a union, or the values of a literal."""
    if isinstance(choices[0], str):
        return choices[choices.index(text)]
    return _SWITCH[text.lower()] if choices[0] is bool else choices[0](text)
