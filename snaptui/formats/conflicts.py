"""Detection of git's merge conflict markers."""

import re

CONFLICT_MARKERS_SUMMARY = "merge conflict markers"

# `=======` alone is also a heading underline. Markers longer than 7 characters come from the conflict-marker-size
# attribute, and count only with a closing marker.
_MARKER = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?(?:<{7}|>{7}|\|{7})(?: \S|\r?$)")
_LONG_MARKER_PAIR = re.compile(rb"(?m)^<{8,}+ \S.*\n(?:(?!<{8}).*\n)*?>{8,} \S")


def count_conflict_markers(data: bytes) -> int:
    if not any(marker in data for marker in (b"<<<<<<<", b">>>>>>>", b"|||||||")):
        return 0
    return len(_MARKER.findall(data)) + 2 * len(_LONG_MARKER_PAIR.findall(data))


def adds_conflict_markers(old: bytes | None, new: bytes | None) -> bool:
    """Return whether `new` has more markers than `old`. Those in `old` are expected, as in a merge tool's tests."""
    marker_count = count_conflict_markers(new or b"")
    return marker_count > 0 and marker_count > count_conflict_markers(old or b"")
