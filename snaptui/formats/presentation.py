"""Converting stored bytes to display text. Differences in the metadata that this strips are returned too."""

import posixpath
import re
from dataclasses import dataclass, replace
from itertools import groupby

from snaptui.core.changes import ENVELOPE, SYMLINK_MODE, Change, Part
from snaptui.core.findings import ContentType
from snaptui.core.text import format_count
from snaptui.formats import insta
from snaptui.formats.document import Format
from snaptui.formats.embedding_golden import EMPTY_GOLDEN, find_vector_problem, parse_embedding_golden
from snaptui.formats.registry import FORMATS

_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp")
_IMAGE_MAGIC = re.compile(rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a..[\x00-\xff]*?\x00|RIFF....WEBP", re.DOTALL)
_MAX_SYNTAX_SAMPLE_CHARACTERS = 200
_MAX_ALIGNMENT_LINES = 200
_LINE_ENDING_NAMES = {"\n": "LF", "\r\n": "CRLF"}
_LEXER_BY_SUFFIX = {
    **dict.fromkeys(("json", "jsonl", "ndjson", "geojson", "ipynb"), "json"),
    **dict.fromkeys(("yaml", "yml"), "yaml"),
    **dict.fromkeys(("html", "htm", "vue", "svelte"), "html"),
    **dict.fromkeys(("xml", "svg", "xaml", "plist"), "xml"),
    **dict.fromkeys(("js", "jsx", "mjs", "cjs"), "jsx"),
    **dict.fromkeys(("csv", "tsv", "log", "stdout", "stderr", "ansi"), "text"),
    "ts": "tsx",
    "tsx": "tsx",
    "py": "python",
    "rs": "rust",
    "cs": "csharp",
    "kt": "kotlin",
    "rb": "ruby",
    **{name: name for name in ("c", "cpp", "css", "diff", "go", "graphql", "ini", "java", "php", "sh", "sql", "swift")},
    "toml": "toml",
    "tf": "terraform",
    "proto": "protobuf",
    "h": "c",
    "dart": "dart",
    "tex": "tex",
}


@dataclass(frozen=True)  # With slots, pickling it for a worker is several times slower.
class SnapshotPair:
    """The old and new content of a change. It is the only input of the analysis."""

    path: str
    format: str | None
    part: Part
    old: bytes | None
    new: bytes | None
    modes: tuple[str | None, str | None] = (None, None)
    """The old and new git file modes."""

    @classmethod
    def from_change(cls, change: Change, old: bytes | None, new: bytes | None) -> SnapshotPair:
        modes = change.old.mode if change.old else None, change.new.mode if change.new else None
        return cls(change.path, change.format, change.part, old, new, modes)


@dataclass(frozen=True, slots=True)
class MetadataDifference:
    """A difference that is not visible in the display text."""

    name: str
    old: str
    new: str
    is_harmless: bool = True
    """Whether the difference is reported as cosmetic."""
    summary: str | None = None
    """If set, it is reported instead of `old` and `new`."""


@dataclass(frozen=True, slots=True)
class DisplayTexts:
    old: str
    new: str
    syntax: str | None = None
    """The name of a Pygments lexer, "ansi", or None for text that may be prose."""
    metadata_differences: tuple[MetadataDifference, ...] = ()


def has_image_suffix(path: str) -> bool:
    return path.lower().endswith(_IMAGE_SUFFIXES)


def detect_content_type(pair: SnapshotPair) -> ContentType:
    versions = [data for data in (pair.old, pair.new) if data is not None]
    if SYMLINK_MODE not in pair.modes and (has_image_suffix(pair.path) or all(map(_IMAGE_MAGIC.match, versions))):
        return "image"
    try:
        decode_raw_texts(pair)
    except UnicodeDecodeError:
        return "binary"
    return "text"


def decode_raw_texts(pair: SnapshotPair) -> DisplayTexts:
    return DisplayTexts((pair.old or b"").decode(), (pair.new or b"").decode(), "text")


def guess_syntax_from_path(path: str) -> str | None:
    """Return the lexer for the content's suffix: `out.json.golden` and `out.verified.json` are both JSON."""
    _, *suffixes = posixpath.basename(path).lower().split(".")
    content_suffixes = [suffix for suffix in suffixes if suffix not in ("golden", "snap", "approved")]
    return _LEXER_BY_SUFFIX.get(content_suffixes[-1]) if content_suffixes else None


def _guess_syntax_from_content(old: str, new: str) -> str | None:
    sample = (new or old)[:_MAX_SYNTAX_SAMPLE_CHARACTERS].lstrip()
    if re.match(r'\{\s*["}]|\[\s*([{\["\]]|-?\d+\s*,)', sample):
        return "json"
    return "html" if re.match(r"<[!?a-zA-Z]", sample) else None


def extract_display_texts(pair: SnapshotPair) -> DisplayTexts:
    """Return the snapshots in `pair` without BOM, CRLF line endings, headers and the format's quoting."""
    raw_texts = decode_raw_texts(pair)
    old, new = raw_texts.old, raw_texts.new
    differences = [MetadataDifference("BOM", _describe_bom(old), _describe_bom(new))]
    # If an entry's delimiter lines end in LF, a CR inside the entry is part of its value.
    is_cr_content = pair.part.kind == "entry" and not (old.startswith("\r\n") or new.startswith("\r\n"))
    if not is_cr_content:
        if "\n" in old and "\n" in new:  # A single line has no line ending to compare.
            differences.append(_compare_line_endings(old, new))
        old, new = normalize_bom_and_line_endings(old), normalize_bom_and_line_endings(new)
    if pair.part == ENVELOPE or SYMLINK_MODE in pair.modes:
        texts = DisplayTexts(old, new, "text")
    elif pair.format:
        texts = _extract_entry_values(FORMATS[pair.format], old, new)
    else:
        texts = _extract_file_bodies(pair.path, old, new)
    differences += texts.metadata_differences
    is_modified = pair.old is not None and pair.new is not None
    return DisplayTexts(
        texts.old,
        texts.new,
        "ansi" if "\x1b[" in texts.old or "\x1b[" in texts.new else texts.syntax,
        tuple(item for item in differences if is_modified and item.old != item.new),
    )


def find_stored_line(pair: SnapshotPair, line: int | None) -> int:
    """Convert `line`, a line number in the new display text, to a line number in `pair.new`. Both start at 1.

    Return the first non-blank line if `line` is None or the two texts cannot be aligned.
    """
    stored_lines, display_lines = decode_raw_texts(pair).new.split("\n"), extract_display_texts(pair).new.split("\n")
    first_content_line = next((number for number, text in enumerate(stored_lines, 1) if text.strip()), 1)
    if line is None or len(display_lines) > len(stored_lines):
        return first_content_line
    sample = display_lines[:_MAX_ALIGNMENT_LINES]

    def count_matching_lines(offset: int) -> int:
        return sum(text.strip() in stored_lines[offset + index] for index, text in enumerate(sample))

    # The display text is a contiguous range of the stored lines without their quoting, so find the best offset.
    offsets = range(min(len(stored_lines) - len(display_lines), _MAX_ALIGNMENT_LINES) + 1)
    match_count, offset = max((count_matching_lines(offset), offset) for offset in offsets)
    return offset + min(line, len(display_lines)) if 2 * match_count >= len(sample) else first_content_line


def normalize_bom_and_line_endings(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def _describe_bom(text: str) -> str:
    return "present" if text.startswith("\ufeff") else "none"


def _describe_line_endings(text: str) -> str:
    return "LF" if "\r\n" not in text else "CRLF" if text.count("\r\n") == text.count("\n") else "mixed"


def _compare_line_endings(old: str, new: str) -> MetadataDifference:
    """Converting a whole file is harmless. If a file mixes LF and CRLF, each line ending is part of the value."""
    old_style, new_style = _describe_line_endings(old), _describe_line_endings(new)
    difference = MetadataDifference("line endings", old_style, new_style)
    if "mixed" not in (old_style, new_style):
        return difference
    old_endings, new_endings = ([_LINE_ENDING_NAMES[end] for end in re.findall(r"\r?\n", text)] for text in (old, new))
    if len(old_endings) != len(new_endings):
        # Lines were added or removed, so only the sequence of LF and CRLF runs can be compared.
        old_runs, new_runs = (" ".join(name for name, _ in groupby(endings)) for endings in (old_endings, new_endings))
        summary = f"{old_style} → {new_style}" if old_style != new_style else "LF and CRLF are mixed differently"
        return replace(difference, old=old_runs, new=new_runs, is_harmless=False, summary=summary)
    changed_indexes = [index for index, ending in enumerate(old_endings) if ending != new_endings[index]]
    if not changed_indexes:
        return difference
    index, *other_indexes = changed_indexes
    summary = f"{old_endings[index]} → {new_endings[index]} on line {index + 1}"
    if other_indexes:
        summary += f" and {format_count(len(other_indexes), 'other')}"
    return replace(difference, old=old_endings[index], new=new_endings[index], is_harmless=False, summary=summary)


def _extract_entry_values(format: Format, old_entry: str, new_entry: str) -> DisplayTexts:
    old_value, new_value = (format.extract_value(entry) if entry else "" for entry in (old_entry, new_entry))
    old_string = format.unquote_value(old_value) if old_entry else ""
    new_string = format.unquote_value(new_value) if new_entry else ""
    # Unquote only if both values are strings, so that "5" and 5 still differ.
    if old_string is not None and new_string is not None:
        return DisplayTexts(old_string, new_string, _guess_syntax_from_content(old_string, new_string))
    return DisplayTexts(old_value, new_value, format.syntax or _guess_syntax_from_content(old_value, new_value))


def _extract_file_bodies(path: str, old: str, new: str) -> DisplayTexts:
    if 'class="rich-terminal"' in old[:300] + new[:300] and (screens := _extract_terminal_screens(old, new)):
        return screens
    if path.lower().endswith(".snap"):
        return _extract_insta_bodies(old, new)
    if '"embedding"' in old + new and (responses := _extract_embedding_responses(old, new)):
        return responses
    return DisplayTexts(old, new, guess_syntax_from_path(path) or _guess_syntax_from_content(old, new))


def _extract_terminal_screens(old_svg: str, new_svg: str) -> DisplayTexts | None:
    from snaptui.formats.terminal_svg import TerminalScreen, parse_terminal_svg

    old, new = (parse_terminal_svg(svg) if svg else TerminalScreen("", "") for svg in (old_svg, new_svg))
    if old is None or new is None:
        return None
    difference = MetadataDifference("around the screen", old.remaining_svg, new.remaining_svg, is_harmless=False)
    return DisplayTexts(old.ansi_text, new.ansi_text, "ansi", (difference,))


def _extract_insta_bodies(old: str, new: str) -> DisplayTexts:
    (old_header, old_body), (new_header, new_body) = map(insta.split_header, (old, new))
    (old_location, old_input), (new_location, new_input) = map(insta.split_header_fields, (old_header, new_header))
    differences = (
        MetadataDifference("insta header", old_location, new_location),
        MetadataDifference("insta header", old_input, new_input, is_harmless=False),
    )
    return DisplayTexts(old_body, new_body, _guess_syntax_from_content(old_body, new_body), differences)


def _extract_embedding_responses(old_json: str, new_json: str) -> DisplayTexts | None:
    old, new = (parse_embedding_golden(text) if text else EMPTY_GOLDEN for text in (old_json, new_json))
    if old is None or new is None:
        return None
    problem = find_vector_problem(old, new)
    differences = (
        # If `model` changes and the vector does not, `model` no longer names the model that computed the vector.
        MetadataDifference("embedding model", old.model, new.model, is_harmless=old.vector != new.vector),
        MetadataDifference(
            "embedding", repr(old.vector), repr(new.vector), is_harmless=not problem, summary=problem or "other values"
        ),
        MetadataDifference("other fields", old.other_fields, new.other_fields, is_harmless=False),
    )
    return DisplayTexts(old.response, new.response, _guess_syntax_from_content(old.response, new.response), differences)
