"""The vision model, with a fake Ollama server that records requests and simulates faults."""

import base64
import io
import os
from contextlib import closing

import pytest
from ollama_support import VALID_REPLY, check_with_vlm, create_chat_response, get_vlm_categories
from PIL import Image, ImageDraw
from support import draw_image, encode_image

from snaptui.core.findings import Stage
from snaptui.decisions.selection import Selection
from snaptui.models.ollama_host import parse_ollama_host


def test_request_is_retried_with_thinking_when_the_reply_is_not_json(project, fake_ollama_server):
    fake_ollama_server.show_response["capabilities"].append("thinking")
    fake_ollama_server.chat_response = create_chat_response("The price is higher.")
    check_with_vlm(project, fake_ollama_server.url)
    first_request, second_request = (request for path, request in fake_ollama_server.requests if path == "/api/chat")
    assert (first_request["think"], second_request["think"]) == (False, True)
    assert second_request["options"]["num_predict"] > first_request["options"]["num_predict"]


def test_socks_proxy_without_socksio_is_explained_in_the_note(
    project, fake_ollama_server, closed_port_address, tmp_path
):
    # `import ollama` fails under a SOCKS proxy only if socksio, an optional dependency of httpx, is missing.
    (tmp_path / "socksio.py").write_text("raise ImportError")
    python_path = os.pathsep.join(filter(None, (str(tmp_path), os.environ.get("PYTHONPATH"))))
    environment = {"ALL_PROXY": f"socks5://{closed_port_address}", "PYTHONPATH": python_path}
    assert "ALL_PROXY" in check_with_vlm(project, fake_ollama_server.url, env=environment)["note"]
    assert not fake_ollama_server.requests


def test_unreachable_server_is_explained_in_the_note(project, closed_port_address):
    assert "ollama serve" in check_with_vlm(project, closed_port_address)["note"]


def test_malformed_ollama_host_is_explained_in_the_note(project):
    assert "OLLAMA_HOST" in check_with_vlm(project, "http://[invalid]")["note"]


def test_request_has_documented_options_bypasses_proxy_and_is_cached(project, fake_ollama_server, closed_port_address):
    change = check_with_vlm(
        project, fake_ollama_server.url, "--ignore", "text", env={"HTTP_PROXY": f"http://{closed_port_address}"}
    )
    assert (get_vlm_categories(change), change["explanation"], change["elements"]) == (
        ["TEXT_CHANGE"],
        "The price rose.",
        ["price"],
    )
    request = fake_ollama_server.requests[-1][1]
    assert (request["model"], request["options"]["temperature"]) == ("gemma3:4b", 0.1)
    assert len(request["messages"][0]["images"]) == 3
    assert "ignore" not in request["messages"][0]["content"].lower()
    request_count = len(fake_ollama_server.requests)
    assert get_vlm_categories(check_with_vlm(project, fake_ollama_server.url)) == ["TEXT_CHANGE"]
    assert len(fake_ollama_server.requests) == request_count


def test_vlm_category_neither_lowers_the_verdict_nor_makes_a_change_ignored(project, fake_ollama_server):
    fake_ollama_server.chat_response = create_chat_response(
        VALID_REPLY | {"categories": ["NOISE", "COLOR_CHANGE"], "semantic_difference": 0}
    )
    assert not check_with_vlm(project, fake_ollama_server.url, "--ignore", "noise", "--ignore", "color")["ignored"]


@pytest.mark.parametrize(
    ("chat_response", "expected_note"),
    [
        (create_chat_response('{"categories": ["TEXT_'), "reply was unusable"),
        (create_chat_response(VALID_REPLY | {"categories": ["[red]MADE_UP"]}), "reply was unusable"),
        (create_chat_response(VALID_REPLY | {"semantic_difference": 7}), "reply was unusable"),
        (create_chat_response(VALID_REPLY, prompt_eval_count=8192), "overflow the context"),
        (b"<html>", "invalid Ollama response"),
    ],
)
def test_invalid_reply_adds_a_note_and_no_category(project, fake_ollama_server, chat_response, expected_note):
    fake_ollama_server.chat_response = chat_response
    change = check_with_vlm(project, fake_ollama_server.url)
    assert expected_note in change["note"] and not get_vlm_categories(change)


def test_distant_findings_are_sent_as_unscaled_crops(project, fake_ollama_server):
    def draw_screen(price):
        image = Image.new("RGB", (1200, 2600), "white")
        for position in (40, 40), (1000, 2500):
            ImageDraw.Draw(image).text(position, price, "black", font_size=24)
        return encode_image(image)

    project.commit_and_modify({"goldens/a.png": draw_screen("$64.50")}, {"goldens/a.png": draw_screen("$64.80")})
    check_with_vlm(project, fake_ollama_server.url)
    sent_image = Image.open(
        io.BytesIO(base64.b64decode(fake_ollama_server.requests[-1][1]["messages"][0]["images"][1]))
    )
    assert sent_image.size == (448, 2 * 179 + 8)


def test_decision_cancels_the_active_request_and_undo_repeats_it(project, fake_ollama_server, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", fake_ollama_server.url)
    fake_ollama_server.blocks_first_chat = True
    old = {"goldens/a.png": draw_image("$64.50"), "goldens/b.png": draw_image("$12.00")}
    project.commit_and_modify(old, {"goldens/a.png": draw_image("$64.80"), "goldens/b.png": draw_image("$13.00")})
    with closing(project.open_review()) as review:
        review.start_analysis([Stage.VLM])
        assert fake_ollama_server.chat_blocked.wait(120)
        review.decide("accept", Selection([review.list_items()[0].change]), "terminal")
        assert fake_ollama_server.client_disconnected.wait(60)
        review.wait_for_analysis()
        assert [item.analysis.explanation for item in review.list_items()] == [None, "The price rose."]
        review.undo()
        review.wait_for_analysis()
        assert [item.analysis.explanation for item in review.list_items()] == ["The price rose.", "The price rose."]


@pytest.mark.ocr
def test_change_decided_before_ocr_is_not_sent_to_the_model(project, fake_ollama_server, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", fake_ollama_server.url)
    project.commit_and_modify({"goldens/a.png": draw_image("$64.50")}, {"goldens/a.png": draw_image("$64.80")})
    with closing(project.open_review()) as review:
        review.start_analysis([Stage.OCR, Stage.VLM])
        review.decide("accept", Selection([review.list_items()[0].change]), "terminal")
        review.wait_for_analysis()
        assert review.list_items()[0].analysis.findings[0].new == "$64.80"
    assert not fake_ollama_server.requests


def test_remote_model_receives_no_image(project, fake_ollama_server):
    fake_ollama_server.show_response["remote_host"] = fake_ollama_server.url
    assert "another host" in check_with_vlm(project, fake_ollama_server.url)["note"]
    assert {path for path, _ in fake_ollama_server.requests} == {"/api/show"}


@pytest.mark.parametrize(
    ("value", "expected_url"),
    [
        ("", "http://127.0.0.1:11434"),
        (" 'example.test:8000' ", "http://example.test:8000"),
        ('" 10.0.0.2 "', "http://10.0.0.2:11434"),
        (":8000", "http://127.0.0.1:8000"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        ("::", "http://[::1]:11434"),
        ("::1", "http://[::1]:11434"),
        ("[::1]", "http://[::1]:11434"),
        ("[::1]:8000", "http://[::1]:8000"),
        ("example.test:port", "http://example.test:11434"),
        ("example.test:66000", "http://example.test:11434"),
        ("example.test:-1", "http://example.test:11434"),
        ("http://example.test/", "http://example.test:80"),
        ("https://example.test/ollama", "https://example.test:443/ollama"),
    ],
)
def test_ollama_host_is_parsed_as_ollama_parses_it(value, expected_url):
    assert parse_ollama_host(value) == expected_url


def test_quoted_ollama_host_reaches_the_server(project, fake_ollama_server):
    assert get_vlm_categories(check_with_vlm(project, f' "{fake_ollama_server.url}" ')) == ["TEXT_CHANGE"]


OTHER_MODELS = {
    "large": {"capabilities": ["vision"], "model_info": {}, "size": 9},
    "small": {"capabilities": ["vision"], "model_info": {}, "size": 4},
    "text": {"capabilities": ["completion"], "model_info": {}, "size": 1},
    "remote": {"capabilities": ["vision"], "model_info": {}, "remote_host": "example.test"},
    "big:cloud": {"capabilities": ["vision"], "model_info": {}},
}


def test_smallest_local_vision_model_replaces_the_missing_default(project, fake_ollama_server):
    fake_ollama_server.models = OTHER_MODELS
    assert check_with_vlm(project, fake_ollama_server.url)["vision_model"] == "small"
    assert [request["model"] for path, request in fake_ollama_server.requests if path == "/api/chat"] == ["small"]
    assert "big:cloud" not in [request["model"] for _, request in fake_ollama_server.requests]
    environment = {"OLLAMA_HOST": fake_ollama_server.url}
    assert "The labels are from small" in project.run("check", "--vlm", env=environment, exit_code=1).stderr


def test_configured_model_is_never_replaced(project, fake_ollama_server):
    fake_ollama_server.models = OTHER_MODELS
    assert "ollama pull gemma3:4b" in check_with_vlm(project, fake_ollama_server.url, vision="gemma3:4b")["note"]


def test_failed_request_skips_only_its_image(project, fake_ollama_server):
    fake_ollama_server.failing_chat_count = 1
    old = {"goldens/a.png": draw_image("$64.50"), "goldens/b.png": draw_image("$12.00")}
    project.commit_and_modify(old, {"goldens/a.png": draw_image("$64.80"), "goldens/b.png": draw_image("$13.00")})
    changes = project.check("--vlm", models=True, env={"OLLAMA_HOST": fake_ollama_server.url})
    assert {(change["explanation"], "the runner stopped" in (change["note"] or "")) for change in changes} == {
        (None, True),
        ("The price rose.", False),
    }
