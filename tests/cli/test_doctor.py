"""`snaptui doctor`."""

import sys

import pytest


@pytest.mark.models
def test_doctor_lists_conventions_and_a_fix_for_each_problem(project, tmp_path):
    project.commit({"a.test.js.snap": "", "b.test.ts.snap": "", "c.ambr": ""})
    offline_environment = {"HF_HOME": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}
    report = project.run("doctor", env=offline_environment).stdout
    for expected in (
        "2: Jest",
        "1: syrupy",
        "snaptui hook install",
        "doctor --download",
        "ollama serve",
        "using the defaults",
    ):
        assert expected in report
    assert "while online" in project.run("doctor", "--download", exit_code=2, env=offline_environment).stdout
    assert "is on disk" in project.run("doctor", "--download").stdout


def test_doctor_reports_whether_ocr_is_available(project):
    [line] = [line for line in project.run("doctor").stdout.splitlines() if line.split()[1] == "ocr"]
    assert ("unavailable on Python 3.15" if sys.version_info >= (3, 15) else "RapidOCR is installed") in line
