"""all-MiniLM-L6-v2, the neural baseline for articles. It is slow, so each text's vector is kept on disk."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cached_property
from itertools import groupby
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import CompiledTokenizer, Tokenizer, Truncation
from xxhash import xxh3_128

from glassvec.arrays import Array
from glassvec.errors import GlassvecError, InputError
from glassvec.progress import Progress, silent

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_NETWORK, _TOKENIZER = "onnx/model.onnx", "tokenizer.json"
_TOKENS, _BATCH = 256, 8


def download() -> Path:
    """The folder in which the Hugging Face client keeps the model."""
    from huggingface_hub import hf_hub_download

    try:
        return [Path(hf_hub_download(REPOSITORY, name)) for name in (_NETWORK, _TOKENIZER)][-1].parent
    except Exception as error:  # The client raises its own errors, httpx's and the system's.
        raise GlassvecError(f"Cannot download {REPOSITORY}. Give a copy with --minilm-folder. ({error})") from None


class MiniLM:
    def __init__(self, folder: Path, cache: Path, threads: int = 0) -> None:
        """With no `threads`, it uses every core."""
        self._network, self._vocabulary, self._threads = folder / _NETWORK, folder / _TOKENIZER, threads
        if not (self._network.is_file() and self._vocabulary.is_file()):
            raise InputError(f"{folder} must hold {_NETWORK} and {_TOKENIZER}, as {REPOSITORY} does.")
        name = xxh3_128(self._network.read_bytes() + self._vocabulary.read_bytes()).hexdigest()
        cache.mkdir(parents=True, exist_ok=True)
        self._store = cache / f"{name}.sqlite"

    def embed(self, texts: Sequence[str], progress: Progress = silent) -> Array:
        """A row of unit length for each text. An interrupted run keeps what it has done."""
        keys = [xxh3_128(text.encode()).digest() for text in texts]
        with closing(sqlite3.connect(self._store, timeout=60)) as store:
            store.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
            found = dict(row for key in keys for row in store.execute("SELECT * FROM vectors WHERE key = ?", [key]))
            missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in found}
            with progress("Embedding with MiniLM", len(missing)) as advance:
                for batch in self._batches(missing):
                    new = dict(zip(batch, map(bytes, self._run(np.array([*batch.values()], np.int64))), strict=True))
                    with store:
                        store.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", new.items())
                    found |= new
                    advance(len(new))
        return np.array([np.frombuffer(found[key], np.float32) for key in keys])

    def _batches(self, texts: dict[bytes, str]) -> Iterator[dict[bytes, list[int]]]:
        """Token ids. The texts of a batch have one length, so nothing is padded."""
        tokens = {key: self._tokenizer.encode(text).ids for key, text in texts.items()}
        for _, group in groupby(sorted(tokens, key=lambda key: len(tokens[key])), lambda key: len(tokens[key])):
            keys = list(group)
            for start in range(0, len(keys), _BATCH):
                yield {key: tokens[key] for key in keys[start : start + _BATCH]}

    def _run(self, ids: Array) -> Array:
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        means = self._session.run(None, inputs)[0].mean(axis=1)
        return np.asarray(means / np.linalg.norm(means, axis=1, keepdims=True), np.float32)

    @cached_property
    def _tokenizer(self) -> CompiledTokenizer:
        tokenizer = Tokenizer.from_file(str(self._vocabulary))
        tokenizer.truncation, tokenizer.padding = Truncation(_TOKENS), None
        return tokenizer.compile()

    @cached_property
    def _session(self) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self._threads
        return onnxruntime.InferenceSession(self._network, options, ["CPUExecutionProvider"])
