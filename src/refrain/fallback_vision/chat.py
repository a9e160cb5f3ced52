"""Calls a chat endpoint, counts the calls, and turns failures into clear errors. It needs no optional package."""

from __future__ import annotations

import json
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

import openai

from refrain.errors import Code, RefrainError
from refrain.lexicon.text import shorten
from refrain.settings import Model

Message = Mapping[str, Any]

_PAUSE = 0.5  # seconds before a busy endpoint is asked its one more time
_LONGEST_PAUSE = 5.0
# What not every endpoint takes, and how a refusal names it. Answers are checked here, so each can be done without.
_OPTIONAL = {"temperature": "temperature", "response_format": "response_format|json_schema|structured output"}
_HEADERS = {"host", "accept", "accept-encoding", "connection", "content-length", "content-type", "user-agent"}


@dataclass
class TokenUsage:
    calls: int = 0  # every request, answered or not
    input_tokens: int = 0
    output_tokens: int = 0


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str  # JSON as the model wrote it, which may be broken


@dataclass(frozen=True)
class Reply:
    text: str
    tool_calls: tuple[ToolCall, ...]
    message: Message = field(repr=False)  # to append to the conversation


class Chat:
    """Talks to one model within a budget of calls, which is the setting's unless `budget` is given. Calls block."""

    def __init__(self, model: Model | None, budget: int | None = None) -> None:
        if model is None:
            hint = "Set REFRAIN_MODEL and REFRAIN_MODEL_ENDPOINT, and REFRAIN_MODEL_KEY if it needs a key."
            raise RefrainError(Code.INVALID_INPUT, "No model is configured.", hint)
        if not re.fullmatch(r"[!-~]*", model.key.strip()):
            message = "The model's key holds a space, or a character that no key has."
            raise RefrainError(Code.INVALID_INPUT, message, "Copy it into REFRAIN_MODEL_KEY again.")
        self.model, self.usage = model, TokenUsage()
        self.budget = model.calls if budget is None else budget
        self._host, self._key = _host_of(model.endpoint), model.key.strip()
        self._refused: set[str] = set()

    def ask(
        self, messages: Sequence[Message], *, tools: Sequence[Message] = (), schema: Message | None = None
    ) -> Reply:
        """Sends messages and returns the reply.

        The endpoint is asked to keep to the JSON Schema `schema`; some ignore it.
        """
        options: dict[str, Any] = {"temperature": 0}
        if tools:
            options["tools"] = list(tools)
        if schema:
            shape = {"name": "answer", "strict": True, "schema": schema}
            options["response_format"] = {"type": "json_schema", "json_schema": shape}
        waited = False
        while True:
            options = {name: value for name, value in options.items() if name not in self._refused}
            try:
                return self._reply(self._post(messages, options))
            except openai.APIStatusError as error:
                if refused := _refused_options(error, options):
                    self._refused |= refused
                    continue
                pause = _pause_for(error)
                if waited or pause is None or self.usage.calls >= self.budget:
                    raise self._refusal(error) from None
                time.sleep(pause)
                waited = True
            except openai.APITimeoutError:
                what = f"did not answer within {self.model.timeout:g}s"
                raise self._failure(what, "Try again, or raise `timeout` under [model].") from None
            except openai.APIConnectionError as error:
                what = f"could not be reached: {error.__cause__ or error}"
                raise self._failure(what, "Check the endpoint, and that its server is running.") from None

    def quoted(self, text: str) -> str:
        """Shortens an endpoint's text for a message and masks the key, since some repeat the key that they refuse."""
        return shorten(text.replace(self._key, "[key]") if self._key else text, 240)

    def _post(self, messages: Sequence[Message], options: dict[str, Any]) -> str:
        if self.usage.calls >= self.budget:
            message = f"The budget of {self.budget} model calls is spent."
            raise RefrainError(Code.LIMIT_REACHED, message, "Raise `calls` under [model], or go on without a model.")
        self.usage.calls += 1
        # A redirect would carry the screenshot to a place that nobody configured.
        transport = openai.DefaultHttpxClient(follow_redirects=False, event_hooks={"request": [self._own_headers]})
        with openai.OpenAI(
            base_url=self.model.endpoint,
            api_key=self._key or "none",
            timeout=self.model.timeout,
            max_retries=0,
            http_client=transport,
        ) as client:
            request = {"model": self.model.name, "messages": list(messages), **options}
            return client.post("/chat/completions", body=request, cast_to=str)

    def _own_headers(self, request: Any) -> None:
        """Removes the headers that the library takes from OPENAI_* variables. They are not meant for this endpoint."""
        for name in [name for name in request.headers if name.lower() not in _HEADERS]:
            del request.headers[name]
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"

    def _reply(self, body: str) -> Reply:
        try:
            data = json.loads(body)
            used = data.get("usage") or {}
            self.usage.input_tokens += int(used.get("prompt_tokens") or 0)
            self.usage.output_tokens += int(used.get("completion_tokens") or 0)
            said = data["choices"][0]["message"]
            content, calls = said.get("content") or said.get("refusal") or "", said.get("tool_calls") or []
            text = content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
            # Calls go back as they came: some providers sign them.
            message = {"role": "assistant", "content": text or None, "tool_calls": calls}
            tool_calls = tuple(map(_tool_call, calls))
        except (ValueError, LookupError, TypeError, AttributeError):
            hint = "Check that the endpoint speaks OpenAI's chat API. Its address usually ends in /v1."
            raise self._failure(f"sent something that is not a chat reply: {body or 'nothing'}", hint) from None
        return Reply(text, tool_calls, message if calls else {"role": "assistant", "content": text})

    def _refusal(self, error: openai.APIStatusError) -> RefrainError:
        match status := error.status_code:
            case 401 | 403:
                what = "refused the key" if self._key else "needs a key"
                hint = "Set REFRAIN_MODEL_KEY to a key that may use this model."
            case 404:
                what, hint = "was not found", "Check the model's name, and the endpoint, which usually ends in /v1."
            case 402 | 429:
                what, hint = "is over its rate limit or quota", "Wait and try again, or check the account's plan."
            case _ if status >= 500:
                what, hint = "failed on its server", "Try again later."
            case _ if status < 400:
                what, hint = "has moved", "Redirects are not followed. Give its final address as the endpoint."
            case _:
                what, hint = "refused the request", "Check that this model takes what was sent: images, or tools."
        detail = error.body.get("message") if isinstance(error.body, dict) else None
        said = detail or error.response.text
        return self._failure(f"{what} (HTTP {status}){f': {said}' if said else ''}", hint)

    def _failure(self, what: str, hint: str) -> RefrainError:
        message = f'The model "{self.model.name}" at {self._host} {self.quoted(what).rstrip(".")}.'
        return RefrainError(Code.MODEL_FAILED, message, hint)


def _host_of(endpoint: str) -> str:
    """Returns the endpoint's host and port, without the user and password that an address may hold."""
    try:
        url = urlsplit(endpoint)
        if url.scheme in ("http", "https") and url.hostname and url.port != 0 and not re.search(r"\s", endpoint):
            return url.netloc.rpartition("@")[2]
    except ValueError:
        pass
    hint = "Set REFRAIN_MODEL_ENDPOINT, or `endpoint` under [model], as in https://api.openai.com/v1."
    raise RefrainError(Code.INVALID_INPUT, "The model's endpoint is not an http or https address.", hint)


def _tool_call(call: Mapping[str, Any]) -> ToolCall:
    arguments = call["function"].get("arguments") or "{}"
    written = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return ToolCall(str(call.get("id") or ""), str(call["function"]["name"]), written)


def _refused_options(error: openai.APIStatusError, options: Mapping[str, Any]) -> set[str]:
    said = error.response.text if error.status_code in (400, 422) else ""
    return {name for name, words in _OPTIONAL.items() if name in options and re.search(words, said, re.IGNORECASE)}


def _pause_for(error: openai.APIStatusError) -> float | None:
    """Returns the seconds to wait before a retry, or None if asking again soon would not help."""
    if (error.status_code != 429 and error.status_code < 500) or error.code == "insufficient_quota":
        return None
    asked = error.response.headers.get("retry-after", "")
    pause = float(asked) if re.fullmatch(r"\d+(\.\d+)?", asked) else _PAUSE
    return pause if pause <= _LONGEST_PAUSE else None
