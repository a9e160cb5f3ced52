"""A small site with a sign-in and a list of notes. A note's text can make its write misbehave."""

import secrets
import time
from html import escape

from tests.support.site import Answer, Site, redirect

PASSWORD = "Canary-desk-91xq"
HEAD = '<param name="note" example="First"/><secret name="password"/>'
STEPS = """<setup><fill name="User" value="ops"/><fill name="Password" value="{{ password }}"/>
<click role="button" name="Sign in"><expect heading="Notes"/></click></setup>
<fill name="Note" value="{{ note }}"/>
<click name="Save" effect="write"><expect text="Saved {{ note }}"/></click>
<get role="status" into="receipt"/>"""
VERIFY = (
    '<verify><goto url="/list"/><get css="p" into="receipt"/><expect text="[{{ note }}]" timeout="300ms"/></verify>'
)
_SIGN_IN = "<h1>Sign in</h1><form method=post action=/in><label>User <input name=u></label><label>Password <input type=password name=p></label><button>Sign in</button></form>"
_FORM = "<h1>Notes</h1><form method=post action=/save><label>Note <input name=note></label><button>Save</button></form>"


class NotesSite(Site):
    def __init__(self):
        super().__init__()
        self.notes, self.tickets, self.sign_ins, self.tries = [], {}, [], 0
        self.misbehaves, self.saves_per_sign_in = True, 10**6
        pages = {"/": self._home, "POST /in": self._sign_in, "POST /save": self._save}
        self.serve(pages | {"/list": lambda _: "<p>Notes: " + " ".join(f"[{escape(each)}]" for each in self.notes)})

    def flow_for(self, shell, more="", steps=STEPS, head=HEAD):
        shell.env["REFRAIN_SECRET_PASSWORD"] = PASSWORD
        shell.write(self.url, steps + more, head)

    def _ticket(self, request):
        ticket = (request.headers["Cookie"] or "").removeprefix("t=")
        return ticket if self.tickets.get(ticket, 10**9) < self.saves_per_sign_in else None

    def _home(self, request):
        if not self._ticket(request):
            return _SIGN_IN
        return _FORM + (f"<p role=status>Saved {escape(request.query['saved'])}" if request.query else "")

    def _sign_in(self, request):
        self.tries += 1
        if request.query.get("p") != PASSWORD:
            return Answer(_SIGN_IN + "<p role=alert>Wrong password", 403)
        self.sign_ins.append(request.query["u"])
        self.tickets[ticket := secrets.token_hex(4)] = 0
        return redirect("/", Set_Cookie=f"t={ticket}")

    def _save(self, request):
        note, ticket = request.query["note"], self._ticket(request)
        trouble = note.partition(" ")[0] if self.misbehaves else ""
        if not ticket or trouble == "rejected":
            return Answer(_FORM + "<p role=alert>That is not allowed", 422 if ticket else 401)
        if trouble != "lost":
            self.notes.append(note)
        self.tickets[ticket] += 1
        time.sleep({"slow": 1, "stuck": 30}.get(trouble, 0))
        if trouble in ("lost", "landed"):
            return Answer("Server error", 500)
        return f"{_FORM}<p role=status>Saved {escape(note)}"
