"""Markdown is compared by its outline: front matter, element counts, length and closing phrases."""

import pytest
from support import analyze_pair, get_findings

MARKDOWN = """---
title: Notes
tags: [a, b, c]
---
## One

The first part has a [link](https://a.example).

## Two

- It has a list of items.

| a | b |
|---|---|
| 1 | 2 |

```py
x = 1
```

It ends with this sentence.
"""


@pytest.mark.parametrize(
    ("old", "new", "summary"),
    [
        ("## Two", "Two", "h2 2 → 1"),
        ("tags: [a, b, c]\n", "", "tags missing"),
        ("[a, b, c]", "[a]", "tags 3 → 1"),
        (MARKDOWN[: MARKDOWN.index("## One")], "", "front matter missing"),
        ("```py\nx = 1\n```", "", "code blocks 1 → 0"),
        ("|---|---|", "", "tables 1 → 0"),
        ("- It", "It", "lists 1 → 0"),
        ("[link](https://a.example)", "link", "links 1 → 0"),
        ("sentence.\n", "sentence. Happy coding!\n", 'gained a sign-off: "Happy coding!"'),
        (
            "sentence.\n",
            "sentence.\n\nLet me know if it helps.\n",
            'gained a closing offer: "Let me know if it helps."',
        ),
    ],
)
def test_markdown_outline_change_is_reported_first(old, new, summary):
    assert get_findings(analyze_pair(MARKDOWN, MARKDOWN.replace(old, new), "a.md"))[0] == ("STRUCTURE_CHANGE", summary)


def test_shortened_markdown_reports_removed_character_count():
    assert ("STRUCTURE_CHANGE", "body −1,200 characters") in get_findings(
        analyze_pair(MARKDOWN[:-1] + " It is long." * 100, MARKDOWN, "a.md")
    )
