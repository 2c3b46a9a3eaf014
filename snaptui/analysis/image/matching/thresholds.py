"""Thresholds of the matching stage. `threshold_types.py` defines the units."""

from snaptui.analysis.image.threshold_types import OpenInterval, Tolerance

# Residuals that are attributed to rasterization
MAX_STATIC_RESIDUAL = 0.11  # In any element.
MAX_MOVED_RESIDUAL = 0.145  # In an element that moved, possibly by a fraction of a pixel.
MAX_RERASTERIZED_RESIDUAL = 0.19  # Only if the other elements show that the rasterizer changed.
MAX_SAME_RASTERIZER_RESIDUAL = 0.02  # A larger median residual shows that the rasterizer changed.
MAX_RESIDUAL_TO_MEDIAN_RATIO = 2.6  # An element's residual, relative to that median.
MIN_MEDIAN_SAMPLE_COUNT = 3  # With fewer matches, the median is taken as 0.
MIN_MEDIAN_SAMPLE_SIDE_PIXELS = 7  # Thinner elements are not samples.
OCR_MATCH_RESIDUAL = 0.03  # For lines that OCR found equal: implies a new rasterizer, but hides no color change.
MIN_MOVED_SHIFT_PIXELS = 0.6  # A larger horizontal shift allows MAX_MOVED_RESIDUAL.
MIN_REWEIGHTING_COLOR_LEVELS = 40  # A rasterizer can change the stroke weight of text whose color changes this much.
MAX_SAME_COLOR_LEVELS = 4  # A larger difference is a different color.
MAX_SAME_WIDTH_PIXELS = 1  # Only a different rasterizer changes the width of equal text by more.

# Candidates for foreground elements
MAX_NEAREST_CANDIDATE_COUNT = 4  # The nearest elements of similar size that are compared.
MAX_IDENTICAL_CANDIDATE_COUNT = 8  # The nearest identical elements that are compared in addition.
CANDIDATE_WIDTH_PIXELS = Tolerance(4, 0.08)  # The difference in width, relative to the old width.
CANDIDATE_HEIGHT_PIXELS = Tolerance(3, 0.12)  # The difference in height, relative to the old height.
MIN_UNIQUE_ASPECT_RATIO = 1.5  # A wider element that occurs once in each image matches at any distance.
MIN_UNIQUE_HEIGHT_PIXELS = 7  # The height of such an element.
MIN_DISTINCTIVE_ASPECT_RATIO = 2  # Elements this wide are matched first.
MAX_WORD_OFFSET_TEXT_HEIGHTS = 2.5  # The vertical distance of a word from its predicted position.
MAX_DOT_SIDE_PIXELS = 8  # Elements this small all resemble each other.
MAX_DOT_DISTANCE_PIXELS = 24  # The distance of such an element from its predicted position.
MAX_MERGED_TEXT_HEIGHTS = 6  # A taller cluster is not compared as one element.
MAX_RECOLORED_OFFSET_RATIO = 0.2  # The offset of a recolored graphic, relative to its height.
MIN_CLAIMED_OVERLAP_FRACTION = 0.5  # The part of a copy, on each axis, that an existing match covers.
MAX_SAME_SHIFT_PIXELS = 2  # Shifts that differ by more belong to different elements.

# Row alignment
MAX_ANCHOR_HEIGHT_PIXELS = 100  # A taller element is not a phrase.
MAX_ANCHOR_LOG_RATIO = 0.35  # The absolute logarithm of the ratio of two phrases' widths, and of their heights.
MIN_ANCHOR_CORRELATION = 0.7  # Between their thumbnails.
MIN_MOVED_PHRASE_CORRELATION = 0.9  # The same, for a phrase that moved to another column.
MIN_ANCHOR_LEAD_CORRELATION = 0.03  # An anchor's correlation minus that of the next candidate.

# Displacement field
NEIGHBOR_COUNT = 4  # The nearest matches that predict a shift.
CANDIDATE_NEIGHBOR_COUNT = 2  # The same, when ranking the candidates for a foreground element.
VERTICAL_DISTANCE_RATIO = 4  # The weight of vertical distance: a row moves as one more often than a column.
MIN_REDISTRIBUTION_PIXELS = 2  # The range of horizontal shifts if column widths changed.

# Candidates for border segments. A cost is a weighted distance.
MAX_SEGMENT_CANDIDATE_COUNT = 12  # The candidates of lowest cost that are compared.
LENGTHWISE_COST_RATIO = 0.15  # The weight of an endpoint's offset along a line.
CROSSWISE_COST_RATIO = 0.5  # The weight of any other offset.
NEIGHBOR_RANK_COST_PIXELS = 0.2  # Prefers the shift of a nearer neighbor.
MAX_RESIZE_COST_TEXT_HEIGHTS = 2  # Upper bound of the cost for a resized border.
MAX_RESTYLED_COST_TEXT_HEIGHTS = 4  # The cost limit for a candidate with different pixels.
CORNER_SIZE_PIXELS = Tolerance(3, 0.2)  # The size difference of such a corner, relative to its long side.
MAX_CORNER_DISTANCE_RATIO = 10  # Its distance, relative to that tolerance.

# Residual computation
EXTENT_HEIGHT_TOLERANCE_PIXELS = 2  # The difference in visible height between equal elements.
EXTENT_WIDTH_PIXELS = Tolerance(2, 0.04)  # The difference in visible width, relative to the old width.
MIN_LINE_ASPECT_RATIO = 3  # Wider text is a line, whose change in length must be explained.
MAX_SAME_FILL_LEVELS = 8  # A solid element whose fill differs more is compared by outline and interior.
MIN_WEIGHT_CHANGE_FRACTION = 0.1  # The change in total coverage caused by a different font weight.
MIN_WEIGHT_WIDENING_FRACTION = 0.012  # The accompanying change in width, relative to the old width.
MIN_WEIGHT_WIDENING_PIXELS = 1.5  # Lower bound of that change in width.
MAX_SIMILAR_COLOR_LEVELS = 16  # With a larger color change, MAX_RECOLORED_GAIN_RATIO applies.
MAX_GAIN_RATIO = 1.25  # The quotient of the total coverages of equal elements.
MAX_RECOLORED_GAIN_RATIO = 1.43  # The same, for different colors.
NEGLIGIBLE_RESIDUAL = 0.055  # Below this, no better alignment is searched for.
MAX_ALIGNED_PIXEL_COUNT = 120_000  # Larger elements are too slow to align piecewise.
GLYPH_OFFSET_PIXELS = Tolerance(1.25, 0.5)  # The offset of a glyph, relative to the difference in line width.
MAX_GLYPH_OFFSET_PIXELS = 4  # Upper bound of that offset.
GLYPH_WINDOW_RATIO = 0.5  # The width that is aligned as one piece, relative to the height.
MIN_GLYPH_WINDOW_PIXELS = 5  # Lower bound of that width.
SOLID_SIZE_PIXELS = Tolerance(2, 0.12)  # The size difference of solid elements, relative to the short side.
SOLID_OUTLINE_TOLERANCE_PIXELS = 3  # The thickness of a difference between their masks.
INTERIOR_KERNEL_PIXELS = 7  # The erosion kernel that removes the antialiased outline.
MIN_INTERIOR_FRACTION = 0.25  # The part of the mask that must remain.
MAX_SAME_INTERIOR_LEVELS = 2  # Interiors that differ no more are equal.
COLOR_MAP_RESIDUAL_RATIO = 0.7  # Converts a color map error to a residual.
COLOR_MAP_RIDGE_SQUARE_LEVELS = 0.5  # Regularization for each sample, so that rounding errors are not amplified.
MIN_COLOR_MAP_RANGE_LEVELS = 24  # Lower bound of the range that normalizes the error.

# Lines that differ throughout
LINE_WINDOW_RATIO = 0.7  # The width of a compared window, relative to the line height.
MIN_LINE_WINDOW_PIXELS = 6  # Lower bound of that width.
MIN_LINE_WINDOW_COUNT = 3  # The windows that must fit in the line, and that must differ.
MIN_DIFFERENT_WINDOW_FRACTION = 0.6  # The part of the nonblank windows that must differ.
LINE_HEIGHT_TOLERANCE_PIXELS = 4  # The difference in height between the lines.
LINE_SEARCH_PIXELS = 4  # The search distance for a window, in addition to the difference in width.
MAX_BLANK_WINDOW_COVERAGE = 0.2  # Relative to the line's maximum.
MAX_SAME_WINDOW_COVERAGE = 0.06  # The difference between equal windows, relative to the line's maximum.

# Recolored graphics
MIN_OUTLINE_SIDE_PIXELS = 12  # Smaller regions have too few edges to compare.
MIN_STRONG_EDGE_LEVELS = 16  # A larger step must exist in both images.
MIN_STRONG_EDGE_FRACTION = 0.12  # Raises that limit, relative to the largest step.
MIN_RETAINED_EDGE_LEVELS = 2  # A smaller step is a lost edge.
MAX_LOST_EDGE_FRACTION = 0.03  # Of the strong edge pixels.
SIDE_PIXELS_PER_LOST_EDGE = 12  # One lost edge pixel is allowed for each such length of the short side.
LOST_EDGE_PIXEL_COUNT_BOUNDS = 2, 6  # Bounds of that allowance.
MAX_EDGE_DENSITY_FRACTION = 0.33  # Photos and small text have edges nearly everywhere, so agreement proves nothing.
MIN_COLOR_MAP_SIDE_PIXELS = 6  # Smaller regions have too few colors to fit a map.
MAX_COLOR_MAP_ERROR_FRACTION = 0.06  # Of the color range.

# Template matching
MAX_SHIFTED_TEMPLATE_PIXEL_COUNT = 60_000  # A larger element is searched for only at its original position.
RESAMPLING_ERROR_LEVELS = Tolerance(3, 0.1)  # The error of a subpixel shift, relative to the local contrast.
PHOTO_RESAMPLING_ERROR_LEVELS = Tolerance(3, 0.2)  # The same, for a photo.
LOCAL_CONTRAST_KERNEL_PIXELS = 9  # The window for that local contrast.
HALF_PIXEL_ERROR_LEVELS = 2  # The error allowed in addition to half of the gradient.
STRETCH_PIXELS = Tolerance(3, 0.08)  # The change in width of a stretched element, relative to the old width.
MAX_STRETCH_ERROR_LEVELS = 8  # The difference between its distinct columns.

# Toggle switches
TOGGLE_ASPECT_RATIO = OpenInterval(1.3, 2.7)  # Width relative to height.
TOGGLE_HEIGHT_PIXELS = OpenInterval(11, 141)  # The height of the box.
MIN_TOGGLE_FILL_FRACTION = 0.42  # The part of the box that the mask covers.
CONTROL_SIZE_PIXELS = Tolerance(2, 0.2)  # The size difference between states, relative to the short side.
KNOB_X_RATIOS = 0.38, 0.62, 7  # First value, last value and count of the search grid, relative to the height.
KNOB_Y_RATIOS = 0.42, 0.54, 4  # The same, for the center's y coordinate.
KNOB_RADIUS_RATIOS = 0.22, 0.48, 10  # The same, for the radius.
KNOB_INTERIOR_FRACTION = 0.55  # Of the radius. The knob must be uniform on this circle.
TRACK_SAMPLE_FRACTIONS = 0.45, 0.55  # Of the width after the knob. The track must be uniform at these points.
MIN_KNOB_EDGE_LEVELS = 8  # The gradient on the outline of a knob.
MAX_TRACK_GRADIENT_LEVELS = 24  # The gradient on a uniform track.
KNOB_FRONT_RADIANS = 0.9  # The outline must be complete within this angle of the direction of the track.
MIN_KNOB_OUTLINE_FRACTION = 0.7  # The part of the whole outline that must be visible.
MIN_KNOB_SCORE_DIFFERENCE_RATIO = 0.02  # Between the two ends. A score is a radius relative to the height.
