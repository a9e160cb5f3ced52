"""Jobs on software that no one here wrote, each recorded with wrong turns. The benchmarks use them too."""

from datetime import date, timedelta

from tests.apps.django_admin import SIGN_IN
from tests.apps.server import PASSWORD

PRODUCTS = ["Anvil", "Bell", "Chisel", "Anvil stand", "Bellows"]


def play(shell, steps):
    """A step that starts with "!" is a wrong turn that must fail."""
    for step in steps:
        if step[0] == "!":
            shell.fails(*step[1:])
        else:
            shell.browser(*step)
    shell.env["REFRAIN_SECRET_PASSWORD"] = shell.env["REFRAIN_SECRET_P"] = PASSWORD
    return shell.close()


class OrderJob:
    """Django admin: a related-object popup, an autocomplete, the date widget and a bulk action."""

    def __init__(self, django):
        self.app = django

    def values(self, shell, run):
        due = date(2027, 1, 31) + timedelta(days=run * 11)
        return {
            "reference": f"R-{100 + run}",
            "customer": f"Café №{run} & Co",
            "product": PRODUCTS[run % 5],
            "due": str(due),
        }

    def record(self, shell):
        given = self.values(shell, 0)
        shell.open(self.app.admin, **given)
        return play(shell, [
            *SIGN_IN,
            ("click", "text=Users"), ("snapshot",), ("back",),
            ("goal", "Enter the order"),
            ("click", 'role=link[name="Add"]', "--row", "Orders"),
            ("fill", "label=Reference", "oops"), ("fill", "label=Reference", given["reference"]),
            ("click", "#add_id_customer"), ("fill", "label=Name", given["customer"]), ("click", 'role=button[name="Save"]'),
            ("!", "click", "text=Choose a product", "--timeout", "200ms"),
            ("click", ".select2-selection"), ("type", ".select2-search__field", given["product"]),
            ("click", '.select2-results__option:nth-child(1)'),
            ("click", "text=Today"), ("fill", "label=Due", "2027-02-31"), ("!", "click", "[name=_save]"),
            ("fill", "label=Due", given["due"]), ("click", "[name=_save]"),
            ("goal", "Ship it"),
            ("fill", "#searchbar", given["reference"]), ("press", "Enter"),
            ("check", ".action-select", "--row", given["reference"]),
            ("select", "[name=action]", "Mark shipped"), ("click", "[name=index]"),
        ])  # fmt: skip

    def is_done(self, shell, given):
        rows = self.app.query(
            "select c.name, p.name, due, shipped from office_order o join office_customer c on c.id = customer_id"
            " join office_product p on p.id = product_id where reference = ?",
            given["reference"],
        )
        return rows == [(given["customer"], given["product"], given["due"], 1)]


class WikiJob:
    """DokuWiki: sign in, replace a page that the job's own last run wrote, and upload a file."""

    def __init__(self, wiki):
        self.app = wiki
        wiki.write_page("notes", "====== Old title ======\nOld words.\n")

    def values(self, shell, run):
        (shell.folder / f"report-{run}.pdf").write_bytes(b"%PDF-1.4 report " + str(run).encode())
        title = ["Spring plan", "Stock count", "值班表"][run % 3]
        return {"body": f"====== {title} ======\nRun {run}: **all** {{{{ fine }}}}.", "file": f"report-{run}.pdf"}

    def record(self, shell):
        given = self.values(shell, 0)
        shell.open(f"{self.app.url}/doku.php?id=notes", **given)
        return play(shell, [
            ("click", "text=Sitemap"), ("back",),
            ("click", "text=Log In"), ("fill", "label=Username", "ops"), ("fill", "label=Password", "a wrong guess"),
            ("!", "press", "Enter"), ("fill", "label=Password", PASSWORD), ("click", 'role=button[name="Log In"]'),
            ("goal", "Replace the page"),
            ("click", 'role=link[name="Edit this page"]'), ("fill", "textarea", "A first try"), ("fill", "textarea", given["body"]),
            ("fill", "label=Edit summary", "Routine"), ("!", "click", "text=Save"), ("click", 'role=button[name="Save"]'),
            ("goal", "Upload the report"),
            ("click", "text=Media Manager"), ("click", 'role=link[name="Upload"]'), ("!", "upload", "[type=file]", "nothing.pdf"),
            ("upload", "[type=file]", given["file"]), ("click", 'role=button[name="Upload"]'),
        ])  # fmt: skip

    def is_done(self, shell, given):
        stored = (self.app.data / "media" / given["file"]).exists() and self.app.media(given["file"])
        return self.app.page("notes") == given["body"] and stored == (shell.folder / given["file"]).read_bytes()
