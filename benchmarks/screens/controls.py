"""Render labelled pairs of UI controls: `python controls.py OUTPUT_DIRECTORY FIRST_SEED LAST_SEED`.

Each control changes state, alone and together with a bulk change of color or spacing. State changes are the edits that
differ least from those bulk changes. Requires Chromium on PATH.
"""

import random
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from browser import FONT_FAMILIES, build_icon, capture_pages, format_label_row

type Control = Callable[[int], str]
"""Returns the HTML of a control in state 0 or 1."""


@dataclass(frozen=True, slots=True)
class BulkChange:
    categories: tuple[str, ...]
    body_style: str


WIDTH_PIXELS, HEIGHT_PIXELS = 340, 280
LIGHT_THEME = "--page:#fff;--surface:#f1f3f5;--line:#d5d9de;--muted:#667085;--text:#1f2328"
DARK_THEME = "--page:#15181d;--surface:#23272f;--line:#3d434f;--muted:#9aa3b2;--text:#e8eaed"
BULK_CHANGES = {
    "none": BulkChange((), ""),
    "dark": BulkChange(("COLOR_CHANGE",), DARK_THEME),
    "accent": BulkChange(("COLOR_CHANGE",), "--accent:#c2410c"),
    "padding": BulkChange(("PADDING_CHANGE",), "padding:21px"),
    "gaps": BulkChange(("PADDING_CHANGE",), "--gap:15px"),
}
LABELS = "Daily", "Weekly", "Yearly"

ACCENT_TEXT_STYLE = "color:var(--accent)"
BOTTOM_BORDER_STYLE = "box-shadow:0 -1px var(--line) inset"
CHIP_STYLE = "padding:4px 12px;border:1px solid var(--line);border-radius:16px"
DOT_STYLE = "width:9px;height:9px;border-radius:50%;background:var(--line)"
FILLED_STYLE = "background:var(--accent);color:#fff"
RADIO_STYLE = "width:18px;height:18px;border-radius:50%;border:2px solid var(--muted)"
STAR_STYLE = "font:22px 'DejaVu Sans';color:var(--line)"
TAB_STYLE = "padding:6px 12px;color:var(--muted)"
UNDERLINE_STYLE = "box-shadow:0 -2px var(--accent) inset"


def build_div(style: str, content: str = "") -> str:
    return f'<div style="{style}">{content}</div>'


def build_row(content: str, style: str = "") -> str:
    return f'<div class="row" style="{style}">{content}</div>'


def create_selector(
    item_style: str,
    selected_style: str,
    labels: tuple[str, ...] = LABELS,
    row_style: str = "",
    selected_index_by_state: tuple[int | None, int] = (0, 1),
) -> Control:
    """Return a row of items in which at most one has `selected_style`."""

    def build_selector(state: int) -> str:
        items = (
            build_div(f"{item_style};{selected_style if index == selected_index_by_state[state] else ''}", label)
            for index, label in enumerate(labels)
        )
        return build_row("".join(items), row_style)

    return build_selector


def create_meter(item_style: str, filled_style: str, label: str, item_count: int, filled_count: int) -> Control:
    """Return a row in which the first `filled_count` items have `filled_style`, and one more in state 1."""

    def build_meter(state: int) -> str:
        styles = (f"{item_style};{filled_style if index < filled_count + state else ''}" for index in range(item_count))
        return build_row("".join(build_div(style, label) for style in styles), "gap:4px")

    return build_meter


def create_slider(track_height: int, knob_style: str) -> Control:
    knob_geometry = f"position:absolute;top:{track_height / 2 - 9}px;width:18px;height:18px;border-radius:50%"
    track_style = f"position:relative;margin:8px 0;height:{track_height}px;background:var(--line)"
    return lambda state: build_div(track_style, build_div(f"{knob_geometry};left:{40 + 6 * state}%;{knob_style}"))


def build_check_mark_list(state: int) -> str:
    return "".join(
        build_row(label + (build_icon("check", size=16) if index == state else ""), "justify-content:space-between")
        for index, label in enumerate(LABELS)
    )


def build_progress_bar(state: int) -> str:
    return build_div("background:var(--line)", build_div(f"height:4px;width:{60 + 4 * state}%;{FILLED_STYLE}"))


def build_progress_ring(state: int) -> str:
    circle = '<circle cx="20" cy="20" r="16" fill="none" stroke-width="4" stroke="var(--{})" {}/>'
    arc = circle.format("accent", f'stroke-dasharray="{55 + 10 * state} 200"')
    return f'<svg width="40" height="40">{circle.format("line", "")}{arc}</svg>'


def build_bar_chart(state: int) -> str:
    heights = 30, 50, 36 + 6 * state, 44
    bars = (build_div(f"width:26px;height:{height}px;background:var(--accent)") for height in heights)
    return build_row("".join(bars), "align-items:end")


def build_gray_toggle(state: int) -> str:
    track_style = "display:flex;width:38px;border-radius:10px;background:var(--muted)"
    knob = build_div("width:16px;height:16px;margin:2px;border-radius:50%;background:#fff")
    return build_div(f"{track_style};justify-content:{'end' if state else 'start'}", knob)


CONTROLS: dict[str, Control] = {
    "underline": create_selector(TAB_STYLE, UNDERLINE_STYLE),
    "underline-on-border": create_selector(TAB_STYLE, UNDERLINE_STYLE, row_style=BOTTOM_BORDER_STYLE),
    "thin-underline": create_selector(
        TAB_STYLE, "color:var(--text);box-shadow:0 -1px var(--text) inset", row_style=BOTTOM_BORDER_STYLE
    ),
    "colored-tabs": create_selector(TAB_STYLE, ACCENT_TEXT_STYLE),
    "two-colored-tabs": create_selector(TAB_STYLE, ACCENT_TEXT_STYLE, LABELS[:2]),
    "darker-tabs": create_selector(TAB_STYLE, "color:var(--text)"),
    "two-segments": create_selector(f"{TAB_STYLE};background:var(--surface)", FILLED_STYLE, LABELS[:2], "gap:0"),
    "raised-segment": create_selector(
        TAB_STYLE, "background:var(--page);border-radius:6px", row_style="background:var(--surface);padding:3px"
    ),
    "highlighted-row": create_selector("padding:4px 10px", "background:var(--surface)", row_style="display:block"),
    "side-bar": create_selector("padding:4px 10px", "box-shadow:3px 0 var(--accent) inset", row_style="display:block"),
    "check-mark": build_check_mark_list,
    "icon-tabs": create_selector(TAB_STYLE, ACCENT_TEXT_STYLE, tuple(map(build_icon, ("home", "star", "mail")))),
    "pages": create_selector(
        "width:28px;line-height:28px;text-align:center;border-radius:50%", FILLED_STYLE, tuple("12345")
    ),
    "outlined-card": create_selector("padding:12px;border:2px solid var(--line)", "border-color:var(--accent)"),
    "dots": create_selector(DOT_STYLE, FILLED_STYLE, ("",) * 4),
    "radio-dot": create_selector(RADIO_STYLE, "background:var(--accent) content-box;padding:3px", ("",) * 3),
    "radio-ring": create_selector(RADIO_STYLE, "border:5px solid var(--accent)", ("",) * 2),
    "filled-chips": create_selector(CHIP_STYLE, FILLED_STYLE, selected_index_by_state=(None, 2)),
    "outlined-chips": create_selector(
        CHIP_STYLE, f"{ACCENT_TEXT_STYLE};border-color:var(--accent)", selected_index_by_state=(None, 1)
    ),
    "stars": create_meter(STAR_STYLE, "color:#f5a623", "★", item_count=5, filled_count=3),
    "last-star": create_meter(STAR_STYLE, "color:#f5a623", "★", item_count=5, filled_count=4),
    "steps": create_meter(
        "width:60px;height:5px;background:var(--line)", FILLED_STYLE, "", item_count=4, filled_count=2
    ),
    "slider": create_slider(4, FILLED_STYLE),
    "detached-knob-slider": create_slider(2, f"{FILLED_STYLE};box-shadow:0 0 0 3px var(--page)"),
    "white-knob-slider": create_slider(4, "background:#fff;box-shadow:0 1px 3px #0008"),
    "progress": build_progress_bar,
    "ring": build_progress_ring,
    "bars": build_bar_chart,
    "gray-toggle": build_gray_toggle,
    "filled-box": lambda state: build_div(
        f"width:16px;height:16px;border:2px solid var(--accent);{FILLED_STYLE if state else ''}"
    ),
    "strikethrough": lambda state: build_div("text-decoration:line-through" if state else "", "Water the plants"),
    "sort-arrow": lambda state: build_div("", "Price ▼" if state else "Price ▲"),
    "unread": lambda state: build_row("Inbox" + (build_div(f"{DOT_STYLE};{FILLED_STYLE}") if state else "")),
}


def build_page(control_html: str, body_style: str) -> str:
    return f"""
    <style>*{{box-sizing:border-box}}.row{{display:flex;align-items:center;gap:var(--gap)}}</style>
    <body style="{LIGHT_THEME};--gap:10px;margin:0;padding:14px;background:var(--page);color:var(--text);{body_style};
        display:flex;flex-direction:column;gap:var(--gap)">
      <b style="font-size:1.3em">Reports</b>
      <div style="color:var(--muted)">Choose what to send</div>
      {control_html}
      <div class="row"><div style="padding:7px 14px;border-radius:5px;{FILLED_STYLE}">Apply</div>Cancel</div>"""


def main(output_directory: Path, first_seed: int, last_seed: int) -> None:
    output_directory.mkdir(parents=True, exist_ok=True)
    cases = [(name, state, change_name) for name in CONTROLS for state in (0, 1) for change_name in BULK_CHANGES]
    with (output_directory / "labels.jsonl").open("w") as labels_file:
        for seed in range(first_seed, last_seed + 1):
            rng = random.Random(seed)
            accent_color = rng.choice(("#1a73e8", "#0f766e", "#6750a4"))
            kit_style = f"font:{rng.choice((12, 14, 16))}px/1.5 '{rng.choice(FONT_FAMILIES)}';--accent:{accent_color}"
            pages = [
                build_page(CONTROLS[name](state), f"{kit_style};{BULK_CHANGES[change_name].body_style}")
                for name, state, change_name in cases
            ]
            images = capture_pages(pages, scale=1 + seed % 2, width=WIDTH_PIXELS, height=HEIGHT_PIXELS)
            for (name, state, change_name), image in zip(cases, images, strict=True):
                image_name = f"{name}-{seed}-{state}-{change_name}"
                image.save(output_directory / f"{image_name}.png", compress_level=1)
                if categories := [*BULK_CHANGES[change_name].categories, *(["SEMANTIC_CHANGE"] if state else [])]:
                    baseline_name = f"{name}-{seed}-0-none"
                    print(format_label_row(baseline_name, image_name, categories, note=image_name), file=labels_file)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
