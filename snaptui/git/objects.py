"""Reading and writing blobs, and converting between blobs and files through git's filters (line endings, LFS)."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import batched
from pathlib import Path, PurePosixPath

from snaptui.core.changes import Version
from snaptui.core.errors import SnaptuiError
from snaptui.git.index import format_index_info
from snaptui.git.repo import GitError, Repo, format_config_options, join_with_nul
from snaptui.git.status import parse_index

_MAX_LFS_POINTER_BYTES = 1024
# A scratch index must not create a shared index, start a file system monitor or run the post-index-change hook.
_SCRATCH_OPTIONS = format_config_options(
    "core.splitIndex=false",
    "core.fsmonitor=false",
    "core.sparseCheckout=false",
    "core.safecrlf=false",
    "core.ignoreStat=false",
    f"core.hooksPath={os.devnull}",
)


def compute_blob_id(repo: Repo, data: bytes) -> str:
    return hashlib.new(repo.object_format, b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()


def is_lfs_pointer(data: bytes) -> bool:
    return len(data) < _MAX_LFS_POINTER_BYTES and data.startswith(b"version https://git-lfs.github.com/spec/")


def _run_cat_file(repo: Repo, batch_option: str, digests: Collection[str]) -> bytes:
    request = "".join(f"{digest}\n" for digest in digests).encode()
    return repo.run("cat-file", batch_option, "--buffer", stdin=request) if digests else b""


def read_blobs(repo: Repo, digests: Collection[str]) -> dict[str, bytes]:
    """Return each blob's content by digest. Missing blobs are omitted."""
    output = _run_cat_file(repo, "--batch", digests)
    blobs, offset = {}, 0
    for digest in digests:
        header_end = output.index(b"\n", offset)
        size, offset = output[offset:header_end].rpartition(b" ")[2], header_end + 1
        if size.isdigit():  # The header is "<id> blob <size>" or "<id> missing".
            blobs[digest] = output[offset : offset + int(size)]
            offset += int(size) + 1
    return blobs


def read_blob_sizes(repo: Repo, digests: Collection[str]) -> dict[str, int]:
    """Return each blob's size in bytes by digest. Missing blobs are omitted."""
    headers = (line.split() for line in _run_cat_file(repo, "--batch-check", digests).decode().splitlines())
    return {digest: int(size) for digest, *_, size in headers if size.isdigit()}


def write_blobs(repo: Repo, blobs: Collection[bytes]) -> None:
    # fast-import writes one pack file, whereas hash-object would write thousands of loose objects.
    if blobs:
        commands = b"".join(b"blob\ndata %d\n%b\n" % (len(blob), blob) for blob in blobs)
        repo.run("fast-import", "--quiet", stdin=commands)


def read_lfs_content(repo: Repo, path: str, digest: str) -> bytes:
    """Return the content that the Git LFS pointer blob `digest` refers to."""
    message = f"Cannot read {path}: its Git LFS object is missing. Run `git lfs install` and `git lfs fetch`."
    try:
        data = repo.run("cat-file", "--filters", f"--path={path}", digest, env={"GIT_LFS_SKIP_SMUDGE": "0"})
    except GitError:
        raise SnaptuiError(message) from None
    if is_lfs_pointer(data):
        raise SnaptuiError(message)
    return data


@contextmanager
def _create_scratch_index(repo: Repo, versions: Mapping[str, Version | None]) -> Iterator[dict[str, str]]:
    """Create a throwaway index that contains `versions`, and yield the environment variables that select it."""
    with tempfile.TemporaryDirectory() as directory:
        env = {"GIT_INDEX_FILE": str(Path(directory, "index")), "GIT_DIR": str(repo.git_dir)}
        env["GIT_WORK_TREE"] = str(repo.root)
        index_info = format_index_info(repo, versions)
        repo.run(*_SCRATCH_OPTIONS, "update-index", "-z", "--index-info", stdin=index_info, env=env)
        yield env


def hash_files(repo: Repo, staged: Mapping[str, Version | None], *, write: bool = False) -> dict[str, Version]:
    """Return the version that `git add` would stage for each path in `staged`, which holds the current index entries.

    With `write`, also store the blobs. `git hash-object` is not equivalent: it follows symlinks, and it disagrees
    with `git add` once CRLF has been committed.
    """
    if not staged:
        return {}
    flags = ["--add", "--remove", "--replace", *([] if write else ["--info-only"]), "-z", "--stdin"]
    with _create_scratch_index(repo, staged) as env:
        repo.run(*_SCRATCH_OPTIONS, "update-index", *flags, stdin=join_with_nul(staged), env=env)
        return parse_index(repo.read_records(*_SCRATCH_OPTIONS, "ls-files", "-s", "-z", env=env))


def hash_large_file(repo: Repo, file: str, as_path: str) -> str:
    """Return the blob id of `file` under the filters of `as_path`. Unlike `hash_contents`, it makes no copy."""
    return repo.run("-c", "core.bigFileThreshold=1m", "hash-object", f"--path={as_path}", "--", file).decode().strip()


def hash_contents(
    repo: Repo, contents: Mapping[str, bytes], staged: Mapping[str, Version | None], *, write: bool = False
) -> dict[str, Version]:
    """Like `hash_files`, but as if the working tree held `contents`, which maps each path to its bytes."""
    if not contents:
        return {}
    with tempfile.TemporaryDirectory() as temp_directory:
        temp_root = Path(temp_directory)
        for directory in {parent for path in contents for parent in PurePosixPath(path).parents}:
            (temp_root / directory).mkdir(parents=True, exist_ok=True)
            for config_name in ".gitattributes", ".lfsconfig":
                if (repo.root / directory / config_name).is_file():
                    shutil.copyfile(repo.root / directory / config_name, temp_root / directory / config_name)
        for path, data in contents.items():
            (temp_root / path).write_bytes(data)
        return hash_files(replace(repo, root=temp_root), {path: staged.get(path) for path in contents}, write=write)


def check_out_versions(repo: Repo, versions: Mapping[str, Version], output_directory: Path) -> None:
    """Check out `versions` under `output_directory`. Unlike a failed `git restore`, a failure deletes no file."""
    if versions:
        with _create_scratch_index(repo, versions) as env:
            env["GIT_LFS_SKIP_SMUDGE"] = "0"
            prefix_option = f"--prefix={output_directory.as_posix()}/"
            repo.run(*_SCRATCH_OPTIONS, "checkout-index", "-a", "-f", prefix_option, env=env)


def find_paths_missing_lfs_filter(repo: Repo, paths: Collection[str]) -> list[str]:
    """Return those `paths` that have `filter=lfs` but would be staged unfiltered, because LFS is not configured."""
    if not paths or repo.get_setting("filter.lfs.process") or repo.get_setting("filter.lfs.clean"):
        return []
    fields = repo.read_records("check-attr", "-z", "--stdin", "filter", stdin=join_with_nul(paths))
    return [path for path, _, value in batched(fields, 3, strict=True) if value == "lfs"]
