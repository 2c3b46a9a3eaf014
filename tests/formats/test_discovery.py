import pytest
from support import draw_image

from snaptui.config.schema import Config
from snaptui.formats.discovery import PathClass, classify_path, describe_convention

GOLDENS = """
src/__snapshots__/a.test.js.snap  src/__screenshots__/a.test.ts/button-1-chromium-linux.png
tests/__snapshots__/test_a.ambr  tests/__snapshots__/test_a/test_b.raw  tests/__snapshots__/test_a/TestA.test_b.svg
src/snapshots/crate__a__b.snap  src/snapshots/crate__a__b.snap.png  Tests/A.B.verified.txt  Tests/X.verified.cs
Tests/A.B.verified/inner/Program.cs  tests/A.test_b.approved.txt  pkg/testdata/a.golden  pkg/testdata/a.golden.json
pkg/.snapshots/TestThing  pkg/__snapshots__/TestA_1.snap.js  tests/snapshots/test_a/test_b/out.txt
tests/testthat/_snaps/a.md  tests/testthat/_snaps/linux/a/plot.svg  e2e/a.spec.ts-snapshots/home-chromium-linux.png
e2e/a.spec.ts-snapshots/main.aria.yml  e2e/a.spec.ts-snapshots/git-diff-chromium-linux.png
Tests/__Snapshots__/ATests/testB.1.png  app/src/test/snapshots/images/a_B_c.png  app/src/test/screenshots/a.webp
app/build/outputs/roborazzi/a.B.c.png  test/goldens/button.png  test/golden/out.txt
src/__image_snapshots__/a-test-1-snap.png  cypress/snapshots/a.cy.js/home.snap.png  cypress/snapshots/base/a.png
backstop_data/bitmaps_reference/id_home_0_document_0_phone.png  tests/baseline/test_plot.png
tests/test_api/test_list.yml  src/test-results/__snapshots__/T.tsx.snap  SNAPSHOTS/A.TXT  a/B.SNAP
src/__snapshots__/generated.ts  tests/__snapshots__/test_a/README.md  tests/testthat/_snaps/a/generated.R
e2e/a.spec.js-snapshots/bundle-linux.js  testdata/client.golden.go  Tests/A.B.verified/.gitignore
""".split()

POSSIBLE_SOURCE = """
tests/snapshots/__init__.py  tests/snapshots/helper.ts  tests/snapshots/README.md  testdata/golden/client.go
packages/jest-snapshots/package.json  src/__snapshots__/.gitattributes
""".split()

POSSIBLE_ARTIFACTS = """
src/__screenshots__/a.test.ts/renders-1.png  tests/test_api/test_list.obtained.yml  tests/snapshots/a.diff.html
app/src/test/screenshots/a_compare.png  app/src/test/screenshots/a_actual.png  app/src/test/screenshots/a.annotated.png
app/src/test/screenshots/a.uitree.json  tests/__snapshots__/snapshot_report.html  test/goldens/unified-diff.png
tests/baseline/test_plot-failed-diff.png
""".split()

ARTIFACTS = """
.vitest/attachments/__screenshots__/a.png  test-results/a-snapshots/home-expected.png
app/build/paparazzi/failures/snapshots/delta-a.png  test/goldens/failures/a_masterImage.png
src/__image_snapshots__/__diff_output__/a-diff.png  src/__image_snapshots__/__received_output__/a-received.png
cypress/screenshots/a.png  cypress/snapshots/actual/a.png  cypress/snapshots/diff/a.png  a/A.approved.txt~
src/__snapshots__/patch.rej  tests/__snapshots__/node_modules/a.js
""".split()

UNRELATED = """
README.md  src/app.js  pkg/testdata/input.txt  tests/test_api/input.yml  tests/test_gone/test_list.yml
docs/baseline/logo.png  tests/snapshots/.gitkeep  src/__snapshots__/.DS_Store  a/b.snap.orig
src/snapshots/a.snap.new  src/snapshots/a.snap.new.png  src/.lib.rs.pending-snap  Tests/A.B.received.txt
Tests/A.B.received/a.txt  Tests/obj/Debug/VerifyReceived/1.verified.txt  tests/.approval_tests_temp/a.approved.txt
tests/testthat/_snaps/a.new.md  backstop_data/bitmaps_test/20260101/a.png  node_modules/a/__snapshots__/a.snap
""".split()


@pytest.mark.parametrize(
    ("paths", "untracked_class", "tracked_class"),
    [
        (GOLDENS, PathClass.GOLDEN, PathClass.GOLDEN),
        (POSSIBLE_SOURCE, PathClass.POSSIBLE_SOURCE, PathClass.POSSIBLE_SOURCE),
        (POSSIBLE_ARTIFACTS, PathClass.POSSIBLE_ARTIFACT, PathClass.GOLDEN),
        (ARTIFACTS, PathClass.UNRELATED, PathClass.GOLDEN),
        (UNRELATED, PathClass.UNRELATED, PathClass.UNRELATED),
    ],
    ids=["goldens", "possible source", "possible artifacts", "artifacts", "unrelated"],
)
def test_paths_are_classified_by_convention(tmp_path, paths, untracked_class, tracked_class):
    (tmp_path / "tests").mkdir()
    (tmp_path / "tests/test_api.py").touch()
    for is_tracked, expected in (False, untracked_class), (True, tracked_class):
        classes = {path: classify_path(tmp_path, path, Config(), is_tracked=is_tracked) for path in paths}
        assert classes == dict.fromkeys(paths, expected)


@pytest.mark.parametrize("file", [".snaptui.toml", "pyproject.toml"])
def test_include_and_exclude_override_conventions(project, file):
    table = "[tool.snaptui]\r\n" if file == "pyproject.toml" else ""
    project.commit({file: f'\ufeff{table}include = ["expected/**"]\r\nexclude = ["vendor/"]\r\n'})
    project.write({"expected/out.py": "1", "vendor/a.snap": "1", "b.snap": "1"})
    assert [change["path"] for change in project.check()] == ["b.snap", "expected/out.py"]


def test_screenshots_linked_from_markdown_are_not_goldens(project):
    markdown_files = {
        "README.md": '![a](screenshots/a.png) <img src="https://example.com/me/app/main/screenshots/b.png">',
        "docs/guide.md": "![c](../screenshots/my%20c.png) ![d](../__screenshots__/d.png)",
    }
    image_paths = [
        "screenshots/a.png",
        "screenshots/b.png",
        "screenshots/my c.png",
        "screenshots/e.png",
        "__screenshots__/d.png",
    ]
    project.commit_and_modify(markdown_files, dict.fromkeys(image_paths, draw_image()))
    assert [change["path"] for change in project.check()] == ["__screenshots__/d.png", "screenshots/e.png"]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("__snapshots__/a.test.tsx.snap", "Jest, Vitest or Bun"),
        ("__snapshots__/a_test.snap", "go-snaps"),
        ("snapshots/a.snap", "insta, or another .snap"),
        ("A.B.verified/a.txt", "Verify"),
        ("testdata/a.golden.json", "Go goldens"),
        ("a.spec.ts-snapshots/a.png", "Playwright"),
        ("baseline/test_plot.png", "pytest-mpl"),
        ("goldens/a.png", "in a goldens/ directory"),
        ("expected/a.txt", "matched by include, or beside a pytest module"),
    ],
)
def test_most_specific_convention_is_described(path, expected):
    assert describe_convention(path) == expected
