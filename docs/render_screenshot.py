"""Render the README's screenshot from the reviewer on the demo: python docs/render_screenshot.py [FONT]"""

import asyncio
import os
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import resvg_py
from textual.pilot import Pilot

from snaptui.demo.repository import build_demo
from snaptui.review.review import Review
from snaptui.tui.app import ReviewerApp

SCREENSHOT_FILE = Path(__file__).resolve().parent.parent / "screenshots" / "reviewer.png"
EXCEPTION_ROW_INDEX = 2


async def wait_until_settled(pilot: Pilot) -> None:
    await pilot.pause(1)
    while not pilot.app.is_settled:
        await pilot.pause(0.1)


async def capture_screen() -> str:
    with closing(Review.open()) as review:
        app = ReviewerApp(review)
        async with app.run_test(size=(136, 20)) as pilot:
            await wait_until_settled(pilot)
            await pilot.press(*["j"] * EXCEPTION_ROW_INDEX)
            await wait_until_settled(pilot)
            return app.export_screenshot(title="snaptui demo")


if __name__ == "__main__":
    os.environ["COLORTERM"] = "truecolor"
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(build_demo(Path(directory)))
        svg = asyncio.run(capture_screen())
    font = sys.argv[1] if sys.argv[1:] else "DejaVu Sans Mono"
    SCREENSHOT_FILE.write_bytes(resvg_py.svg_to_bytes(svg_string=svg.replace("Fira Code", font).replace("arial", font)))
