"""Thresholds of the classification stage, by module. `threshold_types.py` defines the units."""

from snaptui.analysis.image.threshold_types import OpenInterval, Tolerance

# classify.py
CONTEXT_PIXELS = 240  # The unchanged rows that are analyzed above and below the changed rows.
LOSSY_NOISE_LEVELS = 14  # The noise that is ignored if either image is lossy.
LOSSY_BACKGROUND_NOISE_LEVELS = 3  # The same, in regions without edges.
MIN_LOSSY_CONTRAST_LEVELS = 28  # A smaller step or color change in a lossy image can be noise.
MIN_RECOMPRESSED_EDGE_FRACTION = 0.8  # The edge pixels that recompression changes.
RECOMPRESSION_WINDOW_PIXELS = 24  # Compression artifacts cancel out over this window.
MAX_RECOMPRESSION_BIAS_LEVELS = 3  # The mean change that remains in the window.
MAX_STATIC_LINE_OFFSET_PIXELS = 2  # The pixels of a line that moved further are not compared by position.
COLOR_CONTAINMENT_MARGIN_PIXELS = 3  # A color change this near to another change is part of it.
MAX_CANVAS_MARGIN_TEXT_HEIGHTS = 1.5  # A smaller change in image size is padding.

# density.py
MIN_DENSITY_RATIO = 1.2  # The larger width, relative to the smaller.
DENSITY_HEIGHT_FRACTION = 0.25  # The difference in height after scaling, as from an added row.
MIN_DENSITY_CORRELATION = 0.8  # Between the edges of both images after scaling.
DENSITY_BLUR_PIXELS = 2  # The sigma of the blur that makes this correlation tolerate rounded positions.
DENSITY_BAND_PIXELS = 48  # The height of the bands that are correlated separately.
DENSITY_SEARCH_PIXELS = 96  # The vertical offset of such a band, as below an added row.
MIN_RESIZED_CONTENT_FRACTION = 0.5  # The part of the image that a graphic covers if it is the whole content.
ROUNDED_POSITION_PIXELS = Tolerance(2, 0.005)  # The offset caused by rounding lengths, relative to the y coordinate.
RESAMPLED_MASS_FRACTION = 0.15  # The change in color mass from resampling and hinting.
MAX_RESAMPLED_STROKE_LEVELS = 64  # The apparent color change of a thin stroke at another density.

# region_change.py
MATCH_CONTAINMENT_MARGIN_PIXELS = 2  # A match this near to the box of a change is part of it.

# unmatched_elements.py
MAX_CLIPPED_ERROR_LEVELS = 8  # The difference in the visible part of an element that moved out of the image.
CLUSTER_MARGIN_TEXT_HEIGHTS = 0.5  # The horizontal margin within which words form one cluster.
MIN_SAME_ROW_FRACTION = 0.6  # The vertical overlap of a removed and an added label, relative to the taller.
MAX_LABEL_SHIFT_TEXT_HEIGHTS = 16  # The horizontal gap between them.
MIN_RESIZE_TEXT_HEIGHTS = 0.4  # A replacement with a larger size difference can displace other elements.
MIN_PICTURE_TEXT_HEIGHTS = 2.4  # Both sides of a picture are longer. Both sides of an icon are shorter.
MIN_SAME_SHAPE_CORRELATION = 0.86  # After scaling both elements to one size.
MAX_UNIFORM_SCALE_TEXT_HEIGHTS = 2.6  # A smaller outline icon must scale equally on both axes.
UNIFORM_SCALE_FRACTION = 0.12  # The difference between its two scale factors.
MAX_SAME_SIZE_PIXELS = 1  # A larger size difference is a resize.
MIN_STRETCH_PIXELS = 4  # The size difference of a filled shape that changed on one axis.
MIN_FILLED_FRACTION = 0.95  # The part of its box that a filled shape covers.
MAX_STRETCHED_COLOR_LEVELS = 24  # The color difference of a stretched shape.
MAX_ROW_GAP_TEXT_HEIGHTS = 0.5  # Additions or removals with a smaller vertical gap are one row.

# text.py
MAX_TEXT_LINE_TEXT_HEIGHTS = 5  # A taller element is not text.
SIMILAR_TEXT_HEIGHT_RATIO = OpenInterval(0.7, 1.4)  # A height, relative to that of text in the other image.
MAX_STROKE_WIDTH_RATIO = 1.7  # A bolder element at the end of a phrase, relative to the words, is an icon.
STROKE_COVERAGE = 0.5  # Pixels with more belong to a stroke.
MAX_END_LETTER_ASPECT_RATIO = 0.85  # A narrower element at the end of a phrase is a letter.
MAX_LETTER_GAP_RATIO = 0.35  # So is one with a smaller gap to a word, relative to the word's height.
LETTER_HEIGHT_TOLERANCE_PIXELS = 1  # The height by which such a letter can exceed the word.
MAX_SINGLE_LETTER_ASPECT_RATIO = 0.8  # The width of a letter outside a phrase, relative to its height.
SINGLE_LETTER_TEXT_HEIGHTS = OpenInterval(0.6, 1.1)  # The height of such a letter.
LINE_HEIGHT_TOLERANCE_PIXELS = 2  # An element that replaces text of this similar height is text.
MIN_REWRAP_TEXT_HEIGHTS = 0.7  # A larger change in height is a different number of lines.
MAX_RERASTERIZED_TEXT_RESIDUAL = 0.34  # Text that differs less can be the same text from another rasterizer.
MIN_FONT_WIDENING_PIXELS = 2  # The change in width caused by a different font size.
MIN_FONT_WIDENING_FRACTION = 0.04  # The same, relative to the old width.
MIN_RESIZED_TEXT_CORRELATION = 0.8  # After scaling both lines to one size.
MIN_FONT_WEIGHT_FRACTION = 0.2  # The change in total coverage caused by a different font weight.
MIN_WEIGHT_WIDTH_PRODUCT_RATIO = -0.005  # Weight change times width change. It is below 0 to allow for noise.
MIN_SAME_LINE_FRACTION = 0.5  # The vertical overlap of changes in one line, relative to the shorter box.
MIN_RESIZED_LINE_COUNT = 2  # The changed lines that imply a different font size.
MIN_RESIZED_LINE_FRACTION = 0.75  # abs(grown line count - shrunk line count), relative to the changed line count.
MIN_RESTYLED_LINE_COUNT = 5  # The changed lines that imply a different typeface.
RESTYLED_WIDTH_RATIO = OpenInterval(0.7, 1.4)  # The new width of each such line, relative to the old.
MIN_REHINTED_LINE_FRACTION = 0.6  # The changed lines that differ only slightly if the font is the same.
MAX_REHINTED_WIDENING_FRACTION = 0.03  # The median change in width of those lines.
MAX_UNCHANGED_LINE_RATIO = 0.25  # The matched text elements, relative to the changed lines.

# movement.py
MIN_MOVABLE_SEGMENT_PIXELS = 2  # A thinner segment has only one side of an edge.
MIN_MOVABLE_CORNER_PIXELS = 3  # The short side of a corner whose position is reliable.
SNAP_PIXELS = 1  # The offset caused by snapping to the pixel grid.
MAX_RECOLORED_SHIFT_PIXELS = 2  # The apparent shift of a graphic on a different background.
MAX_SUBPIXEL_SHIFT_PIXELS = 0.75  # A smaller centroid shift is rasterization.
RERASTERIZED_TEXT_SHIFT_PIXELS = Tolerance(1.5, 0.02)  # Its horizontal limit for text, relative to the width.
MAX_SAME_RASTERIZER_RESIDUAL = 0.02  # An element with a larger residual was rasterized differently.
MAX_LINE_SHIFT_PIXELS = 0.7  # A smaller crosswise shift of a line is rasterization.
RESTYLED_BORDER_TEXT_HEIGHTS = 0.5  # The apparent offset of a border that has different colors.
MIN_LAYOUT_ELEMENT_TEXT_HEIGHTS = 0.6  # Smaller elements are not tested for layout changes.
ORDER_INSET_PIXELS = 1.5  # Boxes shrink by this much before they are tested for overlap.
MAX_SPACING_TEXT_HEIGHTS = 4  # A longer move, relative to the neighbors, is a layout change.
DISPLACEMENT_ABOVE_TEXT_HEIGHTS = 4  # A change can displace elements this far above it.
DISPLACEMENT_ROW_TEXT_HEIGHTS = 2  # The vertical margin of the row in which a change can displace elements.
DISPLACEMENT_TOLERANCE_PIXELS = 2  # The precision of a displacement.
MAX_SHIFT_COUNT_PER_CHANGE = 2  # The distinct vertical shifts that one addition or removal explains.
BORDER_SPACING_RATIO = 2  # The offset of a border that spacing explains, relative to the range of shifts.
BORDER_SPACING_TEXT_HEIGHTS = 0.8  # Added to that offset.
MIN_BAR_SIDE_PIXELS = 6  # A thinner empty box is a rule.
BAR_SIZE_TOLERANCE_PIXELS = 2  # A larger size difference is a resize.

# borders.py
MIN_VISIBLE_BORDER_CONTRAST_LEVELS = 56  # A fainter border can be invisible in another theme.
MAX_SHADOW_CONTRAST_LEVELS = 12  # A fainter segment is a shadow.
MIN_SEGMENT_PIXELS = 4  # Shorter unmatched segments are ignored.
ADJACENCY_TEXT_HEIGHTS = 1.5  # A segment this near to another change is part of it.
MIN_SIGNIFICANT_LINE_TEXT_HEIGHTS = 2  # Movement can make a shorter line appear or disappear.
MIN_SIGNIFICANT_CORNER_TEXT_HEIGHTS = 0.45  # The same for a corner of a matched border.
MIN_STRONG_STEP_FRACTION = 0.7  # A strong step, relative to the segment's largest step.
MAX_MISSING_STEP_FRACTION = 0.02  # The strong steps that the other image can lack.
MAX_RULE_THICKNESS_TEXT_HEIGHTS = 0.5  # A thicker border is a panel.
MIN_RULE_THICKNESS_PIXELS = 3  # A thinner segment is a step between two backgrounds.
MAX_BUTTON_HEIGHT_RATIO = 4  # The height of a button, relative to its label.
MIN_REPLACED_AREA_FRACTION = 0.5  # The area that a graphic shares with the border that replaces it, of the larger.
SURROUND_MARGIN_PIXELS = 3  # The margin in which a segment's background is compared.
MIN_CHANGED_SURROUND_FRACTION = 0.4  # The pixels that differ if that background changed.
MIN_EDGE_GRADIENT_LEVELS = 3  # A region with a smaller gradient has no edge.
MAX_GRADIENT_DIFFERENCE_FRACTION = 0.5  # Between the normalized gradients of equal edges.
MIN_LINE_WIDTH_CHANGE_PIXELS = 0.7  # A smaller change is rasterization.
MIN_SHAPED_CORNER_PIXELS = 5  # Smaller corners are not compared by shape.
MIN_SAME_CORNER_CORRELATION = 0.85  # Between the gradients of corners with the same shape.
MIN_RECOLORED_CORNER_CORRELATION = 0.6  # The same, for corners with different colors.

# colors.py
MAX_LISTED_COLOR_COUNT = 3  # More color pairs are reported as one finding.
MIN_LEGIBLE_CONTRAST_RATIO = 3  # WCAG's minimum for large text and icons.
MIN_KEPT_CONTRAST_FRACTION = 0.75  # An element that already had a low contrast must lose more to be reported.
ROUNDING_LEVELS = 1  # The color of a stroke is rounded according to its subpixel position.
RASTERIZER_COLOR_TOLERANCE_LEVELS = 6  # Each rasterizer darkens text differently.
MIN_RASTERIZER_COLOR_RESIDUAL = 0.01  # That tolerance applies to elements with a larger residual.
RERASTERIZED_FILL_LEVELS = 3  # The tolerance for the fill of an element that was rasterized differently.
MIN_MEAN_COLOR_CHANGE_LEVELS = 0.4  # The change in the mean color of a solid element.
MIN_FILL_FRACTION = 0.2  # A color that covers more of an element is a fill.
COLOR_MASS_FRACTION = Tolerance(0.012, 3)  # The change in color mass from rasterization, relative to the residual.
NEW_BACKGROUND_STROKE_LEVELS = 12  # The apparent color change of a thin stroke on a different background.
MIN_FULL_COLOR_PIXEL_COUNT = 4  # The fully covered pixels of a thick stroke.
MIN_FULL_COLOR_FRACTION = 0.15  # The same, relative to all stroke pixels.
MIN_STROKE_MASS_LEVEL_PIXELS = 8  # A line with less is a step between two backgrounds.
MIN_UNDERLINE_CHANGE_LEVELS = 24  # The color change of an underline.
MIN_STEP_EDGE_LENGTH_PIXELS = 9  # The length of a step that is compared by its two sides.
MIN_SIDE_CHANGE_LEVELS = 4  # The color change of one of those sides.
MIN_SHIFTED_MASS_FRACTION = 0.7  # The smaller stroke mass of a shifted line, relative to the larger.
MIN_SHIFTED_BALANCE_FRACTION = 0.3  # The smaller of its gain and loss, relative to the larger.
MAX_SHIFTED_SURROUND_LEVELS = 6  # The change beside it, summed over the channels.
MAX_BLENDED_COLOR_LEVELS = 64  # The difference between a thin stroke's color and the full color.
MIN_BLENDED_DIRECTION_COSINE = 0.97  # The cosine between their changes.

# local_differences.py
MAX_PATCH_COUNT = 24  # The differing patches that are examined in one element.
MIN_PATCH_PIXEL_COUNT = 8  # Smaller patches are ignored.
MAX_RECOLOR_ERROR_FRACTION = 0.03  # The squared error of a proportional fit, relative to the squared change.
RECOLOR_ROUNDING_SQUARE_LEVELS = 0.3  # The squared rounding error that is allowed for each pixel.
MIN_RECOLORED_STROKE_FRACTION = 0.75  # The stroke pixels of a patch that must change.
MIN_RECOLORED_THIN_STROKE_FRACTION = 0.95  # The same, for a thin patch.
MAX_THIN_PATCH_PIXELS = 4  # The short side of a thin patch.
MIN_SHIFTED_PATCH_LEVELS = 8  # The difference that a shifted stroke causes.
MAX_SHIFTED_ERROR_LEVELS = 2  # The difference that remains after the shift is undone.
MAX_SHIFTED_ERROR_FRACTION = 0.02  # The pixels that can exceed that difference.

# background.py
SHADOW_MARGIN_TEXT_HEIGHTS = 1 / 3  # The margin that excludes the shadow of an explained region.
MAX_REGION_COUNT = 400  # The largest regions that are examined.
MIN_REGION_PIXEL_COUNT = 12  # Smaller regions are not color changes.
MAX_SAMPLE_PIXEL_COUNT = 20_000  # Larger regions are subsampled.
MIN_SMOOTH_PICTURE_TEXT_HEIGHTS = 2  # The short side of a picture without edges.
MIN_SMOOTH_PICTURE_RANGE_LEVELS = 24  # Its color range, between the quantiles below.
COLOR_RANGE_QUANTILES = 0.05, 0.95  # Excludes outliers from that range.
MAX_SAME_PICTURE_ERROR_FRACTION = 0.25  # A larger color map error is a different picture.
MIN_UNIFORM_FRACTION = 0.8  # The part of a uniform region that has its dominant color.
MIN_BACKGROUND_WIDTH_FRACTION = 0.9  # A wider region, relative to the image, is called the background.
MIN_BACKGROUND_HEIGHT_FRACTION = 0.3  # Required in addition if elements moved.
MAX_SHADOW_ROUNDING_LEVELS = 3  # The change in a blur that was rounded differently.
SHADOW_SURROUND_KERNEL_PIXELS = 5  # The dilation kernel that gives the surround of a region.
MIN_UNCHANGED_SURROUND_FRACTION = 0.1  # The part of a shadow band's surround that is flat and unchanged.
UNIFORM_KERNEL_PIXELS = 7  # A pixel is uniform if this window has one color.
MAX_COLOR_PAIR_COUNT = 32  # The most frequent color pairs that are examined if elements moved.
MIN_COLOR_PAIR_SQUARE_TEXT_HEIGHTS = 1  # The area of such a pair.
MIN_EXCLUSIVE_COLOR_RATIO = 20  # The area of a color that is exclusive to one image, relative to the other.
MAX_SHADE_LEVELS = 16  # Overlapping shadows can produce a color this near to the background.

# unexplained_pixels.py
UNEXPLAINED_LEVELS = Tolerance(4, 2)  # The ignored difference, relative to the lossy noise.
RESAMPLING_GRADIENT_EIGHTHS = 5  # Resampling can change a pixel by this many eighths of the local gradient.
RESAMPLING_LEVELS = Tolerance(6, 1)  # Added to that part, relative to the lossy noise.
MATCH_MARGIN_PIXELS = 2  # The margin that is excluded around a matched element.
MIN_REQUIRED_EDGE_LEVELS = 56  # A larger step must exist in both images.
EDGE_SEARCH_PIXELS = 5  # The window, across the edge, in which it is searched for.
MAX_FAINT_PIXEL_LEVELS = 32  # Smaller differences are described as faint.

# animation.py
MIN_FADED_FOREGROUND_COLOR_COUNT = 3  # The color pairs in a fade that has no fill.
BACKDROP_MARGINS_PIXELS = 4, 12, 32  # The distances at which the backdrop is sampled, to get past a shadow.
MIN_FADED_FRACTION = 0.6  # The color pairs that must fit one opacity.
MIN_FADED_FOREGROUND_FRACTION = 0.9  # The same, for a fade that has no fill.
MIN_FADE_CONTRAST_LEVELS = 40  # The Euclidean distance from the backdrop at which opacity is measurable.
FADE_ERROR_LEVELS = Tolerance(3, 0.05)  # The error of the blend, relative to the contrast.
OPACITY_FRACTION = OpenInterval(0.08, 0.9)  # The opacities that are reported.
MIN_FADE_COLOR_RANGE_LEVELS = 60  # Colors in a smaller range are shades of one color.
SINGLE_COLOR_OPACITY_FRACTION = OpenInterval(0.2, 0.8)  # The opacities that are reported for one color.
MIN_SINGLE_COLOR_CONTRAST_LEVELS = 120  # The contrast of that color.
MAX_SLIDE_SHIFT_RANGE_PIXELS = 1.5  # The range of shifts among elements that move together.
MAX_SLIDE_CONTRAST_RANGE_RATIO = 0.15  # The range of their contrast ratios.
SAME_CONTRAST_RATIO = OpenInterval(0.93, 1.07)  # The mean contrast ratio of elements that did not fade.
SLIDE_MARGIN_TEXT_HEIGHTS = 2  # The margin of the reported box.
MIN_SPINNER_PIXELS = 8  # The short side of a spinner.
MIN_SPINNER_COVERAGE = 0.06  # Pixels with more belong to the ring.
SPINNER_RADIUS_BIN_COUNT = 12  # The radial resolution of the polar image.
SPINNER_CENTER_BIN_COUNT = 5  # The inner bins, which must be empty.
MAX_SPINNER_CENTER_COVERAGE = 0.2  # The limit for those bins.
SPINNER_STEP_DEGREES = 5  # The angular resolution of the polar image.
SPINNER_RADIUS_TOLERANCE_PIXELS = 1.5  # The difference between the radii.
MIN_SPINNER_CORRELATION = 0.88  # At the best angle.
MIN_SPINNER_CORRELATION_INCREASE = 0.02  # The correlation at the best angle minus that at 0 degrees.

# controls.py
MAX_CONTROL_TEXT_HEIGHTS = 3.6  # The height of a toggle or check box.
MAX_CHECK_BOX_TEXT_HEIGHTS = 2.8  # The height of a check box or radio button.
CHECK_BOX_SQUARE_TOLERANCE_PIXELS = 2  # The difference between its width and height.
MAX_CHECK_BOX_SCATTER = 0.08  # Reordered squares with a larger color_scatter can be photos instead of check boxes.
MAX_UNIFORM_CENTER_LEVELS = 16  # The color range of a center without a check mark.
MAX_EMPTY_CENTER_LEVELS = 48  # The difference between an empty center and the background.
MIN_HIGHLIGHT_PADDING_PIXELS = 4  # The size by which a highlight exceeds its label.
MAX_HIGHLIGHT_HEIGHT_RATIO = 4  # Its height, relative to the label.
HIGHLIGHT_INTERIOR_KERNEL_PIXELS = 7  # The erosion kernel that removes its outline.
MIN_HIGHLIGHT_CORRELATION = 0.85  # Between the label and the interior of the highlight.
MAX_SAME_COLOR_LEVELS = 4  # A larger difference is a different color.

# sliders.py
BAR_HEIGHT_TOLERANCE_PIXELS = 1  # The difference in height between the old and the new progress bar.
MIN_TRACK_ASPECT_RATIO = 4  # The length of a bar or track, relative to its height or knob.
MIN_BOUNDARY_LEVELS = 16  # The step between the filled and the empty part of a bar.
BOUNDARY_MARGINS_PIXELS = 3, 8  # Steps this near to the left and the right end are the bar's outline.
MAX_BOUNDARY_COUNT = 2  # The two sides of a knob. With more steps, the box is a row of items.
BAR_SHIFT_TOLERANCE_PIXELS = Tolerance(1.6, 0.05)  # The ignored move of a boundary, relative to the change in length.
KNOB_SHIFT_TOLERANCE_PIXELS = Tolerance(2.6, 0.05)  # The ignored move of a knob, relative to the change in length.
KNOB_SQUARE_TOLERANCE_PIXELS = 4  # The difference between the width and height of a knob.

# indicators.py
INDICATOR_HEIGHT_TOLERANCE_PIXELS = 3  # The difference in height between the old and the new indicator.
MAX_INDICATOR_TEXT_HEIGHTS = 5  # The height of an indicator.
MAX_INDICATOR_THICKNESS_TEXT_HEIGHTS = 0.6  # The short side of an underline or side bar.
MIN_SIDE_BAR_ASPECT_RATIO = 3  # The height of a side bar, relative to its width.
MAX_SIDE_BAR_GAP_TEXT_HEIGHTS = 4  # The gap between a side bar and its label.
MAX_UNDERLINE_GAP_TEXT_HEIGHTS = 1.5  # The gap between an underline and its label.
MIN_LABEL_OVERLAP_FRACTION = 0.8  # The part of a label's length that its indicator spans.
MIN_LABEL_SIDE_PIXELS = 9  # Thinner elements are not labels.
MAX_UNDERLINE_OFFSET_PIXELS = 3  # The distance between the centers of an underline and its label.
MAX_CHECK_MARK_COUNT = 40  # The moved icons that are examined.
ALIGNMENT_TEXT_HEIGHTS = 0.5  # Centers or shifts that differ less are aligned.

# selections.py. The suffix STYLE_LEVELS denotes a Chebyshev distance between two style vectors.
MAX_ITEM_COUNT = 400  # The items that are compared pairwise.
STYLE_BACKGROUND_RATIO = 2  # The weight of the background in a style vector.
STYLE_FOREGROUND_DIVISOR = 2.5  # The foreground counts less, because thin strokes blend with the background.
STYLE_HUE_DIVISOR = 1.8  # Thin strokes preserve their hue better than their contrast.
MAX_SAME_STYLE_LEVELS = 12  # Items that differ less have the same style.
MIN_DIFFERENT_STYLE_LEVELS = 24  # Items that differ more have different styles.
MIN_THEMED_DIFFERENT_STYLE_LEVELS = 60  # The same, if both items were recolored.
MIN_SWAP_PRECISION_RATIO = 2.5  # The style change of swapped items, relative to the error of the swap.
MAX_NEIGHBOR_GAP_TEXT_HEIGHTS = 4  # The gap between adjacent items in a row.
MAX_TOP_EDGE_OFFSET_PIXELS = 1  # The distance between a border's top line and the top of its box.
MIN_ITEM_BORDER_HEIGHT_PIXELS = 5  # A shorter border is a rule.
SIBLING_BORDER_TOLERANCE_PIXELS = 2  # The difference in height between sibling borders.
MIN_SIBLING_HEIGHT_PIXELS = 7  # The height of other siblings.
MAX_SIBLING_HEIGHT_RATIO = 1.45  # The height of the taller of those, relative to the shorter.
BORDER_SELECTION_MARGIN_TEXT_HEIGHTS = 0.5  # The margin of the reported box around two borders.
LABEL_SELECTION_MARGIN_RATIO = 3  # The margin around other items, relative to their height.
