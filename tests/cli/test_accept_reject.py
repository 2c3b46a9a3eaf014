"""`snaptui accept` and `snaptui reject`."""

from support import UNPRIVILEGED_PREFIX, draw_image, needs_posix


def test_group_id_selects_its_changes_and_stale_ids_are_refused(project):
    names = ["a.golden", "b.golden", "c.golden"]
    project.commit_and_modify(dict.fromkeys(names, "n: 1"), dict(zip(names, ["n: 2", "n: 2", "n: 3"], strict=True)))
    first_change, _, third_change = project.check()
    project.run("accept", first_change["group"], "--yes")
    assert project.list_staged_paths() == names[:2]
    project.write({"c.golden": "n: 4"})
    for stale_id in third_change["id"], third_change["group"]:
        assert "No change matches" in project.run("accept", stale_id, "--yes", exit_code=2).stderr


def test_decision_without_terminal_needs_yes_and_allow_unattended(three_verdict_project):
    assert "--yes" in three_verdict_project.run("accept", "--all", exit_code=2).stderr
    three_verdict_project.run("accept", "bom.golden", "--yes")
    assert "unattended  accept bom.golden" in three_verdict_project.run("log").stdout
    three_verdict_project.write({".snaptui.toml": "allow_unattended = false"})
    assert "forbids" in three_verdict_project.run("reject", "--all", "--yes", exit_code=2).stderr
    assert three_verdict_project.list_staged_paths() == ["bom.golden"]


@needs_posix
def test_corrupt_and_unreadable_goldens_do_not_block_checks_or_decisions(project):
    old = {"goldens/a.png": draw_image(), "goldens/b.txt": "b", "goldens/locked.txt": "c", "goldens/ok.txt": "n: 1"}
    project.commit_and_modify(old, dict(zip(old, [b"\x89PNG", "é".encode("latin-1"), "secret", "n: 2"], strict=True)))
    (project.root / "goldens/locked.txt").chmod(0)
    summaries = [change["findings"][0]["summary"] for change in project.check(prefix=UNPRIVILEGED_PREFIX)]
    assert all(
        expected_message in summary
        for expected_message, summary in zip(
            ["corrupt", "not UTF-8", "cannot be read", "1 → 2"], summaries, strict=True
        )
    )

    assert "cannot be read" in project.run("accept", "--all", "--yes", exit_code=2, prefix=UNPRIVILEGED_PREFIX).stderr
    assert project.list_staged_paths() == ["goldens/a.png", "goldens/b.txt", "goldens/ok.txt"]
    project.run("reject", "goldens", "--yes", prefix=UNPRIVILEGED_PREFIX)
    assert project.run_git("status", "--porcelain") == b""
    project.run("undo", prefix=UNPRIVILEGED_PREFIX)
    (project.root / "goldens/locked.txt").chmod(0o644)
    assert project.read("goldens/locked.txt") == b"secret"
