"""JSON goldens that store a text with its embedding: `{"model": ..., "response": ..., "embedding": [...]}`."""

import json
import math
from dataclasses import dataclass
from typing import Any

# Two runs of one model on one text differ by less than this fraction of the vector's length.
_MAX_RELATIVE_ROUNDING_ERROR = 0.01
# The square of a larger component can overflow a float.
_MAX_COMPONENT_MAGNITUDE = 1e150


@dataclass(frozen=True, slots=True)
class EmbeddingGolden:
    model: str
    response: str
    vector: tuple[Any, ...]
    other_fields: str
    """The remaining fields, as JSON."""


EMPTY_GOLDEN = EmbeddingGolden("", "", (), "")


def parse_embedding_golden(text: str) -> EmbeddingGolden | None:
    """Return None if `text` has another form, or has a duplicate key, whose first value would be hidden."""
    try:
        fields = json.loads(text, object_pairs_hook=_require_unique_keys)
    except ValueError, RecursionError:
        return None
    match fields:
        case {"model": str(model), "response": str(response), "embedding": list(vector), **other_fields}:
            # A float rounds away a change in the last digits of a longer number, so those are kept as text.
            exact_fields = json.loads(text, parse_float=_parse_lossless_float)
            other_json = json.dumps({key: exact_fields[key] for key in other_fields}, indent=1, ensure_ascii=False)
            return EmbeddingGolden(model, response, tuple(vector), other_json)
    return None


def _parse_lossless_float(text: str) -> float | str:
    return float(text) if repr(float(text)) == text else text


def _require_unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) != len(pairs):
        raise ValueError("duplicate key")
    return fields


def find_vector_problem(old: EmbeddingGolden, new: EmbeddingGolden) -> str | None:
    """Describe the change of vector, unless a new response, a new model or rounding explains it."""
    if repr(old.vector) == repr(new.vector):  # Unlike `==`, this distinguishes 1, 1.0 and true.
        return None
    if not new.vector:
        return "emptied"
    if not _is_valid_vector(new.vector):
        return "no longer finite, non-zero numbers"
    if not _is_valid_vector(old.vector):
        return "was not a valid vector"
    if old.model != new.model:
        return None
    if len(old.vector) != len(new.vector):
        return f"{len(old.vector):,} → {len(new.vector):,} dimensions"
    max_distance = _MAX_RELATIVE_ROUNDING_ERROR * math.hypot(*old.vector)
    if old.response == new.response and math.dist(old.vector, new.vector) > max_distance:
        return "other values for the same model and response"
    return None


def _is_valid_vector(vector: tuple[Any, ...]) -> bool:
    return any(vector) and all(
        type(value) in (int, float) and abs(value) < _MAX_COMPONENT_MAGNITUDE for value in vector
    )
