"""Count the decisions and the diff lines that reviewing real commits takes. Run it with `uv run --extra test python`.

python benchmarks/reading.py COMMIT...

Each COMMIT is a directory with the changed goldens in old/ and new/, and perhaps others in unchanged/.
"""

import statistics
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from support import Project

from snaptui.analysis.text.diff.text_diff import diff_texts
from snaptui.core.changes import Change
from snaptui.core.edits import Edit
from snaptui.formats.presentation import extract_display_texts
from snaptui.review.review import Review
from snaptui.review.rows import PatternRow


def read_files(directory: Path) -> dict[str, bytes]:
    return {
        path.relative_to(directory).as_posix(): path.read_bytes() for path in directory.rglob("*") if path.is_file()
    }


def list_edited_lines(edit: Edit, old_text: str, new_text: str) -> Iterator[tuple[str, int]]:
    """Yield the lines that a unified diff prints for `edit`. A line that is modified counts on both sides."""
    is_line_edit = (edit.old or edit.new).endswith("\n")
    for sign, text, offset, part in (
        ("-", old_text, edit.old_offset, edit.old),
        ("+", new_text, edit.new_offset, edit.new),
    ):
        if part or not is_line_edit:
            first_line = text.count("\n", 0, offset)
            yield from ((sign, first_line + index) for index in range(part.rstrip("\n").count("\n") + 1))


def count_snapshot_lines(review: Review, change: Change) -> int:
    """Count the lines for an edit without a position. A new snapshot is read as a diff from its nearest sibling."""
    if change.old or change.renamed_from:
        return 1
    pair, sibling = review.load_pair(change), review.find_nearest_sibling(change)
    texts = extract_display_texts(replace(pair, old=sibling and review.load_pair(sibling).new))
    return sum(len(hunk.old_indexes) + len(hunk.new_indexes) for hunk in diff_texts(texts.old, texts.new).line_hunks)


def count_row_lines(review: Review, row: PatternRow, *, by_rule: bool) -> int:
    """Count the lines of one example of each distinct edit. With `by_rule`, a verified rule is one edit."""
    verified_keys = {rule.key for rule in row.rules if by_rule and not rule.has_free_value}
    seen_keys, line_count = set(), 0
    for member in row.members:
        change, lines, texts = member.item.change, set(), None
        for edit in member.edits:
            key = next((rule.key for rule in edit.rules if rule.key in verified_keys), edit.rules[0].key)
            key = edit.new if change.status != "modified" else key  # Each added or removed snapshot must be read.
            if key in seen_keys:
                continue
            seen_keys.add(key)
            if edit.old_offset is None:
                line_count += count_snapshot_lines(review, change)
            else:
                texts = texts or extract_display_texts(review.load_pair(change))
                lines.update(list_edited_lines(edit, texts.old, texts.new))
        line_count += len(lines)
    return line_count + sum(deviation.line is not None for deviation in row.deviations)


def measure_commit(directory: Path) -> tuple[int, int, int, int]:
    """Return the number of changes, of decisions, of lines by rule, and of lines by literal edit."""
    old, new, unchanged = (read_files(directory / name) for name in ("old", "new", "unchanged"))
    with tempfile.TemporaryDirectory() as root:
        project = Project.create(Path(root) / "repository")
        config = {".snaptui.toml": 'include = ["*"]\nexclude = [".snaptui.toml"]\n'}
        project.commit_and_modify(old | unchanged | config, dict.fromkeys(old.keys() - new.keys()) | new)
        with closing(project.open_review()) as review:
            review.start_analysis(())
            review.wait_for_analysis()
            rows = review.build_queue().rows
            by_rule, by_edit = (
                sum(count_row_lines(review, row, by_rule=flag) for row in rows) for flag in (True, False)
            )
            return len(review.changes), len(rows), by_rule, by_edit


if __name__ == "__main__":
    print(f"{'':<40}{'changes':>10}{'decisions':>10}{'lines':>10}{'literal':>10}")
    results = []
    for commit in map(Path, sys.argv[1:]):
        results.append(measure_commit(commit))
        print(f"{commit.name:<40}{''.join(f'{value:>10,}' for value in results[-1])}", flush=True)
    for name, aggregate in ("total", sum), ("median", statistics.median):
        print(f"{name:<40}{''.join(f'{aggregate(column):>10,g}' for column in zip(*results, strict=True))}")
