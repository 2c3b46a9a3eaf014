import pytest
from click.testing import CliRunner

from snaptui.cli.main import snaptui
from snaptui.core.findings import Stage
from snaptui.engine.pipeline import STAGES
from snaptui.engine.process import WorkerProcess
from snaptui.engine.stages import ModelSet


@pytest.fixture
def three_verdict_project(project):
    """One change each with the verdicts changed, cosmetic and, without models, unsure."""
    project.commit_and_modify(
        {"number.golden": "n: 1\n", "bom.golden": "a\n", "words.golden": "The shop is closed today.\n"},
        {"number.golden": "n: 2\n", "bom.golden": "\ufeffa\n", "words.golden": "The shop is shut today.\n"},
    )
    return project


@pytest.fixture
def run_with_shared_models(project, text_models, monkeypatch):
    """Run a command in this process with the session's text models, which take seconds to load in a new process."""
    run_batch_in_worker = WorkerProcess.run_batch

    def get_shared_text_models(settings, _on_progress):
        monkeypatch.setattr(text_models, "similarity_threshold", settings.similarity_threshold)
        return text_models

    def run_batch(process, request, on_progress):
        if request.stage == Stage.ENTAILMENT:
            return STAGES[request.stage].run(request.inputs, ModelSet(request.settings))
        return run_batch_in_worker(process, request, on_progress)

    monkeypatch.setattr("snaptui.models.text.LocalTextModels", get_shared_text_models)
    monkeypatch.setattr(WorkerProcess, "run_batch", run_batch)
    monkeypatch.chdir(project.root)
    return lambda *args: CliRunner().invoke(snaptui, args, standalone_mode=False, catch_exceptions=False)
