"""Installing, detecting and uninstalling the hook without a hook manager."""

import sys

import pytest
from hook_support import (
    commit_without_terminal,
    get_doctor_hook_line,
    stage_partial_changes,
)
from support import needs_posix

pytestmark = needs_posix


def get_hook_state(project):
    files = (project.root / ".git/hooks").glob("*")
    return (
        project.read_files(),
        project.read(".git/config"),
        {file: (file.read_bytes(), file.lstat().st_mode) for file in files},
    )


@pytest.mark.parametrize("hooks_directory", [".git/hooks", ".githooks"])
@pytest.mark.parametrize(
    "existing_hook",
    [None, "#!/usr/bin/env bash\nset -eu\ntouch ran\nexit 0", f"#!{sys.executable}\nopen('ran', 'w')\n"],
    ids=["no hook", "shell", "python"],
)
def test_install_is_idempotent_and_uninstall_restores_the_existing_hook(project, hooks_directory, existing_hook):
    stage_partial_changes(project)
    if hooks_directory != ".git/hooks":
        project.run_git("config", "core.hooksPath", hooks_directory)
    if existing_hook:
        project.write({f"{hooks_directory}/pre-commit": existing_hook})
        (project.root / hooks_directory / "pre-commit").chmod(0o750)
    before = get_hook_state(project)
    assert f"{hooks_directory}/pre-commit" in project.run("hook", "install").stdout
    installed_state = get_hook_state(project)
    assert "already" in project.run("hook", "install").stdout and get_hook_state(project) == installed_state

    assert commit_without_terminal(project).returncode == 1
    project.decide("accept")
    assert commit_without_terminal(project).returncode == 0 and (project.root / "ran").exists() == bool(existing_hook)
    (project.root / "ran").unlink(missing_ok=True)
    project.run("hook", "uninstall")
    assert get_hook_state(project) == before
    assert (project.root / ".githooks").exists() == (hooks_directory == ".githooks" and bool(existing_hook))


def test_install_writes_env_shebang_and_uninstall_also_recognizes_bin_sh(project):
    hook = ".git/hooks/pre-commit"
    project.run("hook", "install")
    shebang, _, body = project.read(hook).partition(b"\n")
    assert shebang == b"#!/usr/bin/env sh"
    project.write({hook: b"#!/bin/sh\n" + body})
    project.run("hook", "uninstall")
    assert not (project.root / hook).exists()


def test_install_refuses_a_global_hooks_path(project, tmp_path):
    (tmp_path / "config").write_text(f"[core]\nhooksPath = {tmp_path / 'hooks'}\n")
    result = project.run("hook", "install", exit_code=2, env={"GIT_CONFIG_GLOBAL": str(tmp_path / "config")})
    assert "snaptui hook run --review" in result.stderr and not (tmp_path / "hooks").exists()


def test_fallback_allows_no_verify_and_a_clean_merge(project):
    project.commit({"a.golden": "n: 1\n"})
    project.run("hook", "install")
    project.write({".git/hooks/pre-commit": None, "a.golden": "n: 2\n"})
    project.run_git("switch", "-qc", "other")
    assert commit_without_terminal(project, "-a").returncode == 1
    assert commit_without_terminal(project, "-a", "--no-verify").returncode == 0
    project.run_git("switch", "-q", "main")
    project.run_git("merge", "--no-ff", "--no-edit", "other")


@pytest.mark.parametrize(
    ("script", "mode", "status"),
    [("snaptui hook run", 0o755, "ok"), ("snaptui hook run", 0o644, "--"), ("# snaptui hook run", 0o755, "--")],
)
def test_doctor_recognizes_a_handwritten_hook_only_if_it_runs(project, script, mode, status):
    project.write({".git/hooks/pre-commit": f"#!/bin/sh\n{script}\n"})
    (project.root / ".git/hooks/pre-commit").chmod(mode)
    assert get_doctor_hook_line(project).startswith(status)


def test_symlinked_hook_that_dispatches_on_its_name_is_not_renamed(project):
    project.write({"dispatch.sh": '#!/bin/sh\ncase "$0" in *pre-commit) exit 1 ;; esac\n'})
    (project.root / ".git/hooks/pre-commit").symlink_to(project.root / "dispatch.sh")
    assert "reads its own file name" in project.run("hook", "install", exit_code=2).stderr
    assert (project.root / ".git/hooks/pre-commit").is_symlink()
