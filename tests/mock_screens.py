"""A configurable checkout screen drawn with Pillow, and helpers that analyze pairs of images."""

from dataclasses import dataclass, replace

from PIL import Image, ImageDraw
from support import analyze_pair, encode_image

# What `--ignore color --ignore padding` folds.
IGNORED_CATEGORIES = {"COLOR_CHANGE", "PADDING_CHANGE"}
# Pillow does not antialias shapes, so they are drawn this many times larger and then downscaled.
SUPERSAMPLING_FACTOR = 3
# Each icon is a list of polylines, as x1, y1, x2, y2, ... in a 16-pixel square.
ICON_POLYLINES = {
    "plus": [(8, 1, 8, 15), (1, 8, 15, 8)],
    "minus": [(1, 8, 15, 8)],
    "cross": [(2, 2, 14, 14), (14, 2, 2, 14)],
    "check": [(1, 9, 6, 14, 15, 3)],
    "up": [(2, 11, 8, 5, 14, 11)],
    "down": [(2, 5, 8, 11, 14, 5)],
}


@dataclass(frozen=True, slots=True)
class Theme:
    page_color: str
    card_color: str
    text_color: str
    line_color: str


THEMES = {
    "light": Theme("#f3f4f6", "#ffffff", "#1f2328", "#d0d5dd"),
    "dark": Theme("#101216", "#1f232b", "#e8eaed", "#48505e"),
    "cream": Theme("#f6efe0", "#fffaf0", "#3b2f1e", "#d8ccb4"),
}
PRICE = "$64.50"
LAMP_ROW, CABLE_ROW, SHIPPING_ROW = ("Desk lamp", PRICE), ("Cable", "$9.99"), ("Shipping", "$3.00")


class Canvas:
    """Draws at `scale` device pixels per logical pixel, with antialiasing. All arguments are in logical pixels."""

    def __init__(self, width, height, background, scale=1):
        self._factor = scale * SUPERSAMPLING_FACTOR
        self._image = Image.new("RGB", (width * self._factor, height * self._factor), background)
        self._draw = ImageDraw.Draw(self._image)

    def draw_box(self, x, y, width, height, fill, radius=0, outline=None, outline_width=2):
        factor = self._factor
        edges = x * factor, y * factor, (x + width) * factor - 1, (y + height) * factor - 1
        self._draw.rounded_rectangle(edges, radius * factor, fill, outline, outline_width * factor)

    def draw_text(self, x, y, text, color, font_size=15):
        self._draw.text((x * self._factor, y * self._factor), text, color, font_size=font_size * self._factor)

    def draw_polyline(self, x, y, coordinates, color):
        points = zip(coordinates[::2], coordinates[1::2], strict=True)
        scaled_points = [((x + dx) * self._factor, (y + dy) * self._factor) for dx, dy in points]
        self._draw.line(scaled_points, color, 2 * self._factor)

    def to_image(self):
        return self._image.reduce(SUPERSAMPLING_FACTOR)


@dataclass(frozen=True, slots=True)
class Screen:
    scale: int = 1
    font_size: int = 14
    theme: str = "light"
    accent_color: str = "#1a73e8"
    margin: int = 12
    row_height: int = 34
    title: str = "Your order"
    rows: tuple[tuple[str, str], ...] = (LAMP_ROW, CABLE_ROW, SHIPPING_ROW)
    icon: str = "plus"
    is_toggle_on: bool = False
    is_checked: bool = False
    has_divider: bool = True
    has_badge: bool = False
    is_title_underlined: bool = False
    progress_width: int = 120
    slider_offset: int = 60
    chart_bar_height: int = 30
    border_color: str = "#667085"
    border_width: int = 1
    button_label: str = "Pay now"

    def encode(self, format="PNG", **options):
        return encode_image(self.render(), format, **options)

    def render(self):
        theme, accent = THEMES[self.theme], self.accent_color
        canvas = Canvas(320, 400, theme.page_color, self.scale)
        left, top = self.margin + 12, self.margin

        def draw_text(x, y, text, color=theme.text_color):
            canvas.draw_text(x, y, text, color, self.font_size)

        # Card and header
        canvas.draw_box(self.margin, top, 280, 200 + len(self.rows) * self.row_height, theme.card_color, 8)
        draw_text(left, top + 10, self.title)
        if self.is_title_underlined:
            canvas.draw_box(left, top + 13 + self.font_size, 60, 1, theme.text_color)
        if self.has_badge:
            canvas.draw_box(left + 200, top + 14, 6, 6, "#d93025", 3)
        for polyline in ICON_POLYLINES[self.icon]:
            canvas.draw_polyline(left + 236, top + 10, polyline, theme.text_color)
        # Price list
        y = top + 44
        for name, price in self.rows:
            draw_text(left, y, name)
            draw_text(left + 190, y, price)
            y += self.row_height
        if self.has_divider:
            canvas.draw_box(left, y - 6, 256, 1, theme.line_color)
        # Toggle
        draw_text(left, y + 4, "Gift wrap")
        canvas.draw_box(left + 216, y + 2, 38, 22, accent if self.is_toggle_on else theme.line_color, 11)
        canvas.draw_box(left + (235 if self.is_toggle_on else 219), y + 5, 16, 16, "white", 8)
        # Checkbox
        canvas.draw_box(left, y + 36, 16, 16, accent if self.is_checked else None, 3, outline=accent)
        if self.is_checked:
            canvas.draw_polyline(left, y + 36, (4, 8, 7, 12, 12, 4), "white")
        draw_text(left + 28, y + 35, "Email me")
        # Progress bar, slider and chart bar
        canvas.draw_box(left, y + 68, 200, 6, theme.line_color)
        canvas.draw_box(left, y + 68, self.progress_width, 6, accent)
        canvas.draw_box(left, y + 92, 200, 2, theme.line_color)
        canvas.draw_box(left + self.slider_offset, y + 86, 14, 14, accent, 7)
        canvas.draw_box(left + 226, y + 100 - self.chart_bar_height, 24, self.chart_bar_height, accent)
        # Buttons
        canvas.draw_box(left, y + 112, 110, 32, accent, 6)
        draw_text(left + 14, y + 119, self.button_label, "white")
        canvas.draw_box(left + 130, y + 112, 100, 32, None, 6, self.border_color, self.border_width)
        draw_text(left + 150, y + 119, "Cancel")
        return canvas.to_image()


def create_price_edit(price):
    """Return the Screen fields that change the lamp's price to `price`."""
    return {"rows": (("Desk lamp", price), CABLE_ROW, SHIPPING_ROW)}


BASE_SCREEN = Screen()
NEW_PRICE_SCREEN = replace(BASE_SCREEN, **create_price_edit("$64.80"))
TOGGLE_ON_SCREEN = replace(BASE_SCREEN, is_toggle_on=True)


def analyze_images(old, new):
    """Run the diff stage. Each of `old` and `new` is a Screen, the bytes of an image file, or None."""
    # The extension is uppercase to verify that it is matched case-insensitively.
    return analyze_pair(*(side.encode() if isinstance(side, Screen) else side for side in (old, new)), "goldens/a.PNG")


def detect_categories(old, new):
    return {finding.category for finding in analyze_images(old, new).findings}


def contains_point(box, x, y):
    return box.x <= x < box.right and box.y <= y < box.bottom


def get_boxes(analysis):
    return [finding.box for finding in analysis.findings if finding.box]
