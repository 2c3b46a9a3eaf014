"""Finding a repository and running git in it."""

import os
import re
import shutil
import subprocess
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from snaptui.core.errors import SnaptuiError

_GIT_NOT_FOUND_MESSAGE = "git was not found. Install it, or add it to PATH."
_SHALLOW_CLONE_HINT = (
    "In a shallow clone, run `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`, "
    "or give actions/checkout `fetch-depth: 0`."
)
_MAX_STDERR_LINES = 5
_MIN_FREE_DISK_BYTES = 2**20
# In a hook these can be relative to its working directory. snaptui runs git from the root, so it makes them absolute.
_PATH_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


class GitError(SnaptuiError):
    pass


def run_git(
    directory: Path,
    *args: str,
    stdin: bytes | IO[bytes] = b"",
    env: Mapping[str, str] | None = None,
    start_new_session: bool = False,
    on_stderr: Callable[[bytes], object] = lambda _: None,
) -> bytes:
    """Run git in `directory` and return its stdout. On success, pass its stderr to `on_stderr`."""
    # Only GitPython's command runner is safe to use: its object and index classes misread index v4, split
    # indexes, SHA-256, reftable and names that are not UTF-8.
    try:
        import git
    except ImportError:
        raise SnaptuiError(_GIT_NOT_FOUND_MESSAGE) from None

    path_variables = {name: os.path.abspath(os.environ[name]) for name in _PATH_VARIABLES if os.environ.get(name)}
    runner: Any = git.Git(directory)
    process = runner.execute(
        # Without the first flag `status` rewrites the index; without the second `t[a].snap` also matches `ta.snap`.
        [runner.GIT_PYTHON_GIT_EXECUTABLE or "git", "--no-optional-locks", "--literal-pathspecs", *args],
        istream=subprocess.PIPE if isinstance(stdin, bytes) else stdin,
        start_new_session=start_new_session,
        as_process=True,
        # GitPython refuses `--prefix` and the like, in case they are untrusted input. snaptui supplies every option.
        allow_unsafe_options=True,
        env={**path_variables, "GIT_TERMINAL_PROMPT": "0", **(env or {})},
    )
    # git flushes after each blob. One blocking read takes a third of the CPU time that polling for thousands does.
    stdout_pipe, process.proc.stdout = process.proc.stdout, None
    chunks: list[bytes] = []
    reader = threading.Thread(target=lambda: chunks.append(stdout_pipe.read()), daemon=True)
    reader.start()
    _, stderr = process.communicate(stdin if isinstance(stdin, bytes) else None)
    reader.join()
    stdout_pipe.close()
    if process.returncode:
        lines = stderr.decode(errors="replace").strip().splitlines()[:_MAX_STDERR_LINES]
        if shutil.disk_usage(directory).free < _MIN_FREE_DISK_BYTES:  # git does not always report a full disk.
            lines.append("The disk is full. Free some space and try again.")
        raise GitError("git failed: " + ("\n".join(lines) or args[-1]))
    on_stderr(stderr)
    return chunks[0]


def join_with_nul(records: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{record}\0" for record in records))


def format_config_options(*settings: str) -> list[str]:
    """Return the `-c` options that apply `settings`, each `name=value`, to one git command."""
    return [argument for setting in settings for argument in ("-c", setting)]


@dataclass(frozen=True, slots=True)
class MergeInProgress:
    incoming_commit: str
    auto_merge_tree: str
    """git's own merge result, before any edit by the user."""


@dataclass(frozen=True, slots=True)
class Repo:
    root: Path
    git_dir: Path
    common_dir: Path
    object_format: str

    def run(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        return run_git(self.root, *args, stdin=stdin, env=env)

    def read_records(self, *args: str, **options: Any) -> list[str]:
        """Run a command that has `-z` and return its NUL-terminated records. `options` are passed to `run_git`."""
        return os.fsdecode(run_git(self.root, *args, **options)).split("\0")[:-1]

    def resolve_revision(self, revision: str) -> str | None:
        try:
            return self.run("rev-parse", "--verify", "-q", "--end-of-options", revision).decode().strip()
        except GitError:
            return None

    def get_head(self) -> str | None:
        return self.resolve_revision("HEAD")

    def get_branch(self) -> str:
        return os.fsdecode(self.run("branch", "--show-current")).strip() or "detached"

    def find_merge_base(self, revision: str) -> str:
        if not revision.strip():
            raise SnaptuiError("--base is empty. Give it a revision, such as origin/main. Is a shell variable unset?")
        commit = self.resolve_revision(f"{revision}^{{commit}}")
        if commit is None:
            raise SnaptuiError(f"{revision} is not a commit. Check its spelling. {self._get_fetch_hint()}")
        try:
            return self.run("merge-base", commit, "HEAD").decode().strip()
        except GitError:
            raise SnaptuiError(f"HEAD and {revision} have no common ancestor. {self._get_fetch_hint()}") from None

    def _get_fetch_hint(self) -> str:
        is_shallow = (self.common_dir / "shallow").exists()
        return _SHALLOW_CLONE_HINT if is_shallow else "If it is a remote branch, run `git fetch`."

    def is_merging(self) -> bool:
        # An abandoned `git merge --squash` leaves SQUASH_MSG behind, so that file alone proves nothing.
        is_squashing = (self.git_dir / "SQUASH_MSG").exists() and bool(self.list_staged_paths())
        return is_squashing or any(map(self.resolve_revision, ("MERGE_HEAD", "CHERRY_PICK_HEAD")))

    def find_merge_in_progress(self) -> MergeInProgress | None:
        auto_merge = self.git_dir / "AUTO_MERGE"
        for name in "MERGE_HEAD", "CHERRY_PICK_HEAD", "SQUASH_MSG":
            with suppress(OSError):
                marker = self.git_dir / name
                match = re.search(r"(?m)^(?:commit )?([0-9a-f]{40,64})$", marker.read_text("utf-8", "replace"))
                # A later `git stash pop` overwrites AUTO_MERGE with a tree that contains the user's unreviewed work.
                if match and auto_merge.stat().st_mtime_ns <= marker.stat().st_mtime_ns:
                    return MergeInProgress(match[1], auto_merge.read_text().strip())
        return None

    def list_staged_paths(self) -> list[str]:
        flags = ("--name-only", "-z", "--no-renames", "--no-relative", "--no-ext-diff", "--ita-invisible-in-index")
        return self.read_records("diff", "--cached", *flags)

    def get_index_file(self) -> Path:
        return Path(os.environ.get("GIT_INDEX_FILE") or self.git_dir / "index").absolute()

    def get_temporary_index_name(self) -> str | None:
        """Return the index's name in the hook of `commit -a` or `commit PATH`. git discards it if the commit fails."""
        name = self.get_index_file().name
        return name if name.endswith(".lock") else None

    def is_committing_paths(self) -> bool:
        """Return whether this is the hook of `git commit PATH`, whose index is discarded even on success."""
        return self.get_index_file().name.startswith("next-index-")

    def get_hooks_directory(self) -> Path:
        return self.root / os.fsdecode(self.run("rev-parse", "--git-path", "hooks")).removesuffix("\n")

    def has_shared_hooks(self) -> bool:
        scope = self.run("config", "--show-scope", "--default", "", "--get", "core.hooksPath").split(b"\t")[0]
        return scope in (b"global", b"system") and not self.get_hooks_directory().is_relative_to(self.root)

    def is_case_insensitive(self) -> bool:
        """Return `core.ignoreCase`, which git sets by probing the file system when it creates the repository."""
        return self.run("config", "--type=bool", "--default=false", "--get", "core.ignoreCase").strip() == b"true"

    def get_version(self) -> tuple[int, ...]:
        """Return git's major and minor version."""
        return tuple(map(int, re.findall(rb"\d+", self.run("version"))[:2]))

    def list_settings(self, name_regex: str) -> list[tuple[str, str]]:
        """Return the name and value of each config entry whose name matches `name_regex`."""
        entries = (record.partition("\n") for record in self.read_records("config", "-z", "--list"))
        return [(name, value) for name, _, value in entries if re.fullmatch(name_regex, name)]

    def get_setting(self, name: str) -> str | None:
        return os.fsdecode(self.run("config", "--default", "", "--get", name)).strip() or None


def find_repo(directory: Path) -> Repo:
    flags = ("--show-toplevel", "--absolute-git-dir", "--git-common-dir", "--show-object-format")
    try:
        root, git_dir, common_dir, object_format = os.fsdecode(run_git(directory, "rev-parse", *flags)).split("\n")[:4]
    except GitError as error:
        if "not a git repository" in str(error) or "must be run in a work tree" in str(error):
            raise SnaptuiError(
                f"{directory} is not in a git working tree. Run snaptui in your project, or try `snaptui demo`."
            ) from None
        raise
    return Repo(Path(root), Path(git_dir), (directory / common_dir).resolve(), object_format)


def find_project_root(directory: Path) -> Path:
    """Return the nearest ancestor that contains `.git`, or `directory` itself outside a repository."""
    return next((ancestor for ancestor in (directory, *directory.parents) if (ancestor / ".git").exists()), directory)


def create_repo(directory: Path) -> Repo:
    run_git(directory, "init", "-q", "-b", "main", "--template=")
    return find_repo(directory)


def commit_all(repo: Repo, message: str) -> None:
    """Commit every file of a scratch repository, without the user's identity, hooks or commit signing."""
    repo.run("add", "-A", "-f")
    settings = ("user.name=snaptui", "user.email=demo@snaptui.invalid", f"core.hooksPath={os.devnull}")
    repo.run(*format_config_options(*settings), "commit", "--no-gpg-sign", "-qm", message)
