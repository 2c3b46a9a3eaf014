"""Test data for the pytest plugin."""

ARTICLE = (
    "---\ntitle: A\ntags: [a, b, c]\n---\n## One\n\nFirst.\n\n## Two\n\n```\nx\n```\n\n## Three\n\n"
    + "More words here. " * 80
)
