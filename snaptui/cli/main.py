"""Declares the commands and their options. Each imports its implementation when it runs, to keep start-up fast."""

import gc
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import click

from snaptui import __version__
from snaptui.cli.console import print_error, print_line, set_output_encodings
from snaptui.core.categories import parse_ignorable_category
from snaptui.core.errors import SnaptuiError

type CommandFunction = Callable[..., Any]

_add_no_models_option = click.option(
    "--no-models", is_flag=True, help="Load no model. Rewordings are reported as unsure."
)


class _DefaultToReviewGroup(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        has_command = args and (args[0] in self.commands or args[0] in ("--version", *ctx.help_option_names))
        return super().parse_args(ctx, args if has_command or ctx.resilient_parsing else ["review", *args])


def _add_scope_options(command: CommandFunction) -> CommandFunction:
    command = click.option("--base", metavar="REV", help="Compare with the merge base of REV and HEAD.")(command)
    return click.option("--staged", is_flag=True, help="Use the staged changes only.")(command)


def _add_analysis_options(command: CommandFunction) -> CommandFunction:
    return click.option(
        "--ignore",
        metavar="CATEGORY",
        multiple=True,
        callback=lambda _context, _option, names: [parse_ignorable_category(name) for name in names],
        help="Treat a category as expected, such as color or id. Repeatable.",
    )(_add_no_models_option(command))


def _add_decision_options(command: CommandFunction) -> CommandFunction:
    command = click.option("--yes", "-y", is_flag=True, help="Allow the decision without a terminal.")(command)
    command = click.option("--all", "select_all", is_flag=True, help="Select every undecided change.")(command)
    return click.argument("targets", metavar="[PATH|ID]...", nargs=-1)(_add_scope_options(command))


@click.group(
    cls=_DefaultToReviewGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(__version__, message="snaptui %(version)s")
def snaptui() -> None:
    """Review changed snapshots, grouped and sorted by severity.

    \b
      snaptui                      review all changed snapshots
      snaptui tests/api --staged   review the staged changes under a path
      snaptui --base origin/main   review a whole branch
      snaptui check --format json  print the analysis for scripts
      snaptui demo                 review a sample repository

    Exit codes: 0 success, 1 changes need review, 2 error.
    """


@snaptui.command()
@click.argument("paths", nargs=-1)
@_add_scope_options
@_add_analysis_options
def review(paths: tuple[str, ...], staged: bool, base: str | None, ignore: list[str], no_models: bool) -> int:
    """Open the reviewer. This is the default command."""
    from snaptui.cli.commands.review import run_review

    return run_review(paths, staged, base, ignore, use_models=not no_models)


@snaptui.command()
@click.argument("paths", nargs=-1)
@_add_scope_options
@_add_analysis_options
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["text", "json", "markdown", "github"], case_sensitive=False),
    default="text",
)
@click.option(
    "--fail-on",
    type=click.Choice(["any", "unsure", "changed", "never"], case_sensitive=False),
    default="unsure",
    show_default=True,
    help="Exit with 1 if a change that is neither accepted nor ignored has at least this verdict.",
)
@click.option("--vlm", is_flag=True, help="Also label images with the vision model.")
def check(
    paths: tuple[str, ...],
    staged: bool,
    base: str | None,
    ignore: list[str],
    no_models: bool,
    output_format: str,
    fail_on: str,
    vlm: bool,
) -> int:
    """Report the changes, most severe first. No golden is modified."""
    from snaptui.engine.spawn import spawn_spare_processes

    if vlm and no_models:
        raise SnaptuiError("--vlm and --no-models are mutually exclusive. Remove one of them.")
    with spawn_spare_processes():  # Before these imports, which take as long as those of a worker.
        from snaptui.cli.commands.check import run_check
        from snaptui.review.review import Review

        review = Review.open(paths, staged, base, ignore)
        return run_check(review, output_format, fail_on, use_models=not no_models, use_vlm=vlm)


@snaptui.command()
@_add_decision_options
def accept(targets: tuple[str, ...], staged: bool, base: str | None, select_all: bool, yes: bool) -> int:
    """Stage and approve changes, by path or by an id from `snaptui check`."""
    from snaptui.cli.commands.decide import run_decision

    return run_decision("accept", targets, staged, base, select_all=select_all, yes=yes)


@snaptui.command()
@_add_decision_options
def reject(targets: tuple[str, ...], staged: bool, base: str | None, select_all: bool, yes: bool) -> int:
    """Restore the baseline, and save the rejected content for undo."""
    from snaptui.cli.commands.decide import run_decision

    return run_decision("reject", targets, staged, base, select_all=select_all, yes=yes)


@snaptui.command()
@click.argument("action_number", metavar="[NUMBER]", type=int, required=False)
def undo(action_number: int | None) -> int:
    """Undo the last action, or action NUMBER from `snaptui log`."""
    from snaptui.cli.commands.undo import run_undo

    return run_undo(action_number)


@snaptui.command()
@click.option("--verbose", "-v", is_flag=True, help="List each action's changes and saved copies.")
def log(verbose: bool) -> int:
    """List past actions, newest first."""
    from snaptui.cli.commands.log import run_log

    return run_log(verbose=verbose)


@snaptui.command()
@click.argument("directory", metavar="[DIR]", type=click.Path(path_type=Path), required=False)
@_add_no_models_option
def demo(directory: Path | None, no_models: bool) -> int:
    """Create a repository of sample changes and review it."""
    from snaptui.cli.commands.demo import run_demo

    return run_demo(directory, use_models=not no_models)


@snaptui.command()
@click.argument("data_path", metavar="[DATA]", type=click.Path(path_type=Path), required=False)
@click.option("--write", is_flag=True, help="Save the recommended similarity threshold in the config.")
def calibrate(data_path: Path | None, write: bool) -> int:
    """Measure the accuracy of the verdicts on labelled pairs.

    DATA defaults to the pairs that you added by pressing c in the reviewer.
    """
    from snaptui.cli.commands.calibrate import run_calibrate

    return run_calibrate(data_path, save_threshold=write)


@snaptui.command()
@click.option("--download", is_flag=True, help="Download the models now, for CI and offline work.")
def doctor(download: bool) -> int:
    """Check the setup, and print a fix for each problem."""
    from snaptui.cli.commands.doctor import run_doctor

    return run_doctor(download=download)


@snaptui.group()
def hook() -> None:
    """Block commits that contain an unapproved snapshot change."""


@hook.command()
def install() -> None:
    """Add snaptui to this repository's pre-commit hook."""
    from snaptui.git.repo import find_repo
    from snaptui.hook.installation import install_hook

    for message in install_hook(find_repo(Path.cwd())):
        print_line(message)


@hook.command()
def uninstall() -> None:
    """Remove snaptui from the pre-commit hook."""
    from snaptui.git.repo import find_repo
    from snaptui.hook.installation import uninstall_hook

    for message in uninstall_hook(find_repo(Path.cwd())):
        print_line(message)


@hook.command()
@click.option("--review", is_flag=True, help="On a terminal, open the reviewer for unapproved changes.")
@click.option("--fallback", is_flag=True, help="Check only if the pre-commit hook does not run snaptui.")
def run(review: bool, fallback: bool) -> int:
    """Check the staged changes. Without --review, nothing is modified."""
    from snaptui.cli.commands.hook import run_hook

    return run_hook(open_reviewer=review, is_fallback=fallback)


def main() -> NoReturn:
    # Start-up allocates many objects and no garbage. At the default threshold, the collector would rescan them often.
    gc.set_threshold(200_000)
    sys.setswitchinterval(0.001)  # A thread that waits for git or draws the screen reacquires the GIL sooner.
    set_output_encodings()
    try:
        # On Windows, click would expand `t[a].snap` as a glob, and the command would apply to `ta.snap`.
        exit_code = snaptui.main(prog_name="snaptui", standalone_mode=False, windows_expand_args=False)
    except click.ClickException as error:
        error.show()
        exit_code = 2
    except click.Abort:
        exit_code = 130
    except (SnaptuiError, OSError) as error:
        print_error(str(error))
        exit_code = 2
    except Exception as error:  # noqa: BLE001 - an uncaught exception exits with 1, which means that changes need review
        from snaptui.cli.crash import write_crash_log

        print_error(f"This is a bug ({type(error).__name__}). Please report it and attach {write_crash_log(error)}")
        exit_code = 2
    gc.freeze()  # The collections at exit would traverse every object, and the process frees them anyway.
    sys.exit(exit_code)
