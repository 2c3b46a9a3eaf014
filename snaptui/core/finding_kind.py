"""What a finding describes. Logic branches on the kind; a summary is only for display."""

from enum import StrEnum, auto


class FindingKind(StrEnum):
    # Any content
    SNAPSHOT_ADDED = auto()
    SNAPSHOT_REMOVED = auto()
    SNAPSHOT_RENAMED = auto()
    MODE_CHANGED = auto()
    METADATA_CHANGED = auto()
    MERGE_CONFLICT = auto()
    NOT_ANALYZED = auto()

    # Text and data
    TOKENS_CHANGED = auto()
    LINES_ADDED = auto()
    LINES_REMOVED = auto()
    LINES_REPARENTED = auto()
    VALUE_CHANGED = auto()
    KEY_RENAMED = auto()
    REFERENCE_BROKEN = auto()
    STYLE_CHANGED = auto()
    TYPE_CHANGED = auto()
    BLOCKS_REORDERED = auto()
    OUTLINE_CHANGED = auto()

    # Prose
    FACT_CHANGED = auto()
    FACT_ADDED = auto()
    FACT_REMOVED = auto()
    SENTENCE_CHANGED = auto()
    SENTENCE_ADDED = auto()
    SENTENCE_REMOVED = auto()
    SENTENCES_REORDERED = auto()
    LOW_SIMILARITY = auto()

    # Images
    REENCODED = auto()
    RERASTERIZED = auto()
    CANVAS_RESIZED = auto()
    CANVAS_MARGIN_CHANGED = auto()
    DENSITY_CHANGED = auto()
    COLOR_CHANGED = auto()
    COLOR_PROFILE_CHANGED = auto()
    CONTRAST_LOST = auto()
    TEXT_CHANGED = auto()
    TEXT_CHANGED_THROUGHOUT = auto()
    """Different words, or the same words in a different typeface. OCR decides which."""
    TEXT_CHANGED_SLIGHTLY = auto()
    """Within the effect of a different rasterizer, which could hide a change to one small glyph."""
    GLYPHS_CHANGED = auto()
    """The pixels differ, but OCR returns the same text."""
    FONT_CHANGED = auto()
    ELEMENT_ADDED = auto()
    ELEMENT_REMOVED = auto()
    ELEMENT_REPLACED = auto()
    ELEMENT_RESIZED = auto()
    ELEMENTS_MOVED = auto()
    ELEMENTS_REORDERED = auto()
    SPACING_CHANGED = auto()
    BORDER_ADDED = auto()
    BORDER_REMOVED = auto()
    BORDER_MOVED = auto()
    BORDER_RESIZED = auto()
    BORDER_RESHAPED = auto()
    SELECTION_MOVED = auto()
    CONTROL_STATE_CHANGED = auto()
    SLIDER_MOVED = auto()
    PROGRESS_CHANGED = auto()
    SPINNER_ROTATED = auto()
    OPACITY_CHANGED = auto()
    SLIDE_TRANSITION = auto()
    ANIMATION_RETIMED = auto()
    ANIMATION_FRAME_CHANGED = auto()
    UNEXPLAINED_PIXELS = auto()
    UNEXPLAINED_EDGE = auto()
    FINDINGS_TRUNCATED = auto()
    VLM_LABEL = auto()
