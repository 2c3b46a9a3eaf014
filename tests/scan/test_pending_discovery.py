"""Which files are pending files, and which golden each belongs to."""

import json

import pytest


@pytest.mark.parametrize("third_line", ["", "/documents/T.M.received.pdf\n"])
def test_verify_metadata_maps_a_parametrized_pending_file_to_its_golden(project, third_line):
    metadata = f"{project.root}/T.M_id=7.received.txt\n{project.root}/T.M.verified.txt\n{third_line}"
    project.commit_and_modify(
        {"T.M.verified.txt": "old"}, {"T.M_id=7.received.txt": "new", "obj/Debug/VerifyReceived/1.txt": metadata}
    )
    assert [change["path"] for change in project.check()] == ["T.M.verified.txt"]


def test_pending_inline_insta_snapshots_are_reported(project):
    project.commit_and_modify(
        {".gitignore": "*.pending-snap\n", "src/lib.rs": ""}, {"src/.lib.rs.pending-snap": "{}\n"}
    )
    assert "cargo insta review" in project.run("check").stderr


def test_source_file_named_received_is_not_a_pending_file(project):
    committed = ["src/order.received.ts", "tests/mail.received.json", "src/mail.received/index.ts"]
    goldens = ["snapshots/order.received.json", "src/__snapshots__/order.received.test.ts.snap"]
    project.commit_and_modify(
        dict.fromkeys(committed + goldens, "1"), dict.fromkeys([*committed, *goldens, "src/new.received.ts"], "2")
    )
    assert [(change["path"], change["pending"]) for change in project.check()] == [(path, None) for path in goldens]


@pytest.mark.parametrize(
    ("files", "golden"),
    [
        ({"tests/OrderTests.cs": ""}, "tests/out/OrderTests.pay.verified.txt"),
        ({"tests/OrderTests.java": ""}, "tests/out/OrderTests.pay.approved.txt"),
        ({"tests/out/Other.verified.txt": "1"}, "tests/out/OrderTests.pay.verified.txt"),
        ({"tests/out/Other.approved.txt": "1"}, "tests/out/OrderTests.pay.approved.txt"),
    ],
)
def test_first_pending_file_is_recognized_by_its_test_or_its_siblings(project, files, golden):
    project.commit_and_modify(files, {"tests/out/OrderTests.pay.received.txt": "new"})
    assert [change["path"] for change in project.check()] == [golden]


@pytest.mark.parametrize("is_committed", [False, True])
def test_received_file_that_is_not_pending_is_unreviewed(project, is_committed):
    project.commit_and_modify(
        {"a.approved.txt": "1", "a.received.txt": "2"} if is_committed else {}, {"a.received.txt": "3"}
    )
    report = json.loads(project.run("check", "--format=json").stdout)
    assert (report["changes"], [file["path"] for file in report["unreviewed"]]) == ([], ["a.received.txt"])


@pytest.mark.parametrize(
    ("files", "path"),
    [
        ({".gitignore": "*.received.*\n!fixtures/*.received.json\n"}, "fixtures/order.received.json"),
        ({"src/inspection.ts": ""}, "src/inspection.report.received.ts"),
        ({"fixtures/loan.approved.json": "{}"}, "fixtures/payment.received.json"),
        ({}, "fixtures/test_data.order.received.json"),
    ],
    ids=["negated ignore pattern", "spec inside a word", "unrelated approved fixture", "test in the name"],
)
def test_weak_evidence_does_not_make_a_file_pending(project, files, path):
    project.commit_and_modify(files, {path: "{}"})
    assert project.check() == []


def test_first_pending_file_is_recognized_by_its_class_and_method_name(project):
    project.commit_and_modify({}, {"tests/StartTest.test_simple.received.txt": "new"})
    assert [change["path"] for change in project.check()] == ["tests/StartTest.test_simple.approved.txt"]


def test_hook_stops_a_staged_inline_pending_file(project):
    project.commit_and_modify({}, {"src/.lib.rs.pending-snap": "{}"})
    project.run_git("add", "-A")
    assert ".pending-snap is a staged pending file" in project.run("hook", "run", exit_code=1).stderr
