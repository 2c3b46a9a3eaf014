"""The Ollama client for the vision model. Images leave this machine only if the user's OLLAMA_HOST is remote."""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import httpx

from snaptui.config.schema import ModelSettings, is_cloud_model
from snaptui.core.errors import ModelRequestError, ModelUnavailableError
from snaptui.core.text import get_first_line
from snaptui.models.ollama_host import parse_ollama_host

if TYPE_CHECKING:
    import ollama

_DEFAULT_MODEL = "gemma3:4b"

_MAX_CONSECUTIVE_TIMEOUTS = 3
_MAX_CONTEXT_TOKENS = 8192
_MAX_REPLY_TOKENS = 512
_MAX_THINKING_TOKENS = 3072
_CONNECT_TIMEOUT_SECONDS = 5


@dataclass(frozen=True, slots=True)
class _SelectedModel:
    name: str
    context_tokens: int
    can_think: bool


class _UnsuitableModelError(ModelUnavailableError):
    """Ollama lacks the model, runs it on another host, or cannot pass images to it."""


class VisionModel:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._url = parse_ollama_host(os.environ.get("OLLAMA_HOST", ""))
        self._raw_responses: deque[httpx.Response] = deque(maxlen=1)
        self._consecutive_timeout_count = 0

    @property
    def name(self) -> str:
        """The model in use. Raises ModelUnavailableError unless Ollama runs it locally, and it accepts images."""
        return self._model.name

    def request_reply(self, prompt: str, images: Sequence[bytes], schema: dict[str, Any]) -> str:
        """Return the model's reply, which is requested as JSON that conforms to `schema` but is not validated."""
        reply = self._send_chat_request(prompt, images, schema, think=False)
        # Thinking is slow, but some versions of Ollama ignore the schema when it is disabled.
        if self._model.can_think and not reply.lstrip().startswith("{"):
            return self._send_chat_request(prompt, images, schema, think=True)
        return reply

    def _send_chat_request(self, prompt: str, images: Sequence[bytes], schema: dict[str, Any], *, think: bool) -> str:
        model = self._model
        with self._open_client(model.name, ModelRequestError) as client:
            response = client.chat(
                model.name,
                [{"role": "user", "content": prompt, "images": list(images)}],
                format=schema,
                think=think,
                options={
                    "temperature": self._settings.vision_temperature,
                    "num_ctx": model.context_tokens,
                    "num_predict": _MAX_REPLY_TOKENS + (_MAX_THINKING_TOKENS if think else 0),
                },
            )
        self._consecutive_timeout_count = 0
        # Ollama truncates a long prompt at the start, which removes the images, and reports no error.
        if (response.prompt_eval_count or 0) >= model.context_tokens:
            raise ModelRequestError(
                f"The images overflow the context of {model.name} ({model.context_tokens} tokens). "
                "Set models.vision to a model with a longer context."
            )
        return response.message.content or ""

    @cached_property
    def _client(self) -> ollama.Client:
        os.environ["OLLAMA_HOST"] = self._url  # Importing ollama parses it, and raises for a bare IPv6 address.
        try:
            import ollama
        except (ValueError, ImportError, httpx.InvalidURL) as error:
            raise ModelUnavailableError(
                f"Cannot create the Ollama client. Check OLLAMA_HOST and ALL_PROXY. ({get_first_line(error)})"
            ) from None
        return ollama.Client(
            timeout=httpx.Timeout(self._settings.vision_timeout, connect=_CONNECT_TIMEOUT_SECONDS),
            trust_env=False,  # HTTP_PROXY would also apply to loopback requests.
            follow_redirects=False,
            event_hooks={"response": [self._raw_responses.append]},
        )

    @cached_property
    def _model(self) -> _SelectedModel:
        """The configured model. Without one, _DEFAULT_MODEL, or else the smallest local vision model."""
        try:
            return self._describe_model(self._settings.vision or _DEFAULT_MODEL)
        except _UnsuitableModelError:
            for name in () if self._settings.vision else self._list_local_models():
                with suppress(_UnsuitableModelError):
                    return self._describe_model(name)
            raise

    def _list_local_models(self) -> list[str]:
        """Return the names of the pulled models, smallest first, because a large one would occupy the machine."""
        with self._open_client(_DEFAULT_MODEL, ModelUnavailableError) as client:
            models = client.list().models
            raw_models = self._raw_responses[-1].json()["models"]  # ollama.ListResponse omits `remote_host`.
        remote_names = {model.get("model") for model in raw_models if model.get("remote_host")}
        sized_names = sorted((model.size or 0, model.model) for model in models if model.model)
        return [name for _, name in sized_names if name not in remote_names and not is_cloud_model(name)]

    def _describe_model(self, name: str) -> _SelectedModel:
        with self._open_client(name, ModelUnavailableError) as client:
            description = client.show(name)
            remote_host = self._raw_responses[-1].json().get("remote_host")  # ollama.ShowResponse omits this field.
        capabilities, model_info = description.capabilities or [], description.modelinfo or {}
        if remote_host:
            raise _UnsuitableModelError(f"{name} runs on another host. Set models.vision to a local model.")
        # For a text-only model, Ollama discards the images and still returns a reply.
        if "vision" not in capabilities:
            raise _UnsuitableModelError(
                f"{name} does not accept images. Set models.vision to a vision model, such as {_DEFAULT_MODEL}."
            )
        # Ollama silently limits `num_ctx` to the context length that the model was trained with.
        trained_tokens = model_info.get(f"{model_info.get('general.architecture')}.context_length")
        context_tokens = min(trained_tokens or _MAX_CONTEXT_TOKENS, _MAX_CONTEXT_TOKENS)
        return _SelectedModel(name, context_tokens, "thinking" in capabilities)

    @contextmanager
    def _open_client(self, name: str, error_type: type[ModelUnavailableError]) -> Iterator[ollama.Client]:
        """Yield the client for a request about the model `name`, and convert its errors to ones that name a next step.

        `error_type` is raised for a failure that may not affect the next request.
        """
        client = self._client
        from ollama import ResponseError

        try:
            yield client
        except ConnectionError, httpx.ConnectError, httpx.ConnectTimeout:
            error_type = ModelUnavailableError
            message = f"No Ollama at {self._url}. For labels, run `ollama serve` and `ollama pull {name}`."
        except httpx.TimeoutException:
            self._consecutive_timeout_count += 1
            if self._consecutive_timeout_count >= _MAX_CONSECUTIVE_TIMEOUTS:
                error_type = ModelUnavailableError
            seconds = self._settings.vision_timeout
            message = f"{name} did not reply within {seconds:g} s. Raise models.vision_timeout, or use a smaller model."
        except ResponseError as error:
            message = f"Ollama failed: {get_first_line(error)}. See the Ollama server's log."
            if error.status_code == 404:
                error_type = _UnsuitableModelError
                message = f"Ollama has no model {name}. For labels, run `ollama pull {name}`."
        except httpx.HTTPError, ValueError, TypeError:
            message = f"The server at {self._url} sent an invalid Ollama response. Check OLLAMA_HOST."
        else:
            return
        raise error_type(message)
