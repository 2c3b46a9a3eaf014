"""Thresholds of the segmentation stage. `threshold_types.py` defines the units."""

from snaptui.analysis.image.threshold_types import OpenInterval, Tolerance

# Edges and text height
EDGE_STEP_LEVELS = 4  # A larger step between adjacent pixels is an edge.
MAX_COMPONENT_COUNT = 30_000  # An image with more edge components is not segmented.
GLYPH_HEIGHT_PIXELS = OpenInterval(6, 71)  # Components of this height are samples for the text height.
MAX_GLYPH_ASPECT_RATIO = 8  # Wider components are not samples.
TEXT_HEIGHT_QUANTILE = 0.6  # The quantile of the sampled heights that is the estimate.
MIN_TEXT_HEIGHT_PIXELS = 10  # Lower bound of the estimate.
MAX_TEXT_HEIGHT_PIXELS = 44  # Upper bound of the estimate.
DEFAULT_TEXT_HEIGHT_PIXELS = 14.0  # The estimate if there are no samples.

# Components
MAX_FILLED_AREA_SQUARE_TEXT_HEIGHTS = 100  # The holes of a larger component are not filled if it is sparse.
SPARSE_COMPONENT_FRACTION = 0.2  # A sparse component covers less of its box.
MIN_CONTAINER_SIDE_PIXELS = 9  # A thinner component cannot contain other components.
MAX_SHADOW_CONTRAST_LEVELS = 12  # Shadows and faint outlines have less contrast.
MAX_SHADOW_GREEN_RANGE_LEVELS = 72  # A cheap test that precedes the contrast test.
SQUARE_TOLERANCE_PIXELS = 1  # The difference between the width and height of a square.
MIN_SQUARE_SIDE_TEXT_HEIGHTS = 0.7  # A smaller square can be punctuation.
MIN_SQUARE_FILL_FRACTION = 0.93  # The part of its box that a square covers.
MIN_BLOCK_HEIGHT_TEXT_HEIGHTS = 1.15  # A taller solid component is a control or an image, not a glyph.
MAX_GLYPH_TEXT_HEIGHTS = 4  # A taller component is never part of a phrase.
MIN_ADJACENT_LETTER_OVERLAP_FRACTION = 0.8  # Of a round letter's height, shared with the next letter.
MAX_ADJACENT_LETTER_GAP_RATIO = 0.2  # The gap to the next letter, relative to the round letter's height.

# Borders
MIN_BORDER_TEXT_HEIGHTS = 1.5  # A shorter component is never a border.
MIN_EMPTY_BORDER_TEXT_HEIGHTS = 3  # A shorter component is a border only if it contains other components.
MAX_ICON_ASPECT_RATIO = 2.4  # A more elongated component is not an icon.
MAX_ICON_TEXT_HEIGHTS = 6.5  # The height of an icon that contains other components.
MAX_EMPTY_ICON_TEXT_HEIGHTS = 3.5  # The height of an icon that contains none.
MIN_RUN_TEXT_HEIGHTS = 1.1  # A straight run is longer than the stem of a letter that touches the border.
MIN_INTERRUPTED_RUN_PIXELS = 3  # The length of a run in a line that text interrupts.
MIN_INTERRUPTED_LINE_TEXT_HEIGHTS = 4  # The total length of the long runs in such a line.
MIN_STRAIGHT_FRACTION = 0.55  # A component with more of its pixels in straight runs is a border.
MIN_RULE_TEXT_HEIGHTS = 8  # A longer straight line is a rule.
MIN_STRAIGHT_FRACTION_WITH_RULE = 0.06  # Replaces MIN_STRAIGHT_FRACTION for a component with a rule.
LETTER_TEXT_HEIGHTS = OpenInterval(0.5, 2)  # The height of a letter inside a border.
MAX_LETTER_HEIGHT_FRACTION = 0.75  # Of the height of the border.
MAX_LETTER_OFFSET_TEXT_HEIGHTS = 0.5  # The vertical distance between the centers of letters in one row.
MIN_LABEL_ASPECT_RATIO = 1.6  # The total width of a row of letters, relative to its height.
MAX_ICON_PART_COUNT = 12  # More letter-sized components than this are text.
MAX_THIN_CORNER_PIXELS = 4  # A corner this thin is a single stroke.
SINGLE_STROKE_VARIATION_LEVELS = Tolerance(12, 2.4)  # Total variation across a stroke, relative to its range.

# Phrases
MAX_PHRASE_GAP_TEXT_HEIGHTS = 0.62  # A wider gap separates phrases.
MAX_WORD_GAP_RATIO = 0.24  # A wider gap, relative to the line height, separates words.
MIN_WORD_GAP_PIXELS = 2.5  # Lower bound of that gap.
MAX_LINE_TEXT_HEIGHTS = 2  # Upper bound of that line height.
MAX_SINGLE_LINE_HEIGHT_RATIO = 1.7  # A taller group, relative to its tallest glyph, has several lines.
MIN_LINE_DISTANCE_TEXT_HEIGHTS = 0.45  # The vertical distance between glyph centers in different lines.
MAX_DIACRITIC_TEXT_HEIGHTS = 0.45  # The height of a row of dots or accents.
MAX_DIACRITIC_GAP_TEXT_HEIGHTS = 0.2  # The gap between that row and its letters.

# Rows of one repeated shape
MIN_REPEAT_HEIGHT_PIXELS = 10  # A shorter row is not split.
REPEAT_ASPECT_RATIO = OpenInterval(2.6, 16)  # The width of the row, relative to its height.
MAX_REPEAT_ASYMMETRY_FRACTION = 0.08  # The mean difference between mirrored columns, relative to the height.
MIN_REPEAT_PERIOD_RATIO = 0.8  # The period, relative to the height.
MAX_REPEAT_PERIOD_RATIO = 1.6  # The longest period that is tried, relative to the height.
MAX_IN_PHASE_MISMATCH_FRACTION = 0.06  # The mask pixels that differ after a shift by the period.
MIN_OUT_OF_PHASE_MISMATCH_FRACTION = 0.25  # The mask pixels that differ after the worst shift.

# Element properties
FULL_COVERAGE = 0.98  # Pixels with this much of the maximum have the foreground color.
VISIBLE_COVERAGE = 0.3  # Pixels with less are shadow or antialiasing.
MIN_UNDERLINED_LINE_PIXELS = 40  # A shorter line has no underline.
MIN_UNDERLINE_PIXELS = 16  # The length of an underline.
MIN_UNDERLINE_CONTRAST_LEVELS = 32  # Its difference from the median color of the line.
MAX_UNDERLINE_GAP_PIXELS = 4  # A longer gap ends an underline.
MIN_UNDERLINE_FRACTION = 0.7  # Of all the columns that differ from the median color.
MIN_SOLID_SIDE_PIXELS = 12  # A thinner element is a stroke.
MIN_SOLID_ASPECT_RATIO = 0.88  # A narrower element can be a glyph.
MIN_SOLID_HULL_FRACTION = 0.96  # The part of its convex hull that a solid element covers.
MIN_SOLID_BOX_FRACTION = 0.68  # The part of its box that this part of the hull covers.
SCATTER_CONTRAST_OFFSET_LEVELS = 16  # Keeps the scatter of a faint element small.
MAX_TWO_TONE_SCATTER = 0.05  # An element with less has only a foreground and a background color.
MIN_TEXT_EXTENT_PIXELS = 4  # The visible height of text.
MIN_TEXT_ASPECT_RATIO = 1.25  # The visible width of text, relative to its height.
MAX_SHORT_TEXT_ASPECT_RATIO = 2  # Narrower text must also have little scatter.
MAX_SHORT_TEXT_SCATTER = 0.055  # The limit for such text.
MAX_BUTTON_ASPECT_RATIO = 2.6  # A narrower solid element is a button or an image, unless it is small.
MAX_SOLID_TEXT_HEIGHT_PIXELS = 14  # Text this small can be as dense as a solid element.
STROKE_COVERAGE = 0.45  # The binarization level for counting strokes.
GLYPH_COVERAGE = 0.55  # The binarization level for counting glyphs.
MIN_TEXT_GLYPH_COUNT = 2  # Separate glyphs in text.
MIN_TEXT_STROKE_COUNT = 3  # Strokes that the densest pixel row of text crosses.
MIN_TEXT_STROKE_RATIO = 0.9  # The same strokes, relative to the aspect ratio.
MIN_TEXTURE_SIDE_PIXELS = 20  # A smaller region is never a photo.
MIN_TEXTURE_FRACTION = 0.4  # The pixels of a photo that differ from both their right and their lower neighbor.
