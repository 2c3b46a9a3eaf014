"""Record the state that a release stores, for test_released_state.py.

Run it with the Python of an environment that has the release and pytest installed:

    python tests/released/record_state.py tests/released/version_1.tar.gz

The checked-in version 1 archive was written by commit c09edd8, whose API this script calls. Never regenerate it with
later code: add a script and an archive for each new format version.
"""

import contextlib
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

ENTRY_FILES = {
    "jest.test.js.snap": (
        "// Jest Snapshot v1, https://goo.gl/fbAQLP\n\nexports[`a 1`] = `{}`;\n\nexports[`b 1`] = `kept`;\n"
    ),
    "bun.test.ts.snap": "// Bun Snapshot v1\n\nexports[`a 1`] = `{}`;\n\nexports[`b 1`] = `kept`;\n",
    "test_syrupy.ambr": "# serializer version: 1\n# name: a\n  {}\n# ---\n# name: b\n  kept\n# ---\n",
    "go_test.snap": "\n[TestA - 1]\n{}\n---\n\n[TestB - 1]\nkept\n---\n",
    "_snaps/testthat.md": "# a\n\n    {}\n\n# b\n\n    kept\n\n",
}
FRAMED_FILE = "// Jest Snapshot v1, {}\n\nexports[`{}`] = `same`;\n\nexports[`{}`] = `same`;\n"
CONFIG = """\
include = ["expected/**"]
exclude = ["vendor/"]
allow_unattended = true

[models]
embedding = "sentence-transformers/all-MiniLM-L6-v2"
entailment = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
vision = "qwen3-vl:4b"
vision_temperature = 0.2
vision_timeout = 30.0

[structure]
tags = 2
headings = 3
code_blocks = 4
shrink = 500
closing = true

[keys]
"""
PLUGIN_TEST = """\
def test_goldens(semantic_snapshot):
    semantic_snapshot.assert_matches("hours", "We open at 9.")
    semantic_snapshot.assert_matches("order", {"total": 5, "items": ["lamp"]})
    semantic_snapshot.assert_structure("page", "# Title\\n\\n## Part\\n\\nText.\\n")
"""


def run_command(*arguments):
    return subprocess.run(arguments, check=True, capture_output=True, text=True, stdin=subprocess.DEVNULL).stdout


def run_snaptui(*arguments):
    return run_command(sys.executable, "-m", "snaptui", *arguments)


def write_files(files):
    for path, content in files.items():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(content.encode())


def get_state():
    paths = run_command("git", "ls-files", "-z", "--cached", "--others").split("\0")[:-1]
    return {
        "index": run_command("git", "ls-files", "--stage"),
        "status": run_command("git", "status", "--porcelain", "-uall"),
        "files": {path: Path(path).read_bytes().decode() for path in paths if Path(path).exists()},
    }


@contextlib.contextmanager
def enter_new_repository(directory):
    directory.mkdir()
    with contextlib.chdir(directory):
        run_command("git", "init", "--quiet", "--initial-branch=main", "--template=")
        run_command("git", "config", "user.name", "Test")
        run_command("git", "config", "user.email", "test@example.com")
        yield
        if "snaptui" in Path(".git/config").read_text():
            run_command("git", "config", "snaptui.python", "/removed/environment/bin/python")
        Path(".git/snaptui/cache.sqlite").unlink(missing_ok=True)


def commit_files(files):
    write_files(files)
    run_command("git", "add", "--all")
    run_command("git", "commit", "--quiet", "--message=Baseline")


def record_decisions():
    from snaptui.review.session import Review

    def format_entry_files(directory, value):
        return {f"{directory}/{path}": template.format(value) for path, template in ENTRY_FILES.items()}

    names = ["accepted.golden", "rejected.golden", "left_out.golden", "seen.golden", "a.approved.txt", "é.golden"]
    commit_files(
        dict.fromkeys([*names, "removed.golden", "mode.golden"], "n: 1\n")
        | format_entry_files("accepted", "old")
        | format_entry_files("rejected", "old")
        | {"frame.snap": FRAMED_FILE.format("old-url", "a 1", "b 1")}
    )
    write_files({"rejected.golden": "only staged\n", "left_out.golden": "staged, then left out\n"})
    run_command("git", "add", "--all")
    write_files(
        {name: "n: 2\r\n" for name in names if name != "a.approved.txt"}
        | {"a.received.txt": "n: 2\n", "intended.golden": "intent to add\n"}
        | format_entry_files("accepted", "new")
        | format_entry_files("rejected", "new")
        | {"frame.snap": FRAMED_FILE.format("new-url", "b 1", "a 1")}
    )
    Path("removed.golden").unlink()
    Path("mode.golden").chmod(0o755)
    run_command("git", "add", "--intent-to-add", "intended.golden")

    states = []
    for decision, route, options, paths in [
        ("accept", "unattended", {}, ["accepted.golden", "é.golden", "removed.golden", "mode.golden"]),
        ("accept", "terminal", {}, ["accepted", "frame.snap"]),
        ("accept", "reviewer", {}, ["a.received.txt"]),
        ("reject", "reviewer", {}, ["rejected.golden", "intended.golden"]),
        ("reject", "terminal", {}, ["rejected"]),
        ("leave out", "reviewer", {"staged": True}, ["left_out.golden"]),
        ("accept", "reviewer", {"base": "HEAD"}, ["seen.golden"]),
    ]:
        states.append(get_state())
        review = Review.open(**options)
        review.decide(decision, [change for path in paths for change in review.changes_under(path)], route)
    Review.open().ignore(["NUMBER_CHANGE"])
    run_command("git", "gc", "--quiet", "--prune=now")
    report = json.loads(run_snaptui("check", "--no-models", "--format=json", "--fail-on=never"))
    return {"states_before_actions": states, "report": report}


def record_project_files():
    from snaptui.review.config_edit import save_threshold
    from snaptui.review.pairs import add_pair
    from snaptui.review.session import Review

    from snaptui.config import IgnoreRule
    from snaptui.tui.keys import NAMED

    keys = "".join(f'{name} = "{binding.key}"\n' for name, binding in NAMED.items())
    write_files({".snaptui.toml": CONFIG + keys, "test_plugin.py": PLUGIN_TEST, "expected/a.txt": "It is quick.\n"})
    pytest = [sys.executable, "-B", "-m", "pytest", "-p", "no:cacheprovider"]
    run_command(*pytest)
    commit_files({})
    write_files({"test_plugin.py": PLUGIN_TEST.replace("at 9", "at 10"), "expected/a.txt": "It is fast.\n"})
    run_command(*pytest, "--snaptui-propose")
    review = Review.open()
    review.save_ignore_rule(IgnoreRule("ID_CHANGE", ("/web/",), "generated class names"))
    save_threshold(Path(".snaptui.toml"), 0.25)
    for change in review.changes.values():
        add_pair(Path.cwd(), change.title, review.subject(change), harmless=change.path == "expected/a.txt")


def record_hook(original_hook, hooks_path):
    commit_files({"a.golden": "n: 1\n"})
    if hooks_path:
        run_command("git", "config", "core.hooksPath", hooks_path)
    else:
        Path(".git/hooks").mkdir()
    if original_hook:
        write_files({".git/hooks/pre-commit": original_hook})
        Path(".git/hooks/pre-commit").chmod(0o755)
    run_snaptui("hook", "install")
    return {"original_hook": original_hook, "hooks_directory": hooks_path or ".git/hooks"}


def remove_owner(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def main():
    archive_path = Path(sys.argv[1]).resolve()
    os.environ.pop("CI", None)
    os.environ |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    recorders = {
        "decisions": record_decisions,
        "project_files": record_project_files,
        "hook_new_file": lambda: record_hook(None, None),
        "hook_new_directory": lambda: record_hook(None, ".githooks"),
        "hook_in_shell_script": lambda: record_hook("#!/bin/sh\nexit 0\n", None),
        "hook_before_other_script": lambda: record_hook("#!/usr/bin/env true\n", None),
    }
    with tempfile.TemporaryDirectory() as directory:
        expected = {}
        for name, record in recorders.items():
            with enter_new_repository(Path(directory, name)):
                expected[name] = record()
        Path(directory, "expected.json").write_text(json.dumps(expected, indent=1))
        with tarfile.open(archive_path, "w:gz") as archive:
            archive.add(directory, ".", filter=remove_owner)


if __name__ == "__main__":
    main()
