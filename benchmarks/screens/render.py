"""Render labelled screenshot pairs in random UI kits: `python render.py OUTPUT_DIRECTORY FIRST_SEED LAST_SEED`.

Each pair is labelled with the categories of the edits that produced it. Requires Chromium on PATH.
"""

import random
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from browser import FONT_FAMILIES, ICON_PATHS, build_icon, capture_pages, format_label_row

WIDTH_PIXELS, HEIGHT_PIXELS = 420, 620
ICON_NAMES = tuple(ICON_PATHS)
ROW_LABELS = "Storage", "Billing plan", "Team members", "Daily backup", "Shipping", "Open tickets", "Region", "Alerts"
LIGHT_THEME = "--page:#f4f5f7;--card:#fff;--text:#1f2328;--muted:#667085;--line:#dde1e6;--off:#c4c9d1"
DARK_THEME = "--page:#101216;--card:#1d2027;--text:#e8eaed;--muted:#9aa3b2;--line:#343944;--off:#4b5262"


@dataclass(frozen=True, slots=True)
class Screen:
    """A settings screen. The fields without a default define its UI kit and are chosen at random."""

    seed: int
    scale: int
    font_family: str
    font_size: int
    radius: int
    card_style: str
    accent_color: str
    has_pill_tabs: bool
    has_thin_toggle_track: bool
    row_labels: list[str]
    icon_indexes: list[int]
    price_digit: int
    theme: str = LIGHT_THEME
    title_color: str = "inherit"
    title_size_em: float = 1.4
    row_padding: int = 7
    page_padding: int = 14
    gap: int = 10
    row_order: tuple[int, ...] = (0, 1, 2, 3)
    button_direction: str = "row"
    button_label: str = "Save"
    account_state: str = "active"
    is_icon_swapped: bool = False
    photo_size: int = 52
    photo_variant: int = 0
    is_toggle_on: bool = False
    is_checked: bool = True
    selected_tab: int = 0
    spinner_degrees: int = 0
    toast_opacity: float = 1
    offset_device_pixels: float = 0


@dataclass(frozen=True, slots=True)
class Edit:
    category: str
    screen_fields: dict[str, Any]


EDITS = {
    "accent": Edit("COLOR_CHANGE", {"accent_color": "#c2410c"}),
    "theme": Edit("COLOR_CHANGE", {"theme": DARK_THEME}),
    "title-color": Edit("COLOR_CHANGE", {"title_color": "#7c3aed"}),
    "rows": Edit("PADDING_CHANGE", {"row_padding": 11}),
    "page": Edit("PADDING_CHANGE", {"page_padding": 22}),
    "gap": Edit("PADDING_CHANGE", {"gap": 17}),
    "reorder": Edit("LAYOUT_CHANGE", {"row_order": (1, 0, 2, 3)}),
    "stack": Edit("LAYOUT_CHANGE", {"button_direction": "column"}),
    "resize": Edit("LAYOUT_CHANGE", {"photo_size": 76}),
    "digit": Edit("TEXT_CHANGE", {"price_digit": 8}),
    "longer": Edit("TEXT_CHANGE", {"button_label": "Save and close"}),
    "word": Edit("TEXT_CHANGE", {"account_state": "paused"}),
    "icon": Edit("CONTENT_CHANGE", {"is_icon_swapped": True}),
    "photo": Edit("CONTENT_CHANGE", {"photo_variant": 1}),
    "removed": Edit("CONTENT_CHANGE", {"row_order": (0, 2, 3)}),
    "toggle": Edit("SEMANTIC_CHANGE", {"is_toggle_on": True}),
    "check": Edit("SEMANTIC_CHANGE", {"is_checked": False}),
    "tab": Edit("SEMANTIC_CHANGE", {"selected_tab": 1}),
    "spinner": Edit("ANIMATION_PHASE", {"spinner_degrees": 140}),
    "fade": Edit("ANIMATION_PHASE", {"toast_opacity": 0.5}),
    "font": Edit("FONT_CHANGE", {"title_size_em": 1.7}),
    "subpixel": Edit("NOISE", {"offset_device_pixels": 0.3}),
}
# Each small edit is also rendered together with one bulk edit, which must not hide it.
BULK_EDIT_NAMES = "theme", "rows", "page", "accent"
SMALL_EDIT_NAMES = "digit", "icon", "toggle", "check", "tab", "photo", "word"


def create_random_screen(seed: int) -> Screen:
    rng = random.Random(seed)
    return Screen(
        seed=seed,
        scale=rng.choice((1, 1, 2, 2, 3)),
        font_family=rng.choice(FONT_FAMILIES),
        font_size=rng.choice((12, 13, 14, 16)),
        radius=rng.choice((0, 4, 8, 16)),
        card_style=rng.choice(("border:1px solid var(--line)", "box-shadow:0 1px 4px #0004", "")),
        accent_color=rng.choice(("#1a73e8", "#0f766e", "#6750a4", "#198754")),
        has_pill_tabs=rng.random() < 0.5,
        has_thin_toggle_track=rng.random() < 0.3,
        row_labels=rng.sample(ROW_LABELS, 4),
        icon_indexes=rng.sample(range(len(ICON_NAMES)), 4),
        price_digit=rng.choice((0, 3, 6, 9)),
    )


def apply_edits(screen: Screen, edit_names: tuple[str, ...]) -> Screen:
    for name in edit_names:
        screen = replace(screen, **EDITS[name].screen_fields)
    return screen


def build_photo(screen: Screen) -> str:
    rng = random.Random(screen.seed * 2 + screen.photo_variant)
    circles = "".join(
        f'<circle cx="{rng.randrange(60)}" cy="{rng.randrange(60)}" r="{rng.randrange(8, 40 - 3 * index)}" '
        f'fill="hsl({rng.randrange(360)} 55% {rng.randrange(25, 75)}%)"/>'
        for index in range(8)
    )
    style = f"width:{screen.photo_size}px;background:#789;border-radius:{screen.radius}px"
    return f'<svg viewBox="0 0 60 60" style="{style}">{circles}</svg>'


def build_toggle(screen: Screen, *, is_on: bool) -> str:
    side, track_color = ("right", "--accent") if is_on else ("left", "--off")
    if screen.has_thin_toggle_track:
        track_style, knob_style = "height:14px;margin:3px 0", f"top:-3px;width:20px;{side}:0"
    else:
        track_style, knob_style = "height:20px", f"top:2px;width:16px;{side}:2px"
    return (
        f'<div style="position:relative;width:36px;border-radius:10px;{track_style};background:var({track_color})">'
        f'<div style="position:absolute;{knob_style};aspect-ratio:1;border-radius:50%;background:#fff;'
        'box-shadow:0 1px 2px #0006"></div></div>'
    )


def build_rows(screen: Screen) -> str:
    price = f"${screen.seed % 9 + 1}{screen.price_digit}.50"
    values = price, build_toggle(screen, is_on=screen.is_toggle_on), "12 of 40", build_toggle(screen, is_on=True)
    icon_indexes = list(screen.icon_indexes)
    if screen.is_icon_swapped:
        icon_indexes[2] = (icon_indexes[2] + 1) % len(ICON_NAMES)
    return "".join(
        f'<div class="row" style="padding:{screen.row_padding}px 0;border-bottom:1px solid var(--line)">'
        f'{build_icon(ICON_NAMES[icon_indexes[row]])}<span style="flex:1">{screen.row_labels[row]}</span>'
        f"{values[row]}</div>"
        for row in screen.row_order
    )


def build_page(screen: Screen) -> str:
    radius_style = f"border-radius:{screen.radius}px"
    filled_style = f"background:var(--accent);color:#fff;{radius_style}"
    selected_style = filled_style if screen.has_pill_tabs else "color:var(--accent);box-shadow:0 2px var(--accent)"
    tabs = "".join(
        f'<div style="padding:6px 12px;{selected_style if index == screen.selected_tab else "color:var(--muted)"}">'
        f"{label}</div>"
        for index, label in enumerate(("General", "Usage", "History"))
    )
    checkbox_style = "background:var(--accent)" if screen.is_checked else "border:2px solid var(--muted)"
    check_mark = build_icon("check", "#fff", 18) if screen.is_checked else ""
    return f"""
    <style>
      *{{box-sizing:border-box}}
      .row{{display:flex;align-items:center;gap:{screen.gap}px}}
      .card{{background:var(--card);padding:12px;margin:12px 0;{radius_style};{screen.card_style}}}
    </style>
    <body style="{screen.theme};--accent:{screen.accent_color};margin:0;padding:{screen.page_padding}px;
        background:var(--page);color:var(--text);font:{screen.font_size}px/1.5 '{screen.font_family}';
        transform:translateX({screen.offset_device_pixels / screen.scale}px)">
      <div class="row">
        <b style="flex:1;font-size:{screen.title_size_em}em;color:{screen.title_color}">Workspace</b>
        <div style="width:22px;height:22px;border-radius:50%;border:3px solid var(--line);
            border-top-color:var(--accent);transform:rotate({screen.spinner_degrees}deg)"></div>
      </div>
      <div class="row" style="margin-top:8px">{tabs}</div>
      <div class="card row">
        {build_photo(screen)}
        <div><b>Ada Moreno</b><br><span style="color:var(--muted)">Account is {screen.account_state}</span></div>
      </div>
      <div class="card">{build_rows(screen)}</div>
      <div class="row">
        <div style="width:18px;height:18px;display:flex;border-radius:3px;{checkbox_style}">{check_mark}</div>
        Email me a receipt
      </div>
      <div class="row" style="margin:12px 0;flex-direction:{screen.button_direction};align-items:start">
        <div style="padding:8px 16px;{filled_style}">{screen.button_label}</div>
        <div style="padding:7px 16px;border:1px solid var(--muted);{radius_style}">Cancel</div>
      </div>
      <div class="row" style="opacity:{screen.toast_opacity};background:#323232;color:#fff;padding:8px 14px;
          width:220px;{radius_style}">{build_icon("check", "#6ee7b7")}Changes saved</div>"""


def main(output_directory: Path, first_seed: int, last_seed: int) -> None:
    output_directory.mkdir(parents=True, exist_ok=True)
    with (output_directory / "labels.jsonl").open("w") as labels_file:
        for seed in range(first_seed, last_seed + 1):
            baseline, baseline_name, rng = create_random_screen(seed), f"kit{seed}", random.Random(seed)
            combined_edits = [(rng.choice(BULK_EDIT_NAMES), name) for name in SMALL_EDIT_NAMES]
            variants = [(), *((name,) for name in EDITS), *combined_edits]
            pages = [build_page(apply_edits(baseline, edit_names)) for edit_names in variants]
            images = capture_pages(pages, baseline.scale, WIDTH_PIXELS, HEIGHT_PIXELS)
            for edit_names, image in zip(variants, images, strict=True):
                image_name = "-".join((baseline_name, *edit_names))
                image.save(output_directory / f"{image_name}.png", compress_level=1)
                if edit_names:
                    categories, note = [EDITS[name].category for name in edit_names], " and ".join(edit_names)
                    print(format_label_row(baseline_name, image_name, categories, note), file=labels_file)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
