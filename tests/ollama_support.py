"""Helpers for the tests of the vision model."""

import json

from support import draw_image

VALID_REPLY = {
    "categories": ["TEXT_CHANGE"],
    "semantic_difference": 0.8,
    "affected_elements": ["price"],
    "explanation": "The price rose.",
}


def create_chat_response(content, **extra_fields):
    text = json.dumps(content) if isinstance(content, dict) else content
    return {"message": {"role": "assistant", "content": text}, **extra_fields}


def check_with_vlm(project, ollama_host, *flags, env=None, **model_settings):
    """Run `check --vlm` and return the only change. If `project` has no goldens, create a changed price first."""
    config = "[models]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in model_settings.items())
    if not (project.root / "goldens").exists():
        project.commit_and_modify(
            {"goldens/a.png": draw_image("$64.50"), ".snaptui.toml": config}, {"goldens/a.png": draw_image("$64.80")}
        )
    [change] = project.check("--vlm", *flags, models=True, env={"OLLAMA_HOST": ollama_host, **(env or {})})
    assert change["verdict"] == "changed"
    assert any(finding["source"] == "measured" for finding in change["findings"])
    return change


def get_vlm_categories(change):
    return [finding["category"] for finding in change["findings"] if finding["source"] == "vlm"]
