"""No library sends telemetry, and no image goes to Ollama's cloud."""

import json
import re
import subprocess
import sys

import pytest
from support import draw_image, has_program

from snaptui.config.schema import load_config
from snaptui.core.errors import SnaptuiError

TELEMETRY_ENABLED_ENVIRONMENT = {"ORT_DISABLE_TELEMETRY": "0", "HF_HUB_DISABLE_TELEMETRY": "0"}


def load_vision_model_name(directory, name):
    (directory / ".snaptui.toml").write_text(f"[models]\nvision = {json.dumps(name)}\n")
    return load_config(directory).models.vision


@pytest.mark.parametrize(
    "name", ["a:cloud", "a:cloud ", " a: Cloud\n", "a:31b-CLOUD\t", "a:cloud\u00a0", "host:1/me/a:4b:cloud", "a:-cloud"]
)
def test_cloud_model_name_is_refused(tmp_path, name):
    with pytest.raises(SnaptuiError, match="off this machine"):
        load_vision_model_name(tmp_path, name)


@pytest.mark.parametrize("name", ["gemma3:4b ", "word-cloud", "word-cloud:4b", "host:1/word-cloud", "a:cloudy"])
def test_local_model_name_is_accepted(tmp_path, name):
    assert load_vision_model_name(tmp_path, name) == name.strip()


def test_hub_telemetry_is_off_even_if_the_library_was_imported_first():
    script = """if True:
        import os
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "0"
        from huggingface_hub.utils import build_hf_headers
        import snaptui.models.text
        print(build_hf_headers()["user-agent"])"""
    user_agent = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "python/" in user_agent and "torch/" not in user_agent


@pytest.mark.ocr
def test_onnxruntime_creates_no_device_identifier(project, tmp_path):
    project.commit_and_modify({"goldens/a.png": draw_image("$64.50")}, {"goldens/a.png": draw_image("$94.50")})
    home = tmp_path / "home"
    home.mkdir()
    environment = TELEMETRY_ENABLED_ENVIRONMENT | {"HOME": str(home), "XDG_CACHE_HOME": str(home), "CI": ""}
    assert "94" in project.check(models=True, env=environment)[0]["findings"][0]["summary"]
    assert list(home.iterdir()) == []


@pytest.mark.models
@pytest.mark.skipif(not has_program("strace"), reason="strace is not installed")
def test_analysis_with_cached_models_opens_no_network_connection(project, tmp_path, text_models):
    text_models.entail([("Both models are downloaded.", "They are cached.")])
    project.commit_and_modify(
        {"goldens/a.png": draw_image("$64.50"), "goldens/a.txt": "Please restart the router."},
        {"goldens/a.png": draw_image("$94.50"), "goldens/a.txt": "Please reboot the router."},
    )
    trace = tmp_path / "trace"
    strace = ["strace", "--follow-forks", "--seccomp-bpf", "--trace=connect,sendto,sendmsg,sendmmsg", "--output", trace]
    changes = project.check(models=True, env=TELEMETRY_ENABLED_ENVIRONMENT | {"CI": ""}, prefix=strace)
    assert [change["verdict"] for change in changes] == ["changed", "reworded"]
    assert re.findall(r".*AF_INET.*", trace.read_text()) == []
