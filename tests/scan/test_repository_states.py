"""Scanning in subdirectories, worktrees and branches, and with unusual git settings."""

from support import Project


def get_statuses(changes):
    return {change["path"]: change["status"] for change in changes}


def test_staged_and_unstaged_changes_are_listed_with_their_status(project):
    old = {f"snapshots/{name}.txt": f"{name} 1\n" for name in ("edited", "staged", "removed", "kept")}
    project.commit_and_modify(
        old | {"app.py": "1"}, {"snapshots/staged.txt": "staged 2\n", "snapshots/new.txt": "new\n"}
    )
    project.run_git("add", "-A")
    project.write({"snapshots/edited.txt": "2\n", "snapshots/removed.txt": None, "a.golden": "a\n", "app.py": "2"})
    assert get_statuses(project.check()) == {
        "a.golden": "added",
        "snapshots/edited.txt": "modified",
        "snapshots/removed.txt": "removed",
        "snapshots/new.txt": "added",
        "snapshots/staged.txt": "modified",
    }
    assert get_statuses(project.check("--staged")) == {"snapshots/new.txt": "added", "snapshots/staged.txt": "modified"}


def test_path_arguments_are_relative_to_the_current_directory(project):
    project.commit_and_modify({"a/x.golden": "1", "b/y.golden": "1"}, {"a/x.golden": "2", "b/y.golden": "2"})
    assert list(get_statuses(project.check(directory="a"))) == ["a/x.golden", "b/y.golden"]
    assert list(get_statuses(project.check("../b", directory="a"))) == ["b/y.golden"]
    project.run("accept", "x.golden", "--yes", directory="a")
    assert project.list_staged_paths() == ["a/x.golden"]


def test_accept_and_undo_work_before_the_first_commit(project):
    project.write({"a.golden": "1"})
    before = project.get_state()
    project.run("accept", "--all", "--yes")
    assert [change["accepted"] for change in project.check()] == [True]
    project.run("undo")
    assert project.get_state() == before


def test_linked_worktree_has_its_own_journal_in_the_common_directory(project, tmp_path):
    project.commit({"a.golden": "1"})
    project.run_git("worktree", "add", "-q", str(tmp_path / "linked"))
    worktree = Project(tmp_path / "linked")
    worktree.write({"a.golden": "uncommitted"})
    worktree.run("reject", "--all", "--yes")
    assert "nothing to undo" in project.run("undo", exit_code=2).stderr
    project.run_git("worktree", "remove", str(worktree.root))
    assert [file.read_bytes() for file in (project.root / ".git/snaptui").rglob("saved/a.golden")] == [b"uncommitted"]


def test_git_display_settings_do_not_affect_the_report(project):
    project.commit_and_modify(
        {"a.golden": "n: 1\n", ".gitattributes": "*.golden binary\n"}, {"a.golden": "n: 2\n", "b.snap": "b"}
    )
    default_changes = project.check()
    for setting in "color.ui=always diff.external=false diff.noprefix=true status.showUntrackedFiles=no".split():
        project.run_git("config", *setting.split("="))
    assert project.check() == default_changes
    assert default_changes[0]["findings"][0]["summary"] == "n: 1 → 2"


def test_base_option_lists_all_changes_since_the_merge_base(project):
    project.commit({"a.golden": "1", "b.golden": "1", "c.golden": "1"})
    project.run_git("branch", "feature")
    project.commit({"c.golden": "only on main"})
    project.run_git("switch", "-q", "feature")
    project.commit_and_modify({"a.golden": "2", "new.golden": "2"}, {"b.golden": "3", "a.golden": "4"})
    changes = project.check("--base", "main")
    assert get_statuses(changes) == {"a.golden": "modified", "b.golden": "modified", "new.golden": "added"}
    assert changes[0]["findings"][0]["summary"] == "1 → 4"

    before = project.get_state()
    assert "--base" in project.run("reject", "--all", "--yes", "--base", "main", exit_code=2).stderr
    project.run("accept", "--all", "--yes", "--base", "main")
    assert project.get_state() == before
    assert all(change["accepted"] for change in project.check("--base", "main"))
    project.run_git("add", "-A")
    assert not any(change["accepted"] for change in project.check())
