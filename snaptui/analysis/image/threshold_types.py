"""Types and naming conventions for the `thresholds.py` module of each stage.

The suffix of a threshold's name is its unit:

- PIXELS: a length. PIXEL_COUNT: an area. COUNT: a number of other objects.
- TEXT_HEIGHTS: a length in multiples of the screenshot's typical text height, so independent of the device's scale.
- LEVELS: a difference between 8-bit channel values.
- FRACTION: a part of a whole, from 0 to 1. RATIO: any other quotient.
- COVERAGE: a value of `Element.coverage`. SCATTER: a value of `Element.color_scatter`.
- RESIDUAL: a result of `compute_residual`. CORRELATION: a Pearson coefficient.

The values are heuristics, with no recorded derivation. Run `benchmarks/screens/` before and after changing one.
"""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Tolerance:
    """A limit of `absolute + relative * magnitude`."""

    absolute: float
    relative: float

    def get_limit(self, magnitude: float) -> float:
        return self.absolute + self.relative * magnitude


@dataclass(frozen=True, slots=True)
class OpenInterval:
    low: float
    high: float

    def __contains__(self, value: float) -> bool:
        return self.low < value < self.high
