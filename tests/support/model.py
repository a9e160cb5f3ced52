"""A loopback endpoint that speaks OpenAI's chat API from a script.

    with ScriptedModel() as endpoint:
        endpoint.script({"text": "Save", "mark": 3}, "prose", calls("click", target="e1"), failure(429), lambda asked: ...)
        Chat(endpoint.model()).ask(...)  # or give `endpoint.environment()` to a command
        endpoint.asked[0].prompt

A dict is said as JSON, a text as it is, an `Answer` is the whole HTTP response, and a function of the request gives one
of those. When the script has run out, the endpoint answers 410.
"""

import base64
import json
from dataclasses import dataclass

from refrain.settings import Model
from tests.support.site import Answer, Site

INPUT_TOKENS, OUTPUT_TOKENS = 100, 7  # of every reply


@dataclass(frozen=True)
class Asked:
    body: dict
    headers: dict

    @property
    def parts(self) -> list[dict]:
        contents = [message.get("content") or "" for message in self.body["messages"]]
        return [part for each in contents for part in ([{"text": each}] if isinstance(each, str) else each)]

    @property
    def prompt(self) -> str:
        return "\n".join(part["text"] for part in self.parts if "text" in part)

    @property
    def png(self) -> bytes:
        (url,) = [part["image_url"]["url"] for part in self.parts if "image_url" in part]
        return base64.b64decode(url.removeprefix("data:image/png;base64,"))


def _response(data, status=200, delay=0, **headers) -> Answer:
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return Answer(json.dumps(data).encode(), status, {"Content-Type": "application/json", **headers}, delay)


def says(content, *, delay=0, **more) -> Answer:
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": content, **more}}
    usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
    return _response({"object": "chat.completion", "choices": [choice], "usage": usage}, delay=delay)


def calls(tool, /, **arguments) -> Answer:
    function = {"name": tool, "arguments": json.dumps(arguments)}
    return says(None, tool_calls=[{"id": f"call_{tool}", "type": "function", "function": function}])


def failure(status, message="", code=None, **headers) -> Answer:
    return _response({"error": {"message": message, "code": code}}, status, **headers)


class ScriptedModel(Site):
    def __init__(self):
        super().__init__()
        self.endpoint = f"{self.url}/v1"
        self.script()

    def script(self, *replies):
        self.replies, self.asked = list(replies), []
        self.serve({"POST /v1/chat/completions": self._reply})

    def model(self, name="scripted", **settings) -> Model:
        return Model(name, self.endpoint, **settings)

    def environment(self, name="scripted") -> dict[str, str]:
        return {"REFRAIN_MODEL": name, "REFRAIN_MODEL_ENDPOINT": self.endpoint}

    def _reply(self, request):
        asked = Asked(json.loads(request.body), {name.lower(): value for name, value in request.headers.items()})
        self.asked.append(asked)
        reply = self.replies.pop(0) if self.replies else failure(410, "The script has run out")
        reply = reply(asked) if callable(reply) else reply
        return reply if isinstance(reply, Answer) else says(reply if isinstance(reply, str) else json.dumps(reply))
