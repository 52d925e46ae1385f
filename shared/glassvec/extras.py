"""The libraries that only an optional extra installs."""

from importlib.util import find_spec

from glassvec.errors import GlassvecError

_MODULES = {
    "train": ["gensim"],
    "evaluate": ["matplotlib", "sklearn"],
    "minilm": ["huggingface_hub", "onnxruntime", "tokenizers"],
}


def require(extra: str) -> None:
    for module in _MODULES[extra]:
        if find_spec(module) is None:
            raise GlassvecError(f"This command needs {module}. Install it with: pip install 'glassvec[{extra}]'")
