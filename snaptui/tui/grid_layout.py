"""The grid: which rows fit on one screen, which regions of them to show, and where. It decodes no image."""

import itertools
import math
from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass, replace

from textual.geometry import NULL_OFFSET, Offset, Region, Size

from snaptui.core.box import Box
from snaptui.core.changes import Change
from snaptui.core.findings import Finding
from snaptui.review.rows import PatternRow
from snaptui.tui.widgets.line_view import BORDER_CELLS

_MAX_SLOT_COLUMNS, _MAX_SLOT_ROWS = 4, 3
PAIR_GAP_PIXELS = 4

_CROP_GAP_PIXELS = 12
_MAX_CROP_COUNT = 60
_ZOOM_FACTORS = 4, 3, 2, 1.5, 1
_MIN_SCALE = 0.3
_MIN_MARGIN_PIXELS, _MAX_MARGIN_PIXELS = 8, 24
_MAX_POSTPONED_ROWS = 6


@dataclass(frozen=True, slots=True)
class GridStyle:
    """The resolution and limits of one way to display images in a terminal."""

    cell_size: Size
    min_slot_size: Size
    """In cells, with the border."""
    text_line_count: int
    legible_line_pixels: int
    """The height at which a line of text is readable."""
    max_scale: float


@dataclass(frozen=True, slots=True)
class Crop:
    """One region, before and after. The windows have the same size."""

    old_window: Box
    new_window: Box
    scale: float
    findings: Sequence[Finding]
    position: Offset = NULL_OFFSET
    """In the pixels of the tile."""
    is_stacked: bool = False
    """True if the new version is below the old one, and False if it is to its right."""

    @property
    def side_size(self) -> Size:
        return Size(*(max(1, round(length * self.scale)) for length in self.new_window.size))

    @property
    def size(self) -> Size:
        width, height = self.side_size
        if self.is_stacked:
            return Size(width, 2 * height + PAIR_GAP_PIXELS)
        return Size(2 * width + PAIR_GAP_PIXELS, height)


@dataclass(frozen=True, slots=True)
class GridTile:
    row: PatternRow
    region: Region
    """In cells, with the border."""
    crops: Sequence[Crop]
    omitted_count: int
    """The number of changed regions that do not fit at a legible size."""

    @property
    def shown_fingerprints(self) -> set[str]:
        return {finding.fingerprint for crop in self.crops for finding in crop.findings if finding.fingerprint}

    @property
    def unshown_fingerprints(self) -> set[str]:
        """Those of the row's findings that have no crop, as an earlier tile shows them or they do not fit."""
        return {
            item.fingerprint for item in self.row.representative.findings if item.fingerprint
        } - self.shown_fingerprints


def get_image_area(region: Region, style: GridStyle) -> Size:
    """Return the pixels that a tile of `region` has for its crops."""
    columns, lines = region.width - BORDER_CELLS, region.height - BORDER_CELLS - style.text_line_count
    return Size(max(1, columns) * style.cell_size.width, max(1, lines) * style.cell_size.height)


def arrange_tiles(
    rows: Iterable[PatternRow], pane_size: Size, style: GridStyle, get_image_box: Callable[[Change], Box]
) -> list[GridTile]:
    """Return tiles for the first of `rows`, and for later ones that fit beside it.

    Each spans the fewest slots in which its crops are legible.
    """
    column_count = max(1, min(_MAX_SLOT_COLUMNS, pane_size.width // style.min_slot_size.width))
    row_count = max(1, min(_MAX_SLOT_ROWS, pane_size.height // style.min_slot_size.height))
    slot = Size(pane_size.width // column_count, pane_size.height // row_count)
    spans = sorted(itertools.product(range(1, column_count + 1), range(1, row_count + 1)), key=math.prod)
    regions = [
        Region(x * slot.width, y * slot.height, width * slot.width, height * slot.height)
        for width, height in spans
        for y, x in itertools.product(range(row_count - height + 1), range(column_count - width + 1))
    ]
    tiles: list[GridTile] = []
    shown_fingerprints: set[str] = set()
    for position, row in enumerate(rows):
        crops = _list_crops(row, shown_fingerprints, style, get_image_box)
        free_regions = [region for region in regions if not any(region.overlaps(tile.region) for tile in tiles)]
        if tile := _fit_tile(row, crops, free_regions, style):
            tiles.append(tile)
            shown_fingerprints |= tile.shown_fingerprints
        elif not tiles:
            return [_create_partial_tile(row, crops, regions[-1], style)]
        elif not free_regions or position - len(tiles) >= _MAX_POSTPONED_ROWS:
            break
    return tiles


def _list_crops(
    row: PatternRow, shown_fingerprints: Set[str], style: GridStyle, get_image_box: Callable[[Change], Box]
) -> list[Crop]:
    """Return a crop at its smallest legible scale for each cluster of findings that no earlier tile shows."""
    member = row.representative
    image_box = get_image_box(member.item.change)
    findings = [finding for finding in member.rank_findings() if finding.source == "measured"]
    # An exception has the findings of the row that it deviates from, on other elements.
    findings = [item for item in findings if row.deviations or item.fingerprint not in shown_fingerprints] or findings
    clusters: list[tuple[Box, list[Finding]]] = []
    for finding in findings:
        window, members = _get_window(finding.box or image_box, finding.old_box), [finding]
        while overlapping := [cluster for cluster in clusters if cluster[0].intersects(window)]:
            clusters = [cluster for cluster in clusters if cluster not in overlapping]
            window = Box.union([window, *(other for other, _ in overlapping)])
            members = [*(item for _, others in overlapping for item in others), *members]
        clusters.append((window, members))
    positions = {id(finding): position for position, finding in enumerate(findings)}
    clusters.sort(key=lambda cluster: min(positions[id(finding)] for finding in cluster[1]))
    return [_create_crop(window, members, image_box, style) for window, members in clusters]


def _get_window(box: Box, old_box: Box | None) -> Box:
    """Return `box` with room for the old element, and a margin that shows its neighbors."""
    width, height = map(max, box.size, (old_box or box).size, strict=True)
    return Box(box.x, box.y, width, height).expand(max(_MIN_MARGIN_PIXELS, min(height // 2, _MAX_MARGIN_PIXELS)))


def _create_crop(window: Box, findings: Sequence[Finding], image_box: Box, style: GridStyle) -> Crop:
    x, y = max(0, window.x), max(0, window.y)
    width, height = min(window.right, image_box.right) - x, min(window.bottom, image_box.bottom) - y
    new_window = old_window = Box(x, y, max(1, width), max(1, height))
    if (first := findings[0]).box and first.old_box:
        old_window = Box(x + first.old_box.x - first.box.x, y + first.old_box.y - first.box.y, *new_window.size)
    line_pixels = min((finding.box or image_box).height for finding in findings)
    scale = max(_MIN_SCALE, min(1, style.legible_line_pixels / line_pixels))
    return Crop(old_window, new_window, scale, findings)


def _fit_tile(row: PatternRow, crops: Sequence[Crop], regions: Iterable[Region], style: GridStyle) -> GridTile | None:
    """Use the first of `regions` that holds all of `crops`, and enlarge them as far as it allows."""
    tried_sizes = set()
    for region in regions if len(crops) <= _MAX_CROP_COUNT else ():
        if region.size in tried_sizes:
            continue
        tried_sizes.add(region.size)
        for zoom in _ZOOM_FACTORS:
            zoomed = [replace(crop, scale=min(style.max_scale, crop.scale * zoom)) for crop in crops]
            if len(packed := _pack_crops(zoomed, get_image_area(region, style))) == len(crops):
                return GridTile(row, region, packed, 0)
    return None


def _create_partial_tile(row: PatternRow, crops: Sequence[Crop], region: Region, style: GridStyle) -> GridTile:
    """Show the crops that fit, or else the top left of the first one."""
    area = get_image_area(region, style)
    if packed := _pack_crops(crops[:_MAX_CROP_COUNT], area):
        return GridTile(row, region, packed, len(crops) - len(packed))
    crop = crops[0]
    width = max(1, min(crop.new_window.width, int((area.width - PAIR_GAP_PIXELS) / 2 / crop.scale)))
    height = max(1, min(crop.new_window.height, int(area.height / crop.scale)))
    old_window, new_window = (Box(box.x, box.y, width, height) for box in (crop.old_window, crop.new_window))
    return GridTile(row, region, [replace(crop, old_window=old_window, new_window=new_window)], len(crops))


def _pack_crops(crops: Sequence[Crop], area: Size) -> list[Crop]:
    """Position the crops that fit in `area`, in lines from left to right."""
    packed = []
    x = y = line_height = 0
    for side_by_side in crops:
        for crop in side_by_side, replace(side_by_side, is_stacked=True):
            width, height = crop.size
            position = Offset(x, y) if x + width <= area.width else Offset(0, y + line_height)
            if position.x + width <= area.width and position.y + height <= area.height:
                packed.append(replace(crop, position=position))
                line_height = max(line_height if position.y == y else 0, height + _CROP_GAP_PIXELS)
                x, y = position.x + width + _CROP_GAP_PIXELS, position.y
                break
    return packed
