"""The embedding and entailment models. Each is loaded on first use."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import batched
from typing import Any

import numpy as np
from numpy.typing import NDArray

from snaptui.config.schema import ModelSettings
from snaptui.core.errors import ModelUnavailableError
from snaptui.core.text import get_first_line
from snaptui.models import ProgressCallback
from snaptui.models.hub import fetch_model

_MAX_PAIR_TOKENS = 512
_ENTAILMENT_BATCH_SIZE = 16
_UNDECIDED_PROBABILITIES = (0.5, 0.0)  # Entailment, contradiction.
_RESERVED_WINDOW_TOKENS = 8  # For special tokens, and for a word that the window boundary splits.
# The log-likelihood ratio by which another language must exceed English. Short English sentences stay below it.
_MIN_NON_ENGLISH_LOG_RATIO = 4.0
_MIN_FREE_GPU_BYTES = 2 * 2**30
_NO_REMOTE_CODE: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}


@dataclass(frozen=True, slots=True)
class _EntailmentClassifier:
    tokenizer: Any
    model: Any
    entailment_index: int
    contradiction_index: int | None


def _select_device() -> str:
    import torch

    if torch.cuda.is_available():
        with suppress(RuntimeError):  # Ollama may have filled the GPU's memory, or this torch may not support the GPU.
            torch.zeros(_MIN_FREE_GPU_BYTES, dtype=torch.uint8, device="cuda")
            return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


@contextmanager
def _prepare_model_load(name: str, on_progress: ProgressCallback) -> Iterator[str]:
    """Yield the directory of the model `name`. An exception in the block becomes a ModelUnavailableError."""
    directory = fetch_model(name, on_progress)
    on_progress(f"Loading {name.rpartition('/')[2]}")
    from transformers.utils import logging

    was_progress_bar_enabled = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        yield str(directory)
    except Exception as error:  # The exception type depends on which of the model's files is invalid.
        raise ModelUnavailableError(
            f"Cannot load the model {name}. Configure another model, or check {directory}. ({get_first_line(error)})"
        ) from error
    finally:
        if was_progress_bar_enabled:  # Under pytest, this setting belongs to the user's process.
            logging.enable_progress_bar()  # type: ignore[no-untyped-call]
    on_progress("")


class LocalTextModels:
    """Implements the `TextModels` protocol of the text analysis."""

    def __init__(self, settings: ModelSettings, on_progress: ProgressCallback) -> None:
        self.is_multilingual = bool(re.search(r"(?i)multilingual|xnli|xlm|mdeberta", settings.entailment))
        self.similarity_threshold = settings.similarity_threshold
        self._settings = settings
        self._on_progress = on_progress

    @cached_property
    def _embedder(self) -> Any:
        with _prepare_model_load(self._settings.embedding, self._on_progress) as directory:
            from sentence_transformers import SentenceTransformer

            return SentenceTransformer(
                directory, device=_select_device(), model_kwargs={"use_safetensors": True}, **_NO_REMOTE_CODE
            )

    @cached_property
    def _classifier(self) -> _EntailmentClassifier:
        device = self._embedder.device
        with _prepare_model_load(self._settings.entailment, self._on_progress) as directory:
            import torch
            from transformers import AutoModelForSequenceClassification, AutoTokenizer

            # bfloat16 is three times faster on a CPU that supports it, and five times slower on one that does not.
            has_bfloat16 = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
            dtype = torch.bfloat16 if has_bfloat16 else torch.float32
            model = AutoModelForSequenceClassification.from_pretrained(
                directory, use_safetensors=True, dtype=dtype, **_NO_REMOTE_CODE
            )
            label_indexes = {label.lower(): index for index, label in model.config.id2label.items()}
            if "entailment" not in label_indexes:
                raise ValueError("its config has no label named entailment")
            tokenizer = AutoTokenizer.from_pretrained(directory, **_NO_REMOTE_CODE)
            return _EntailmentClassifier(
                tokenizer, model.to(device).eval(), label_indexes["entailment"], label_indexes.get("contradiction")
            )

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return a unit vector per text. For a text over the model's input limit, average its windows by length."""
        windows_per_text = [self._split_into_windows(text) for text in texts]
        unique_windows = list({window: None for windows in windows_per_text for window in windows})
        vectors = dict(zip(unique_windows, self.embed_truncated(unique_windows), strict=True))
        sums = np.array(
            [sum(vectors[window] * (len(window) + 1) for window in windows) for windows in windows_per_text], np.float32
        )
        unit_vectors: NDArray[np.float32] = sums / np.linalg.norm(sums, axis=1, keepdims=True)
        return unit_vectors

    def embed_truncated(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return a unit vector per text, ignoring the tokens beyond the model's input limit."""
        return np.asarray(self._embedder.encode(list(texts), normalize_embeddings=True))

    def _split_into_windows(self, text: str) -> list[str]:
        window_tokens = self._embedder.max_seq_length - _RESERVED_WINDOW_TOKENS
        if len(text) <= window_tokens:
            return [text]
        offsets = self._embedder.tokenizer(
            text, add_special_tokens=False, return_offsets_mapping=True, truncation=False, verbose=False
        )["offset_mapping"]
        starts = [0, *(start for start, _ in offsets[window_tokens::window_tokens])]
        return [text[start:end] for start, end in zip(starts, [*starts[1:], len(text)], strict=True)]

    def entail(self, pairs: Sequence[tuple[str, str]]) -> list[tuple[float, float]]:
        """Return the probabilities of entailment and contradiction for each (premise, hypothesis) in `pairs`."""
        import torch

        classifier = self._classifier
        tokenizer, model = classifier.tokenizer, classifier.model
        encodings = [tokenizer(*pair, truncation=False, verbose=False) for pair in pairs]
        token_counts = [len(encoding["input_ids"]) for encoding in encodings]
        # A pair over the input limit stays undecided, because truncation could remove the difference.
        probabilities = [_UNDECIDED_PROBABILITIES] * len(pairs)
        indexes = [index for index, token_count in enumerate(token_counts) if token_count <= _MAX_PAIR_TOKENS]
        for batch in batched(sorted(indexes, key=token_counts.__getitem__), _ENTAILMENT_BATCH_SIZE, strict=False):
            inputs = tokenizer.pad([encodings[index] for index in batch], return_tensors="pt").to(model.device)
            with torch.inference_mode():
                rows = model(**inputs).logits.float().softmax(-1).tolist()
            for index, row in zip(batch, rows, strict=True):
                contradiction = 0.0 if classifier.contradiction_index is None else row[classifier.contradiction_index]
                probabilities[index] = row[classifier.entailment_index], contradiction
        return probabilities

    def is_english(self, text: str) -> bool:
        import py3langid

        log_likelihoods = dict(py3langid.rank(text))
        return bool(max(log_likelihoods.values()) - log_likelihoods["en"] < _MIN_NON_ENGLISH_LOG_RATIO)
