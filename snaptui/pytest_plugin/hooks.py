"""The plugin's entry point. pytest imports it in every run, so other snaptui modules are imported only when needed."""

import os
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from snaptui.pytest_plugin.fixture import SemanticSnapshot, SessionState

_USAGE_REGISTRY_KEY = pytest.StashKey[Path]()
_TEST_FILTER_OPTIONS = ("keyword", "markexpr", "lf", "deselect", "ignore", "ignore_glob", "stepwise")


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("snaptui", "semantic snapshots")
    group.addoption("--snaptui-update", action="store_true", help="Overwrite the goldens. Refused in CI.")
    group.addoption(
        "--snaptui-propose", action="store_true", help="Write every difference to a pending file instead of failing."
    )


def _is_ci() -> bool:
    return os.environ.get("CI", "").lower() not in ("", "0", "false")


def pytest_configure(config: pytest.Config) -> None:
    controller_registry = getattr(config, "workerinput", {}).get("snaptui_usage_registry")
    registry = controller_registry or f"{tempfile.gettempdir()}/snaptui-{os.urandom(8).hex()}"
    config.stash[_USAGE_REGISTRY_KEY] = Path(registry)
    if config.getoption("snaptui_update"):
        _check_update_is_allowed(config)


def _check_update_is_allowed(config: pytest.Config) -> None:
    from snaptui.config.schema import load_config
    from snaptui.core.errors import SnaptuiError
    from snaptui.git.repo import find_project_root

    hint = "Run with --snaptui-propose, and review with `snaptui`."
    try:
        project_config = load_config(find_project_root(config.rootpath))
    except SnaptuiError as error:
        raise pytest.UsageError(str(error)) from None
    if config.getoption("snaptui_propose"):
        raise pytest.UsageError("--snaptui-update and --snaptui-propose are mutually exclusive. Remove one of them.")
    if _is_ci():
        raise pytest.UsageError(f"--snaptui-update is refused in CI. {hint}")
    if not project_config.allow_unattended:
        raise pytest.UsageError(
            f"{project_config.source} forbids unattended approval, so --snaptui-update is refused. {hint}"
        )


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    node.workerinput["snaptui_usage_registry"] = str(node.config.stash[_USAGE_REGISTRY_KEY])


@pytest.fixture(scope="session")
def _snaptui_session_state(pytestconfig: pytest.Config) -> SessionState:
    from snaptui.pytest_plugin.fixture import Mode, SessionState

    mode = Mode.CHECK
    if pytestconfig.getoption("snaptui_update"):
        mode = Mode.UPDATE
    elif pytestconfig.getoption("snaptui_propose"):
        mode = Mode.PROPOSE
    return SessionState(pytestconfig.rootpath, pytestconfig.stash[_USAGE_REGISTRY_KEY], mode, is_ci=_is_ci())


@pytest.fixture
def semantic_snapshot(request: pytest.FixtureRequest, _snaptui_session_state: SessionState) -> SemanticSnapshot:
    """Compare a value with its golden by meaning (assert_matches) or by Markdown structure (assert_structure)."""
    from snaptui.pytest_plugin.fixture import SemanticSnapshot

    return SemanticSnapshot(_snaptui_session_state, request.path.parent / "snapshots", request.node.nodeid)


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter, exitstatus: int, config: pytest.Config) -> None:
    registry, stats = config.stash[_USAGE_REGISTRY_KEY], terminalreporter.stats
    if not registry.exists():
        return
    from snaptui.pytest_plugin.usage_registry import format_summary

    is_filtered = stats.get("deselected") or any(config.getoption(name, None) for name in _TEST_FILTER_OPTIONS)
    has_only_directories = all((config.invocation_params.dir / argument).is_dir() for argument in config.args)
    skipped_reports = [*stats.get("skipped", ()), *stats.get("xfailed", ())]
    for line in format_summary(
        registry,
        config.rootpath,
        is_full_run=exitstatus == 0 and has_only_directories and not is_filtered,
        directories_with_skips={(config.rootpath / report.fspath).parent for report in skipped_reports},
    ):
        terminalreporter.write_line(f"snaptui: {line}", yellow=True)


def pytest_unconfigure(config: pytest.Config) -> None:
    registry = config.stash.get(_USAGE_REGISTRY_KEY, None)
    if registry and not hasattr(config, "workerinput") and registry.exists():
        import shutil

        shutil.rmtree(registry, ignore_errors=True)
