"""Time the commands and the TUI on generated repositories. Run it with `uv run --extra test python`.

python benchmarks/speed.py [FILTER]    runs only the benchmarks whose name contains FILTER
"""

import asyncio
import json
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pexpect
import psutil
from PIL import Image, ImageDraw

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from support import SNAPTUI_COMMAND, Project, encode_image, format_jest

WORDS = "order parcel ticket invoice garden window engine letter market bridge cable ladder".split()


def print_result(name: str, value: float, unit: str = "s") -> None:
    print(f"{name:<58}{value:>9.{2 if unit == 's' else 0}f} {unit}", flush=True)


@contextmanager
def measure_duration(name: str) -> Iterator[None]:
    start_time = time.perf_counter()
    yield
    print_result(name, time.perf_counter() - start_time)


def generate_json_goldens(golden_count: int) -> tuple[dict[str, str], dict[str, str]]:
    """Return old and new JSON texts by name. All share one edit, and every seventh also has a unique edit."""
    rng, old, new = random.Random(golden_count), {}, {}
    for index in range(golden_count):
        items = [{"name": rng.choice(WORDS), "price": rng.randrange(999)} for _ in range(8)]
        old[f"r{index}"] = json.dumps({"schema": 1, "items": items}, indent=2)
        if index % 7 == 0:
            items[3]["price"] += 1
        new[f"r{index}"] = json.dumps({"schema": 2, "items": items}, indent=2)
    return old, new


def create_changed_files(project: Project, golden_count: int) -> None:
    old, new = (
        {f"snapshots/{name[-2:]}/{name}.json": text for name, text in side.items()}
        for side in generate_json_goldens(golden_count)
    )
    project.commit_and_modify(old, new)


def measure_commands(project: Project, scenario: str) -> None:
    with measure_duration(f"{scenario}: check"):
        project.run("check", "--no-models", exit_code=1)
    for output_format in "text", "json", "markdown", "github":
        with measure_duration(f"{scenario}: check again, as {output_format}"):
            project.run("check", "--no-models", "--format", output_format, exit_code=1)
    with measure_duration(f"{scenario}: check --base"):
        project.run("check", "--no-models", "--base", "HEAD", exit_code=1)
    for decision in "accept", "reject":
        with measure_duration(f"{scenario}: {decision} --all"):
            project.run(decision, "--all", "--yes")
        with measure_duration(f"{scenario}: undo {decision}"):
            project.run("undo")


def benchmark_many_files(project: Project) -> None:
    create_changed_files(project, 5000)
    measure_commands(project, "5,000 files")


def benchmark_many_entries(project: Project) -> None:
    project.commit_and_modify(
        *(
            {"a.test.js.snap": format_jest({f"{name} 1": f"\n{text}\n" for name, text in side.items()})}
            for side in generate_json_goldens(5000)
        )
    )
    measure_commands(project, "5,000 Jest entries")


def benchmark_key_latency(project: Project) -> None:
    """Measure the time from a key press to the redraw on a pseudo-terminal, during and after analysis."""
    create_changed_files(project, 5000)
    terminal = project.spawn_on_terminal(*SNAPTUI_COMMAND)
    terminal.delaybeforesend = None

    def drain_output(duration_seconds: float) -> None:
        deadline = time.perf_counter() + duration_seconds
        while time.perf_counter() < deadline:
            terminal.expect([b"(?s).+", pexpect.TIMEOUT], timeout=0.01)

    def measure_key_latency(key: str, expected_output: str) -> float:
        drain_output(0.04)
        start_time = time.perf_counter()
        terminal.send(key)
        terminal.expect_exact(expected_output.encode())
        return time.perf_counter() - start_time

    terminal.expect_and_send("5,000 changes")
    for phase in "during analysis", "after analysis":
        latencies = [measure_key_latency("j", "▶") for _ in range(40)]
        print_result(
            f"5,000 files: next row {phase}, 95th percentile",
            1000 * statistics.quantiles(latencies, n=20)[-1],
            "ms",
        )
        drain_output(4)
    print_result("5,000 files: one accept", 1000 * measure_key_latency("a", "Accepted"), "ms")
    terminal.send("/")
    print_result("5,000 files: one key press in the filter", 1000 * measure_key_latency("7", "/7"), "ms")
    print_result("5,000 files: resident memory of the TUI", psutil.Process(terminal.pid).memory_info().rss / 1e6, "MB")
    terminal.close()


def render_tall_screenshot(price: str) -> bytes:
    image = Image.new("RGB", (1440, 12_000), "white")
    for row in range(300):
        ImageDraw.Draw(image).text(
            (40, 40 * row), f"{WORDS[row % 12]} {price if row == 200 else row}", "black", font_size=20
        )
    return encode_image(image)


def benchmark_large_goldens(project: Project) -> None:
    rng = random.Random(5)
    lines = "".join(f"{rng.choice(WORDS)}_{index}: {rng.random()} {rng.random()}\n" for index in range(100_000))
    prose = " ".join(f"The {rng.choice(WORDS)} by gate {index} costs ${index % 97}." for index in range(20_000))
    cases = {
        "a 5 MB golden": ("a.txt", lines, lines.replace("_70000:", "_7:")),
        "5 MB, every line changed": ("a.txt", lines, lines.replace(": 0", ": 1")),
        "one 5 MB line": ("a.txt", lines.replace("\n", " "), lines.replace("\n", " ").replace("000:", "111:")),
        "700 KB of prose": ("a.txt", prose, prose.replace("$13.", "$14.")),
        "a 1440×12,000 screenshot": ("a.png", render_tall_screenshot("$64.50"), render_tall_screenshot("$64.80")),
    }

    async def open_and_close_reviewer() -> None:
        async with project.open_reviewer():
            pass

    for name, (file_name, old, new) in cases.items():
        project.commit_and_modify({f"goldens/{file_name}": old}, {f"goldens/{file_name}": new})
        with measure_duration(f"{name}: open, analyze and render"):
            asyncio.run(open_and_close_reviewer())
        project.commit({})


def benchmark_models(project: Project) -> None:
    with measure_duration("demo, with no terminal"):
        project.run("demo", "demo")
    with measure_duration("calibrate, 34 pairs"):
        project.run("calibrate", str(Path(__file__).parent.parent / "snapshots/pairs.jsonl"))
    test_template = "import pytest\n@pytest.mark.parametrize('n', range(100))\n"
    test_template += (
        "def test(semantic_snapshot, n): semantic_snapshot.assert_matches(str(n), f'Please %s router {n}.')\n"
    )
    for name, verb in ("recording", "restart"), ("equal", "restart"), ("reworded", "reboot"):
        project.write({"tests/test_a.py": test_template % verb})
        shutil.rmtree(project.root / "tests/__pycache__", ignore_errors=True)
        with measure_duration(f"pytest, 100 snapshots: {name}"):
            subprocess.run([sys.executable, "-m", "pytest", "tests"], cwd=project.root, check=True, capture_output=True)


BENCHMARKS: list[Callable[[Project], None]] = [
    benchmark_many_files,
    benchmark_many_entries,
    benchmark_key_latency,
    benchmark_large_goldens,
    benchmark_models,
]

if __name__ == "__main__":
    for benchmark in BENCHMARKS:
        if "".join(sys.argv[1:]) in benchmark.__name__.removeprefix("benchmark_"):
            with tempfile.TemporaryDirectory() as directory:
                benchmark(Project.create(Path(directory, "project")))
