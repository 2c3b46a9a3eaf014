"""The contrast ratio of WCAG, with its transfer function approximated by a gamma."""

from collections.abc import Sequence

_CHANNEL_WEIGHTS = 0.2126, 0.7152, 0.0722
_GAMMA = 2.2
_FLARE = 0.05


def compute_contrast_ratio(first: Sequence[int], second: Sequence[int]) -> float:
    """Return a ratio from 1 to 21. Each color starts with its red, green and blue levels, from 0 to 255."""
    luminances: list[float] = [
        _FLARE + sum(weight * (level / 255) ** _GAMMA for weight, level in zip(_CHANNEL_WEIGHTS, color, strict=False))
        for color in (first, second)
    ]
    return max(luminances) / min(luminances)
