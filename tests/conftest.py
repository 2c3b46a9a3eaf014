import os
import socket
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from support import Project

pytest.register_assert_rewrite("hook_support")

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=100, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", settings.get_profile("seeded"), derandomize=False, max_examples=5000)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("ocr") and sys.version_info >= (3, 15):
            item.add_marker(pytest.mark.skip("the OCR packages have no builds for Python 3.15"))


@pytest.fixture(autouse=True, scope="session")
def isolated_environment():
    """Isolate tests from the developer's git config, and from any Ollama server that a test does not start."""
    with pytest.MonkeyPatch.context() as patch, socket.socket() as unused_socket:
        for name in [*(name for name in os.environ if name.startswith("GIT_")), "NO_COLOR", "TMUX", "PRE_COMMIT"]:
            patch.delenv(name, raising=False)
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        unused_socket.bind(("127.0.0.1", 0))  # It does not listen, so connections are refused.
        patch.setenv("OLLAMA_HOST", f"127.0.0.1:{unused_socket.getsockname()[1]}")
        yield


@pytest.fixture
def project(tmp_path):
    return Project.create(tmp_path / "project")


@pytest.fixture(scope="session")
def text_models():
    from snaptui.config.schema import ModelSettings
    from snaptui.models.text import LocalTextModels

    return LocalTextModels(ModelSettings(), lambda _: None)


@pytest.fixture
def frameworks_directory():
    """The directory in which real snapshot frameworks and hook managers are installed."""
    if "SNAPTUI_TEST_FRAMEWORKS" not in os.environ:
        pytest.skip("SNAPTUI_TEST_FRAMEWORKS is not set: set it to the output of .ci/install-frameworks.sh")
    return Path(os.environ["SNAPTUI_TEST_FRAMEWORKS"])
