"""`snaptui doctor`: checks the project, the hook, the models and the terminal, and prints a fix for each problem."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from snaptui.cli.console import create_progress_printer, has_terminal, print_line
from snaptui.config.schema import Config, ModelSettings, load_config
from snaptui.core.errors import SnaptuiError
from snaptui.formats.discovery import INCLUDE_HINT, describe_convention, is_golden
from snaptui.git.repo import Repo, find_repo
from snaptui.git.status import list_files
from snaptui.hook.detection import list_active_hooks
from snaptui.hook.installation import has_fallback
from snaptui.scan.listing import Scope, find_documentation_images, list_goldens

_OLLAMA_TIMEOUT_SECONDS = 5


@dataclass(frozen=True, slots=True)
class _CheckResult:
    topic: str
    message: str
    is_ok: bool = True


def run_doctor(*, download: bool) -> int:
    config = Config()
    try:
        repo = find_repo(Path.cwd())
        config = load_config(repo.root)
        config_result = _CheckResult("config", str(config.source or "none; using the defaults"))
        results = [config_result, *_check_goldens(repo, config), _check_hook(repo)]
    except SnaptuiError as error:
        results = [_CheckResult("project", str(error), is_ok=False)]
    model_results = list(_check_text_models(config.models, download=download))
    for result in (*results, *model_results, _check_ocr(), _check_ollama(config.models), _check_graphics()):
        print_line(f"{'ok' if result.is_ok else '--'}  {result.topic:<11}{result.message}")
    return 2 if download and not all(result.is_ok for result in model_results) else 0


def _check_goldens(repo: Repo, config: Config) -> Iterator[_CheckResult]:
    paths = {path for path in list_files(repo) if is_golden(repo.root, path, config)}
    convention_counts = Counter(map(describe_convention, paths - find_documentation_images(repo, config, paths)))
    for convention, file_count in convention_counts.most_common():
        yield _CheckResult("goldens", f"{file_count:,}: {convention}")
    for file in list_goldens(repo, config, Scope()).unreviewed:
        yield _CheckResult("unreviewed", f"{file.path}: {file.reason}", is_ok=False)
    if not convention_counts:
        yield _CheckResult("goldens", f"None found. {INCLUDE_HINT}", is_ok=False)


def _check_hook(repo: Repo) -> _CheckResult:
    if hooks := list_active_hooks(repo):
        return _CheckResult("hook", ", ".join(hooks))
    if has_fallback(repo):
        problem = "Another tool replaced the pre-commit hook, and only the commit-msg fallback checks commits."
        return _CheckResult("hook", f"{problem} Run `snaptui hook install`.", is_ok=False)
    return _CheckResult("hook", "Not installed. To review before each commit, run `snaptui hook install`.", is_ok=False)


def _check_text_models(settings: ModelSettings, *, download: bool) -> Iterator[_CheckResult]:
    from snaptui.models import hub

    for topic, name in ("embedding", settings.embedding), ("entailment", settings.entailment):
        try:
            directory = hub.fetch_model(name, create_progress_printer()) if download else hub.find_local_model(name)
        except (SnaptuiError, ValueError) as error:
            yield _CheckResult(topic, str(error), is_ok=False)
        else:
            status = "is on disk" if directory else "downloads on first use, or now with `snaptui doctor --download`."
            yield _CheckResult(topic, f"{name} {status}", is_ok=directory is not None)


def _check_ocr() -> _CheckResult:
    from snaptui.models.ocr import find_install_problem

    if problem := find_install_problem():
        return _CheckResult("ocr", f"{problem} Changed text in screenshots is still found, but not read.", is_ok=False)
    return _CheckResult("ocr", "RapidOCR is installed")


def _check_ollama(settings: ModelSettings) -> _CheckResult:
    from snaptui.models.vision import VisionModel

    try:
        name = VisionModel(replace(settings, vision_timeout=_OLLAMA_TIMEOUT_SECONDS)).name
    except SnaptuiError as error:
        return _CheckResult("ollama", f"{error} Screenshots are still analyzed without it.", is_ok=False)
    return _CheckResult("ollama", f"{name} is ready")


def _check_graphics() -> _CheckResult:
    if not has_terminal():
        return _CheckResult("graphics", "Unknown. Run this in the terminal that you use for reviews.", is_ok=False)
    from snaptui.tui.graphics import probe_graphics

    if probe_graphics():
        return _CheckResult("graphics", "full-resolution images")
    message = "Block characters. For full-resolution images, use a sixel or kitty terminal, outside tmux."
    return _CheckResult("graphics", message, is_ok=False)
