"""`assert_matches` and `assert_structure`. They use the reviewer's analysis, so tests and reviews agree."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, replace
from enum import Enum, auto
from pathlib import Path
from typing import Any

from snaptui.analysis.text.compare import apply_similarity_threshold
from snaptui.analysis.text.structured.outline import find_outline_regressions, parse_outline
from snaptui.config.schema import load_config
from snaptui.core.categories import FACT_CATEGORIES, MEANING_CATEGORIES, parse_ignorable_category
from snaptui.core.changes import WHOLE_FILE
from snaptui.core.errors import ModelUnavailableError, SnaptuiError
from snaptui.core.findings import Finding, Scores, Stage, Verdict
from snaptui.core.text import make_printable, truncate
from snaptui.engine.in_process import InProcessRunner
from snaptui.engine.stages import ModelSet
from snaptui.formats.embedding_golden import parse_embedding_golden
from snaptui.formats.presentation import SnapshotPair
from snaptui.git.repo import find_project_root
from snaptui.pytest_plugin import storage
from snaptui.pytest_plugin.usage_registry import register_usage
from snaptui.review.ignores import Ignores

type Comparator = Callable[[Path, str, str], tuple[Sequence[Finding], Scores]]
"""Takes the golden's path, the old text and the new text. Returns the findings that fail the test, and the scores."""

_MAX_LISTED_FINDINGS = 10
_MAX_SENTENCE_CHARACTERS = 200
_MAX_TEXT_CHARACTERS = 4000


class Mode(Enum):
    CHECK = auto()
    UPDATE = auto()
    PROPOSE = auto()


class SessionState:
    """The configuration and models that all tests in one pytest process share."""

    def __init__(self, pytest_root: Path, usage_registry: Path, mode: Mode, *, is_ci: bool) -> None:
        self.usage_registry, self.mode, self.is_ci = usage_registry, mode, is_ci
        self.root = find_project_root(pytest_root)
        self.config = load_config(self.root)
        # Each assertion applies its own threshold, after it has removed the ignored findings.
        self.models = ModelSet(replace(self.config.models, similarity_threshold=0.0))

    def get_ignored_categories(self, golden: Path) -> frozenset[str]:
        path = golden.relative_to(self.root).as_posix() if golden.is_relative_to(self.root) else golden.name
        return Ignores(rules=self.config.ignore).get_categories(path)


class SemanticSnapshot:
    def __init__(self, session: SessionState, snapshot_directory: Path, test_id: str) -> None:
        self._session, self._snapshot_directory, self._test_id = session, snapshot_directory, test_id
        self._used_names: set[str] = set()

    def assert_matches(
        self, name: str, value: object, *, ignore: Iterable[str] = (), threshold: float | None = None
    ) -> None:
        """Assert that `value` (text or JSON-serializable data) has the same meaning as the golden `name`.

        Findings of the categories in `ignore` are allowed. `threshold` overrides `models.similarity_threshold`.
        """
        __tracebackhide__ = True
        session = self._session
        requested_ignores = frozenset(map(parse_ignorable_category, [ignore] if isinstance(ignore, str) else ignore))
        min_similarity = session.config.models.similarity_threshold if threshold is None else threshold
        if not 0 <= min_similarity <= 1:
            raise SnaptuiError(f"threshold must be from 0 to 1, not {threshold}.")

        def compare_meaning(golden: Path, old: str, new: str) -> tuple[Sequence[Finding], Scores]:
            __tracebackhide__ = True
            pair = SnapshotPair(golden.name, None, WHOLE_FILE, old.encode(), new.encode())
            [analysis] = InProcessRunner(session.models, [Stage.ENTAILMENT]).analyze_pairs([pair])
            if analysis.model_error:
                raise ModelUnavailableError(
                    f"{name} differs from its golden and was not analyzed. {analysis.model_error}"
                )
            ignored_categories = requested_ignores | session.get_ignored_categories(golden)
            findings = tuple(finding for finding in analysis.findings if finding.category not in ignored_categories)
            analysis = apply_similarity_threshold(replace(analysis, findings=findings), min_similarity)
            return [finding for finding in analysis.findings if finding.verdict > Verdict.REWORDED], analysis.scores

        self._assert_snapshot(name, value, ".txt" if isinstance(value, str) else ".json", compare_meaning)

    def assert_structure(
        self,
        name: str,
        markdown: str,
        *,
        tags: int | None = None,
        headings: int | None = None,
        code_blocks: int | None = None,
        shrink: int | None = None,
        closing: bool | None = None,
    ) -> None:
        """Assert that `markdown` has the outline of the golden `name`. Tolerances default to `[structure]`."""
        __tracebackhide__ = True
        if not isinstance(markdown, str):
            raise SnaptuiError(f"assert_structure takes Markdown as a string, not {type(markdown).__name__}.")
        options = {"tags": tags, "headings": headings, "code_blocks": code_blocks, "shrink": shrink, "closing": closing}
        overrides: dict[str, Any] = {key: value for key, value in options.items() if value is not None}
        tolerances = replace(self._session.config.structure, **overrides)

        def compare_outlines(_golden: Path, old: str, new: str) -> tuple[Sequence[Finding], Scores]:
            return list(find_outline_regressions(parse_outline(old), parse_outline(new), tolerances)), Scores()

        self._assert_snapshot(name, markdown, ".md", compare_outlines)

    def _assert_snapshot(self, name: str, value: object, suffix: str, compare: Comparator) -> None:
        __tracebackhide__ = True
        session, golden = self._session, storage.get_golden_file(self._snapshot_directory, name, suffix)
        stored_text = storage.read_golden(golden)
        embedding_golden = parse_embedding_golden(stored_text) if stored_text and isinstance(value, str) else None
        old = storage.serialize_value(embedding_golden.response, as_json=False) if embedding_golden else stored_text
        new = storage.serialize_value(value, as_json=golden.suffix == ".json" and not embedding_golden)
        register_usage(session.usage_registry, golden, self._test_id, new, is_repeated_in_test=name in self._used_names)
        self._used_names.add(name)

        def write_value(file: Path) -> None:
            text = self._update_embedding_golden(stored_text, str(value)) if stored_text and embedding_golden else new
            storage.write_snapshot(file, text)

        if old == new:
            storage.delete_pending_file(golden)
        elif session.mode is Mode.PROPOSE:
            write_value(storage.get_pending_file(golden))
        elif session.mode is Mode.UPDATE or (old is None and not session.is_ci):
            write_value(golden)
            storage.delete_pending_file(golden)
        elif old is None:
            write_value(storage.get_pending_file(golden))
            raise AssertionError(
                f"{name} has no golden, and none is recorded in CI. Run the test locally and commit {golden.name}."
            )
        else:
            failing_findings, scores = compare(golden.with_suffix(".txt") if embedding_golden else golden, old, new)
            if failing_findings:
                write_value(storage.get_pending_file(golden))
                raise AssertionError(_format_failure(golden, failing_findings, scores, old, new))
            storage.delete_pending_file(golden)

    def _update_embedding_golden(self, stored_text: str, response: str) -> str:
        """Return the embedding golden `stored_text` with `response` and its embedding. Other fields are preserved."""
        fields, model_name = json.loads(stored_text), self._session.config.models.embedding
        if fields["model"].rpartition("/")[2] != model_name.rpartition("/")[2]:
            fields["model"] = model_name
        embedding = self._session.models.text.embed_truncated([response])[0].tolist()
        return json.dumps(fields | {"response": response, "embedding": embedding}, indent=2) + "\n"


def _format_finding(finding: Finding) -> str:
    if finding.category in FACT_CATEGORIES:
        return f"facts: {finding.summary}"
    if finding.category in MEANING_CATEGORIES:
        sentence = truncate(finding.new or finding.old or "", _MAX_SENTENCE_CHARACTERS)
        return f'meaning: {finding.category.lower()} in "{sentence}"'
    label = "unsure" if finding.verdict == Verdict.UNSURE else finding.category.lower().removesuffix("_change")
    return f"{label}: {finding.summary}"


def _format_failure(golden: Path, findings: Sequence[Finding], scores: Scores, old: str, new: str) -> str:
    lines = [_format_finding(finding) for finding in findings[:_MAX_LISTED_FINDINGS]]
    if len(findings) > _MAX_LISTED_FINDINGS:
        lines.append(f"and {len(findings) - _MAX_LISTED_FINDINGS} more")
    lines.append(", ".join(f"{name} {score:.3f}" for name, score in asdict(scores).items() if score is not None))
    for title, text in (f"golden (snapshots/{golden.name}):", old), ("received:", new):
        lines += [title, *(f"    {line}" for line in truncate(text[:-1], _MAX_TEXT_CHARACTERS).split("\n"))]
    return "\n".join(map(make_printable, [*filter(None, lines), "Run `snaptui` to accept or reject it."]))
