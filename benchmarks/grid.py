"""Count the screens of the grid that reviewing real commits takes. Run it with `uv run --extra test python`.

python benchmarks/grid.py [--save DIRECTORY] COMMIT...

Each COMMIT is a directory with the changed images in old/ and new/. The terminal has graphics and 1920×1080 pixels.
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from PIL import Image, ImageDraw
from reading import read_files
from textual.geometry import Size

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from support import Project

from snaptui.tui.queue_layout import build_layout
from snaptui.tui.rendering.grid_tiles import RenderedTile, create_graphics_style, render_grid

CELL_SIZE, PANE_SIZE = Size(10, 20), Size(192, 52)


def render_screens(directory: Path) -> Iterator[list[RenderedTile]]:
    old, new = read_files(directory / "old"), read_files(directory / "new")
    with tempfile.TemporaryDirectory() as root:
        project = Project.create(Path(root) / "repository")
        project.commit_and_modify(old | {".snaptui.toml": 'include = ["*.png"]\n'}, new)
        with closing(project.open_review()) as review:
            review.start_analysis(())
            review.wait_for_analysis()
            rows = build_layout(review.state, review.build_queue()).image_rows
            while rows:
                yield (tiles := render_grid(review, rows, PANE_SIZE, create_graphics_style(CELL_SIZE), (18, 18, 18)))
                rows = [row for row in rows if not any(row is rendered.tile.row for rendered in tiles)]


def draw_screen(tiles: Sequence[RenderedTile]) -> Image.Image:
    screen = Image.new("RGB", (PANE_SIZE.width * CELL_SIZE.width, PANE_SIZE.height * CELL_SIZE.height))
    for rendered in tiles:
        x, y = (rendered.tile.region.x + 1) * CELL_SIZE.width, (rendered.tile.region.y + 1) * CELL_SIZE.height
        ImageDraw.Draw(screen).text((x, y), rendered.tile.row.summary, font_size=15)
        screen.paste(rendered.image, (x, y + CELL_SIZE.height))
    return screen


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("commits", nargs="+", type=Path, metavar="COMMIT")
    parser.add_argument("--save", type=Path, metavar="DIRECTORY", help="write an image of each screen")
    arguments = parser.parse_args()
    print(f"{'':<40}{'rows':>10}{'screens':>10}{'partial':>10}")
    for commit in arguments.commits:
        screens = list(render_screens(commit))
        for index, tiles in enumerate(screens if arguments.save else ()):
            draw_screen(tiles).save(arguments.save / f"{commit.name}-{index}.png")
        partial_count = sum(bool(rendered.tile.omitted_count) for tiles in screens for rendered in tiles)
        print(f"{commit.name:<40}{sum(map(len, screens)):>10}{len(screens):>10}{partial_count:>10}", flush=True)
