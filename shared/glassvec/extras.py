"""The libraries that only an optional extra installs."""

from importlib.util import find_spec

from glassvec.errors import GlassvecError

_MODULES = {
    "train": ["gensim"],
    "evaluate": ["matplotlib", "sklearn"],
    "minilm": ["huggingface_hub", "onnxruntime", "tokenizers"],
}
_OPTIONS = {"train": "--python 3.13 "}
"""gensim does not build on a later Python."""


def require(extra: str) -> None:
    for module in _MODULES[extra]:
        if find_spec(module) is None:
            raise GlassvecError(
                f"This command needs {module}. In glassvec's clone, install it again with the extra `{extra}` "
                f"beside any that you use: uv tool install {_OPTIONS.get(extra, '')}'.[{extra}]'"
            )
