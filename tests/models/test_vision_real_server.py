"""The vision model, with a real Ollama server."""

import json
import os

import httpx
import pytest
from ollama_support import VALID_REPLY, check_with_vlm, get_vlm_categories
from support import create_pair, draw_image

from snaptui.config.schema import ModelSettings
from snaptui.core.categories import IMAGE_CATEGORIES
from snaptui.core.findings import Stage
from snaptui.engine.in_process import InProcessRunner
from snaptui.engine.stages import ModelSet


@pytest.fixture
def ollama_url():
    if "SNAPTUI_TEST_OLLAMA" not in os.environ:
        pytest.skip("SNAPTUI_TEST_OLLAMA is not set: .ci/ollama-test-server.sh starts one and prints its URL")
    return os.environ["SNAPTUI_TEST_OLLAMA"]


def create_model_variant(ollama_url, name, **model_fields):
    request = {"model": name, "from": "smolvlm", "stream": False, **model_fields}
    httpx.post(f"{ollama_url}/api/create", json=request, trust_env=False, timeout=60).raise_for_status()
    return name


# Ollama reports the "thinking" capability for a model whose template uses `.Thinking`.
THINKING_TEMPLATE = (
    "<|im_start|>{{ range .Messages }}User: {{ if .Thinking }}<think>{{ .Thinking }}</think>{{ end }}"
    "{{ .Content }}<end_of_utterance>\n{{ end }}Assistant:"
)


@pytest.mark.parametrize("can_think", [False, True])
def test_real_model_returns_valid_categories(project, ollama_url, can_think):
    model = create_model_variant(ollama_url, "smolvlm-thinking", template=THINKING_TEMPLATE) if can_think else "smolvlm"
    change = check_with_vlm(project, ollama_url, vision=model, vision_timeout=800)
    assert change["note"] is None
    assert get_vlm_categories(change) and all(
        name in IMAGE_CATEGORIES or name.startswith("UNKNOWN_") for name in get_vlm_categories(change)
    )
    assert 0 <= change["scores"]["semantic_diff"] <= 1
    assert isinstance(change["explanation"], str) and isinstance(change["elements"], list)


@pytest.mark.parametrize(
    ("settings", "expected_note"),
    [
        ({"vision": "absent"}, "ollama pull absent"),
        ({"vision": "smolvlm-text"}, "does not accept images"),
        ({"vision": "smolvlm-short", "vision_timeout": 800}, "overflow the context"),
        ({"vision": "smolvlm", "vision_timeout": 0.05}, "Raise models.vision_timeout"),
    ],
)
def test_real_server_failure_is_explained_in_the_note(project, ollama_url, settings, expected_note):
    change = check_with_vlm(project, ollama_url, **settings)
    assert expected_note in change["note"] and not get_vlm_categories(change)


def test_real_server_request_ignores_http_proxy_and_accepts_webp_with_img_tag_text(
    ollama_url, closed_port_address, monkeypatch
):
    monkeypatch.setenv("OLLAMA_HOST", ollama_url)
    monkeypatch.setenv("HTTP_PROXY", f"http://{closed_port_address}")
    # In a prompt, Ollama would parse "[img-8]" as a reference to an attached image.
    old, new = (draw_image(text, format="WEBP", lossless=True) for text in ("[img-8]", "[img-9]"))
    models = ModelSet(ModelSettings(vision="smolvlm", vision_timeout=800))
    ask_real_model, replies = models.vision.request_reply, []

    def record_reply(*args):
        replies.append(ask_real_model(*args))
        return json.dumps(VALID_REPLY)  # The tiny test model does not always finish its JSON object.

    monkeypatch.setattr(models.vision, "request_reply", record_reply)
    list(InProcessRunner(models, [Stage.OCR, Stage.VLM]).analyze_pairs([create_pair(old, new, "goldens/a.webp")]))
    [reply] = replies
    assert reply.lstrip().startswith("{")


def test_real_alias_of_a_remote_model_receives_no_image(project, ollama_url, fake_ollama_server):
    change = check_with_vlm(
        project,
        ollama_url,
        vision=create_model_variant(ollama_url, "smolvlm-remote", remote_host=fake_ollama_server.url),
    )
    assert change["note"] and not get_vlm_categories(change)
    assert "/api/chat" not in dict(fake_ollama_server.requests)


def test_real_server_without_the_default_model_offers_another_vision_model(ollama_url, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", ollama_url)
    assert ModelSet(ModelSettings()).vision.name in {
        "smolvlm:latest",
        "smolvlm-short:latest",
        "smolvlm-thinking:latest",
    }
