"""An ignore folds an image only if other tests share its colors and spacings."""

import random
from dataclasses import dataclass, replace

import pytest
from mock_screens import Canvas, Screen
from support import encode_image

from snaptui.review.quorum import get_test_name

WORDS = "Orders Returns Wishlist Invoices Gifts Drafts Reviews Payment Shipping Account Profile Search Help".split()
BLUE, PURPLE, TEXT_COLOR = "#1a73e8", "#7b1fa2", "#1f2328"
SCREEN_COUNT, TRIAL_COUNT = 10, 6


@dataclass(frozen=True)
class Element:
    kind: str
    label: str
    x: int
    y: int
    color: str


def create_layout(generator):
    """Return rows of a label and a control, as (kind, label, column, row) tuples."""
    return [
        (kind, generator.choice(WORDS), column, row)
        for row in range(generator.randint(3, 6))
        for column, kind in enumerate(("text", generator.choice(("button", "dot", "link", "text"))))
    ]


def position_elements(layout, accent_color, row_height):
    return [
        Element(kind, label, 20 + 150 * column, 16 + row * row_height, TEXT_COLOR if kind == "text" else accent_color)
        for kind, label, column, row in layout
    ]


def render_elements(elements):
    canvas = Canvas(320, 380, "white")
    for element in elements:
        if element.kind == "button":
            canvas.draw_box(element.x, element.y - 4, 100, 28, element.color, 6)
        if element.kind == "dot":
            canvas.draw_box(element.x, element.y + 2, 16, 16, element.color, 8)
        else:
            label_color = "white" if element.kind == "button" else element.color
            canvas.draw_text(element.x + 10, element.y, element.label, label_color)
    return encode_image(canvas.to_image())


def change_one_element(elements, generator):
    index = generator.randrange(len(elements))
    element, offset = elements[index], generator.choice((-3, -2, 2, 3, 5))
    deviant = generator.choice(
        [
            replace(element, color=generator.choice(("#d93025", "#188038", "#9aa0a6", "#5f6368"))),
            replace(element, x=element.x + offset),
            replace(element, y=element.y + offset),
        ]
    )
    return [*elements[:index], deviant, *elements[index + 1 :]]


@pytest.mark.parametrize(("accent_color", "row_height"), [(PURPLE, 48), (BLUE, 56), (PURPLE, 56)])
def test_ignore_folds_a_sweep_but_never_one_changed_element(project, accent_color, row_height):
    generator = random.Random(f"{accent_color} {row_height}")
    layouts = {f"goldens/screen{index}.png": create_layout(generator) for index in range(SCREEN_COUNT)}
    updated = {path: position_elements(layout, accent_color, row_height) for path, layout in layouts.items()}
    old = {path: render_elements(position_elements(layout, BLUE, 48)) for path, layout in layouts.items()}
    project.commit_and_modify(old, {path: render_elements(elements) for path, elements in updated.items()})
    for path in generator.sample(sorted(layouts), TRIAL_COUNT):
        project.write({path: render_elements(change_one_element(updated[path], generator))})
        changes = project.check("--ignore", "color", "--ignore", "padding")
        is_ignored = {change["path"]: change["ignored"] for change in changes}
        assert not is_ignored.pop(path)
        assert sum(is_ignored.values()) >= 0.85 * len(is_ignored)
        project.write({path: render_elements(updated[path])})


@pytest.mark.parametrize(
    ("names", "is_folded"),
    [(("cart", "pay", "home"), True), (("cart-chromium-linux", "cart-webkit-linux", "dark/cart-375x667"), False)],
)
def test_variants_of_one_test_count_once(project, names, is_folded):
    old, new = Screen().encode(), Screen(accent_color=PURPLE).encode()
    project.commit_and_modify(*({f"goldens/{name}.png": image for name in names} for image in (old, new)))
    assert [change["ignored"] for change in project.check("--ignore", "color")] == [is_folded] * 3


def test_text_that_loses_its_contrast_is_not_folded(project):
    old, new = Screen().encode(), Screen(accent_color="#ffe082").encode()
    project.commit_and_modify(*({f"goldens/screen{index}.png": image for index in range(3)} for image in (old, new)))
    for change in project.check("--ignore", "color"):
        assert not change["ignored"] and any("contrast" in finding["summary"] for finding in change["findings"])


@pytest.mark.parametrize(
    ("first_path", "second_path", "is_same_test"),
    [
        ("a/CartScreen_phone_light.png", "a/CartScreen_foldable_dark.png", True),
        ("a/testCart.iPhone15Pro.png", "a/testCart.iPadMini.png", True),
        ("a/cart-1280.png", "a/cart@2x.png", True),
        ("a/cart-1.png", "a/cart-2.png", False),
        ("a/cart.png", "b/cart.png", False),
    ],
)
def test_test_name_omits_variant_words(first_path, second_path, is_same_test):
    assert (get_test_name(first_path) == get_test_name(second_path)) == is_same_test
