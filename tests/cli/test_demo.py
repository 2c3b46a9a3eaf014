"""`snaptui demo`."""

import pytest
from support import Project

from snaptui.demo.repository import build_demo


@pytest.mark.models
def test_demo_lists_regressions_before_harmless_changes(run_with_shared_models, tmp_path):
    report = run_with_shared_models("demo", str(tmp_path / "demo")).stdout
    expected_order = ["can → cannot", "45 days → 10 days", "cart.png", "32 × retries: 3 → 5", "REWORDED", "COSMETIC"]
    assert sorted(expected_order, key=report.index) == expected_order


async def test_first_screen_of_demo_shows_a_pattern_and_its_exception(tmp_path):
    async with Project(build_demo(tmp_path / "demo")).open_reviewer(size=(120, 30)) as app:
        assert "! 1 checkout > pay lacks retries: 3 → 5" in app.queue_rows[:3]
        assert "▸ 32 retries: 3 → 5" in app.queue_rows
