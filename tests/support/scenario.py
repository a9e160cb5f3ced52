"""A kind of page: record some steps on it, replay them, and ask the server what was done."""

from dataclasses import dataclass, field

SAVE = "<button id=save onclick='tell(f.value)'>Save</button>"


def button(label, tells=None, more=""):
    return f"<button {more} onclick=\"tell('{tells or label}')\">{label}</button>"


@dataclass(frozen=True)
class Kind:
    page: str | dict
    steps: list
    told: list  # what the replay must do
    later: str | dict | None = None  # the page at replay, if it is another
    values: dict = field(default_factory=dict)  # each parameter's value when recording, and at replay
    stops: str = ""  # the replay must fail with this in its error
    status: int = 1

    def check(self, shell, site):
        site.serve(self.page)
        top = shell.record(site.url, *self.steps, **{name: pair[0] for name, pair in self.values.items()})
        site.serve(self.later or self.page)
        values = {name: pair[1] for name, pair in self.values.items()}
        if self.stops:
            ran = shell.replay_fails(**values)
            assert self.stops in str(ran.error) and ran.status == self.status, top + ran.said
        else:
            ran = shell.replay("--json", "--timeout", "5s", ok=False, **values)
            assert ran.status == 0, top + ran.said
        assert site.told == self.told, top + ran.said
        return ran
