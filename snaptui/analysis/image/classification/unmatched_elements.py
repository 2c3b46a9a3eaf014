"""Classifies foreground elements without a match: text, controls, icons and pictures that changed."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from snaptui.analysis.image.arrays import Array, compute_max_difference, crop_image, get_image_box
from snaptui.analysis.image.classification import thresholds
from snaptui.analysis.image.classification.animation import measure_spinner_rotation
from snaptui.analysis.image.classification.controls import describe_state_change
from snaptui.analysis.image.classification.region_change import DisplacementScope, RegionChange
from snaptui.analysis.image.classification.text import (
    classify_text_change,
    detect_global_font_change,
    find_text_elements,
    is_mostly_text,
    merge_line_changes,
)
from snaptui.analysis.image.matching.result import DisplacementField, ElementSets, MatchResult, RowBlock, find_clusters
from snaptui.analysis.image.matching.similarity import compute_scaled_correlation
from snaptui.analysis.image.segmentation.elements import Element, compute_bounds, merge_elements
from snaptui.analysis.image.segmentation.segment import Segmentation
from snaptui.core.box import Box
from snaptui.core.changes import compute_fingerprint
from snaptui.core.finding_kind import FindingKind

_ROW_SUMMARIES = {FindingKind.ELEMENT_ADDED: "row added", FindingKind.ELEMENT_REMOVED: "row removed"}


def classify_unmatched_elements(result: MatchResult, new: Segmentation) -> list[RegionChange]:
    text_height, displacement = new.text_height, result.displacement
    row_elements = ElementSets.concatenate([block.elements for block in result.row_blocks])
    unmatched = result.unmatched.exclude(row_elements).select(lambda element: element.is_foreground)
    unmatched = _exclude_clipped(unmatched, displacement, new.image)
    counterparts = {match.old: match.new for match in result.matches}
    counterparts |= {match.new: match.old for match in result.matches}
    changes = [
        replace(_classify_group(group, counterparts, result, text_height), identity=_compute_identity(group))
        for group in _group_by_position(unmatched, displacement, text_height)
    ]
    changes = detect_global_font_change(merge_line_changes(changes, text_height), result)
    return _merge_row_changes([*changes, *map(_describe_row_block, result.row_blocks)], text_height)


def _describe_row_block(block: RowBlock) -> RegionChange:
    old, new = block.elements.old, block.elements.new
    box, kind = compute_bounds(old or new), FindingKind.ELEMENT_REMOVED if old else FindingKind.ELEMENT_ADDED
    return RegionChange(
        kind,
        _ROW_SUMMARIES[kind],
        box.translate(block.shift) if old else box,
        box if old else None,
        identity=_compute_identity(block.elements),
        displacement_scope="row_and_below",
        text_sides="old" if old else "new",
    )


def _compute_identity(group: ElementSets) -> str:
    old_hashes, new_hashes = (
        [hashlib.sha256(element.pixel_key).hexdigest() for element in side] for side in (group.old, group.new)
    )
    return compute_fingerprint(old_hashes, new_hashes)


def _exclude_clipped(elements: ElementSets, displacement: DisplacementField, new_image: Array) -> ElementSets:
    """Drop the old elements that moved over the edge of the image with their neighbors, and their visible remains."""
    inner_boxes = [new.box for new in elements.new if get_image_box(new_image).expand(-1).contains(new.box)]
    clipped_boxes = {
        old: box
        for old in elements.old
        if (box := _find_clipped_box(old, displacement, new_image))
        # Another neighbor's shift can predict a counterpart, which must be compared with the element.
        and not any(map(displacement.predict_box(old.box).intersects, inner_boxes))
    }
    return ElementSets(
        [old for old in elements.old if old not in clipped_boxes],
        [new for new in elements.new if not any(box.expand(1).contains(new.box) for box in clipped_boxes.values())],
    )


def _find_clipped_box(element: Element, displacement: DisplacementField, new_image: Array) -> Box | None:
    """Return a predicted box of `element` that extends outside `new_image`, if its visible part is unchanged."""
    canvas = get_image_box(new_image)
    for shift in displacement.find_nearest_shifts(element.box):
        box = element.box.translate(shift)
        if box == element.box or canvas.contains(box):
            continue
        local_canvas = canvas.translate(-box.origin)
        expected, mask = crop_image(element.pixels, local_canvas), crop_image(element.mask, local_canvas)
        if not expected.size:
            return box
        errors = np.abs(expected.astype(int) - crop_image(new_image, box)).max(axis=2)
        if not (errors[mask] > thresholds.MAX_CLIPPED_ERROR_LEVELS).any():
            return box
    return None


def _group_by_position(
    elements: ElementSets, displacement: DisplacementField, text_height: float
) -> Iterator[ElementSets]:
    """Yield the elements of each change. Text is grouped separately, so that a flag and its number are two changes."""
    text = find_text_elements(elements, displacement, text_height)
    word_margin = round(thresholds.CLUSTER_MARGIN_TEXT_HEIGHTS * text_height)
    clusters = [
        *find_clusters(elements.select(lambda element: element in text), displacement, extra_x_margin=word_margin),
        *find_clusters(elements.select(lambda element: element not in text), displacement, extra_x_margin=1),
    ]
    yield from (cluster for cluster in clusters if cluster.has_both_sides)
    remainder = ElementSets.concatenate([cluster for cluster in clusters if not cluster.has_both_sides])
    clusters = list(find_clusters(remainder, displacement, extra_x_margin=word_margin))
    additions = [cluster.new for cluster in clusters if not cluster.old]
    for cluster in clusters:
        # Text that was removed, and text that was added in the same row, are one label that changed and moved.
        if not cluster.new and text.intersection(cluster.old):
            predicted = displacement.predict_box(compute_bounds(cluster.old))
            labels = [
                addition
                for addition in additions
                if text.intersection(addition) and _is_in_same_row(predicted, compute_bounds(addition), text_height)
            ]
            label = min(labels, key=lambda label: abs(label[0].box.x - predicted.x), default=[])
            additions = [addition for addition in additions if addition is not label]
            yield ElementSets(cluster.old, label)
        elif cluster.old:
            yield cluster
    yield from (ElementSets([], addition) for addition in additions)


def _is_in_same_row(old: Box, new: Box, text_height: float) -> bool:
    return (
        old.get_y_overlap(new) > thresholds.MIN_SAME_ROW_FRACTION * max(old.height, new.height)
        and old.get_x_overlap(new) > -thresholds.MAX_LABEL_SHIFT_TEXT_HEIGHTS * text_height
    )


def _classify_group(
    group: ElementSets, counterparts: Mapping[Element, Element], result: MatchResult, text_height: float
) -> RegionChange:
    text_change = classify_text_change(group, counterparts, text_height, is_rerasterized=result.is_rerasterized)
    if group.has_both_sides:
        old, new = merge_elements(group.old), merge_elements(group.new)
        if summary := describe_state_change(old, new, text_height):
            return RegionChange(FindingKind.CONTROL_STATE_CHANGED, summary, new.box, old.box)
        return text_change or _classify_replacement(old, new, text_height)
    if text_change:
        return text_change
    elements = group.old or group.new
    box, is_text = compute_bounds(elements), is_mostly_text(elements, text_height)
    noun = "text" if is_text else _describe_graphic(box, text_height)
    if group.new:
        return RegionChange(
            FindingKind.ELEMENT_ADDED,
            f"{noun} added",
            box,
            displacement_scope="row_and_below",
            text_sides="new" if is_text else None,
        )
    return RegionChange(
        FindingKind.ELEMENT_REMOVED,
        f"{noun} removed",
        result.displacement.predict_box(box),
        box,
        displacement_scope="row_and_below",
        text_sides="old" if is_text else None,
    )


def _describe_graphic(box: Box, text_height: float) -> str:
    if box.long_side < thresholds.MIN_PICTURE_TEXT_HEIGHTS * text_height:
        return "icon"
    return "picture" if box.short_side > thresholds.MIN_PICTURE_TEXT_HEIGHTS * text_height else "element"


def _classify_replacement(old: Element, new: Element, text_height: float) -> RegionChange:
    noun = _describe_graphic(new.box, text_height)
    is_size_different = old.box.get_size_difference(new.box) > thresholds.MIN_RESIZE_TEXT_HEIGHTS * text_height
    displacement_scope: DisplacementScope | None = "row_and_below" if is_size_different else None
    if degrees := measure_spinner_rotation(old, new):
        kind, summary = FindingKind.SPINNER_ROTATED, f"spinner turned {degrees}°"
    elif (
        old.extent.get_size_difference(new.extent) > thresholds.MAX_SAME_SIZE_PIXELS
        and old.box.size != new.box.size
        and (_is_scaled(old, new, text_height) or _is_stretched(old, new))
    ):
        kind = FindingKind.ELEMENT_RESIZED
        summary = f"{noun} resized {old.extent.width}×{old.extent.height} → {new.extent.width}×{new.extent.height}"
        displacement_scope = "row_and_below"
    else:
        kind, summary = FindingKind.ELEMENT_REPLACED, f"{noun} swapped"
    return RegionChange(kind, summary, new.box, old.box, displacement_scope=displacement_scope)


def _is_scaled(old: Element, new: Element, text_height: float) -> bool:
    x_scale, y_scale = new.extent.width / max(old.extent.width, 1), new.extent.height / max(old.extent.height, 1)
    is_scale_plausible = (
        old.is_solid
        or old.box.long_side > thresholds.MAX_UNIFORM_SCALE_TEXT_HEIGHTS * text_height
        or abs(x_scale - y_scale) < thresholds.UNIFORM_SCALE_FRACTION * x_scale
    )
    return is_scale_plausible and compute_scaled_correlation(old, new) > thresholds.MIN_SAME_SHAPE_CORRELATION


def _is_stretched(old: Element, new: Element) -> bool:
    """Return whether a filled shape kept its color and changed its size on one axis only."""
    size_differences = abs(old.box.width - new.box.width), abs(old.box.height - new.box.height)
    return (
        min(size_differences) <= thresholds.MAX_SAME_SIZE_PIXELS
        and max(size_differences) >= thresholds.MIN_STRETCH_PIXELS
        and all(element.is_solid or element.mask.mean() > thresholds.MIN_FILLED_FRACTION for element in (old, new))
        and compute_max_difference(old.color, new.color) < thresholds.MAX_STRETCHED_COLOR_LEVELS
    )


def _merge_row_changes(changes: Sequence[RegionChange], text_height: float) -> list[RegionChange]:
    """Sort `changes` in reading order, and merge the additions, and the removals, in each row."""
    max_gap = thresholds.MAX_ROW_GAP_TEXT_HEIGHTS * text_height
    merged: list[RegionChange] = []
    for change in sorted(changes, key=lambda change: (change.box.y, change.box.x)):
        for index, row in enumerate(merged if change.kind in _ROW_SUMMARIES else ()):
            if (
                row.kind == change.kind
                and (row.old_box or row.box).get_y_overlap(change.old_box or change.box) > -max_gap
            ):
                merged[index] = replace(
                    row,
                    summary=_ROW_SUMMARIES[row.kind],
                    box=Box.union([row.box, change.box]),
                    old_box=row.old_box and change.old_box and Box.union([row.old_box, change.old_box]),
                    identity=f"{row.identity} {change.identity}",
                    text_sides=row.text_sides or change.text_sides,
                )
                break
        else:
            merged.append(change)
    return merged
