"""The outline of a Markdown document: the structure that tends to break when the generating model is replaced."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from snaptui.analysis.text import wording
from snaptui.config.schema import StructureTolerances
from snaptui.core.categories import Category
from snaptui.core.finding_kind import FindingKind
from snaptui.core.findings import Finding

_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?\n)?---[ \t]*(?:\n|\Z)", re.DOTALL)
_HEADING_OR_FENCE = re.compile(r"(?m)^(?:#{1,6} \S|```)")
_ELEMENT_NAMES = {
    "fence": "code blocks",
    "code_block": "code blocks",
    "bullet_list_open": "lists",
    "ordered_list_open": "lists",
    "table_open": "tables",
    "link_open": "links",
}
_CLOSING_PARAGRAPH_COUNT = 3
_MIN_LENGTH_CHANGE_CHARACTERS = 200


@dataclass(frozen=True, slots=True)
class Outline:
    front_matter_keys: list[str] | None
    """None if the document has no front matter."""
    tag_count: int
    element_counts: Counter[str]
    """By heading tag, such as `h2`, or by a value of `_ELEMENT_NAMES`."""
    body_length: int
    closing_phrases: dict[str, str]
    """By the type of phrase, such as `sign-off`."""


def is_probably_markdown(text: str) -> bool:
    return ("# " in text or "```" in text) and _HEADING_OR_FENCE.search(text) is not None  # The pattern is slow.


def parse_outline(markdown: str) -> Outline:
    from markdown_it import MarkdownIt

    front_matter = _FRONT_MATTER.match(markdown)
    keys, tag_count = _parse_front_matter(front_matter[1] or "") if front_matter else (None, 0)
    body = markdown[front_matter.end() :] if front_matter else markdown
    block_tokens = MarkdownIt("commonmark").enable("table").parse(body)
    tokens = [*block_tokens, *(child for token in block_tokens for child in token.children or ())]
    names = (token.tag if token.type == "heading_open" else _ELEMENT_NAMES.get(token.type) for token in tokens)
    paragraphs = [token.content for token in block_tokens if token.type == "inline"]
    return Outline(
        front_matter_keys=keys,
        tag_count=tag_count,
        element_counts=Counter(filter(None, names)),
        body_length=len(body.strip()),
        closing_phrases=wording.find_closing_phrases("\n".join(paragraphs[-_CLOSING_PARAGRAPH_COUNT:])),
    )


def _parse_front_matter(source: str) -> tuple[list[str], int]:
    """Return the keys and the number of tags. Aliases are not expanded, which rules out alias bombs."""
    import yaml

    try:
        root = yaml.compose(source, yaml.CSafeLoader)
    except yaml.YAMLError:
        return [], 0
    fields = {str(key.value): value.value for key, value in root.value} if isinstance(root, yaml.MappingNode) else {}
    tags = fields.get("tags", [])  # Either a list or a comma-separated string.
    return list(fields), len([tag for tag in tags.split(",") if tag.strip()] if isinstance(tags, str) else tags)


def find_outline_regressions(old: Outline, new: Outline, tolerances: StructureTolerances) -> Iterator[Finding]:
    """Yield the changes that exceed `tolerances`. The wording is not compared."""
    old_keys, new_keys = old.front_matter_keys, new.front_matter_keys
    if old_keys is not None and new_keys is None:
        yield _create_finding("front matter missing")
    elif old_keys is not None and new_keys is not None:
        yield from (_create_finding(f"{key} missing") for key in old_keys if key not in new_keys)
        if "tags" in old_keys and "tags" in new_keys and abs(new.tag_count - old.tag_count) > tolerances.tags:
            yield _create_count_finding("tags", old.tag_count, new.tag_count)
    for name, max_removed_count in ("h2", tolerances.headings), ("code blocks", tolerances.code_blocks):
        if old.element_counts[name] - new.element_counts[name] > max_removed_count:
            yield _create_count_finding(name, old.element_counts[name], new.element_counts[name])
    if old.body_length - new.body_length >= max(1, tolerances.shrink):
        yield _create_length_finding(old, new)
    for phrase_type, phrase in new.closing_phrases.items():
        if phrase_type not in old.closing_phrases and not tolerances.closing:
            yield _create_finding(f"gained a {phrase_type}: {wording.quote_sentence(phrase)}", new=phrase)


def compare_outlines(old: Outline, new: Outline) -> list[Finding]:
    """Return every change of the outline, regressions first."""
    # A rewording also changes the length, so only a change of about a quarter is reported.
    min_length_change = max(_MIN_LENGTH_CHANGE_CHARACTERS, min(old.body_length // 4, StructureTolerances().shrink))
    tolerances = StructureTolerances(tags=0, headings=0, code_blocks=0, shrink=min_length_change)
    findings = list(find_outline_regressions(old, new, tolerances))
    old_keys, new_keys = old.front_matter_keys, new.front_matter_keys
    if new_keys is not None:
        added_names = ["front matter"] if old_keys is None else [key for key in new_keys if key not in old_keys]
        findings += (_create_finding(f"{name} added") for name in added_names)
    for name in sorted(old.element_counts | new.element_counts):
        if old.element_counts[name] != new.element_counts[name]:
            findings.append(_create_count_finding(name, old.element_counts[name], new.element_counts[name]))
    if new.body_length - old.body_length >= min_length_change:
        findings.append(_create_length_finding(old, new))
    return list(dict.fromkeys(findings))


def _create_finding(summary: str, old: str | None = None, new: str | None = None) -> Finding:
    return Finding(Category.STRUCTURE_CHANGE, summary, old=old, new=new, kind=FindingKind.OUTLINE_CHANGED)


def _create_count_finding(name: str, old_count: int, new_count: int) -> Finding:
    return _create_finding(f"{name} {old_count} → {new_count}", str(old_count), str(new_count))


def _create_length_finding(old: Outline, new: Outline) -> Finding:
    return _create_finding(f"body {new.body_length - old.body_length:+,} characters".replace("-", "−"))
