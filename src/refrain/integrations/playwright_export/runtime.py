"""The helpers of an exported script. Everything here but this docstring is copied into the script."""

from __future__ import annotations

import operator
import os
import re
import shutil
import time
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote, unquote, urlsplit

from playwright.sync_api import Dialog, Download, Error, Frame, Keyboard, Locator, Page, Request, Response, Route

T = TypeVar("T")
Words = str | tuple[str, ...]  # in a tuple, anything may stand between the parts

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {"==": operator.eq, "!=": operator.ne, "<": operator.lt}
OPERATORS |= {"<=": operator.le, ">": operator.gt, ">=": operator.ge, "+": operator.add, "-": operator.sub}
OPERATORS |= {"*": operator.mul, "/": operator.truediv, "//": operator.floordiv, "%": operator.mod}
NO = "no|n|off|否|falsch|faux|falso|onwaar|falskt|falsk|fałsz|ложь|nein|nee|nej|non|não|нет"
# Each option of a select, or null for one that a person could not choose.
OFFERED_OPTIONS = """field => [...field.options].map(it => {
  const hidden = [it, it.parentNode].some(part => part != field && getComputedStyle(part).display == 'none');
  return hidden && !it.selected ? null : {value: it.value, label: it.label.trim()};
})"""


class Number(float):
    """It counts as a number, and is typed as it was written: 12.50 keeps its last zero."""

    def __init__(self, written: str) -> None:
        self.written = written.strip()

    def __str__(self) -> str:
        return self.written


class Job:
    """Finds elements in any frame of the current tab, follows new tabs, and waits for what a step must cause."""

    # What may stand before and after a name or a key that is only some of the text, as "Ann" is of "Ann (HR)".
    EDGES = (
        ("start", r"^\s*", r"\s*(?:$|[(（<]|\s[-–—·|•]\s)"),
        ("part", r"(?:^|[(（<)）>]|\s[-–—·|•]\s)\s*", r"\s*(?:$|[(（<)）>]|\s[-–—·|•]\s)"),
        ("words", r"(?<![\w.-])", r"(?![\w-]|\.\w)"),
    )
    ROWS = "self::tr or self::li or self::article or @role='row' or @role='listitem'"
    # An element's text as it was written, without what only screen readers get, unless that is all.
    TEXT = """element => {
        const parts = [element, ...element.querySelectorAll("*")].map(it => [it, it.getAttribute("style")]);
        const style = it => getComputedStyle(it);
        const unseen = parts.filter(([it]) => it != element && style(it).position == "absolute" && it.offsetWidth <= 1);
        const styled = parts.filter(([it]) => style(it).textTransform != "none");
        for (const [it] of styled) it.style.setProperty("text-transform", "none", "important");
        const all = element.innerText.trim();
        for (const [it] of unseen) it.style.setProperty("display", "none", "important");
        const seen = element.innerText.trim();
        for (const [it, own] of [...styled, ...unseen]) it.style.cssText = own ?? "";
        return seen || all;
    }"""
    TABLE = r"""(table, text) => {
        const all = [...table.rows ?? []].filter(row => row.checkVisibility() && row.ariaHidden != "true");
        const value = it => it.matches("[type=checkbox],[type=radio]") ? (it.checked ? "true" : "")
            : it.selectedOptions ? [...it.selectedOptions].map(option => option.label).join(", ") : it.value;
        const label = it => it.ariaLabel || it.alt || it.getAttribute("title") || "";
        const read = cell => {
            const fields = [...cell.querySelectorAll("select,textarea,input:not([type=hidden],[type=password])")];
            const said = [cell.querySelector("select") ? "" : text(cell), ...fields.map(value)].join(" ").trim();
            const labels = fields.length ? "" : [...cell.querySelectorAll("*")].map(label).join(" ");
            return (said || labels).replace(/\s+/g, " ").trim();
        };
        const grid = all.map(() => []);
        all.forEach((row, down) => [...row.cells].forEach(cell => {
            const across = [...grid[down], undefined].indexOf(undefined), said = read(cell);
            for (const line of grid.slice(down, down + (cell.rowSpan || all.length)))
                for (let column = across; column < across + cell.colSpan; column++) line[column] = said;
        }));
        const isHead = row => row.closest("thead") || [...row.cells].every(cell => cell.matches("th") || !read(cell));
        const heads = [...all, null].findIndex(row => !row || !isHead(row));
        if (!heads || (heads == all.length && table.parentElement.nextElementSibling?.querySelector("td"))) return null;
        const columns = [...Array(Math.max(...grid.map(line => line.length))).keys()];
        const isRemark = row => columns.length > 1 && row.cells[0]?.colSpan >= columns.length;
        const records = grid.filter((_, at) => at >= heads && !isRemark(all[at]));
        const isEmpty = row => !row.textContent.trim() && !row.querySelector("img");
        return {
            names: columns.map(at => [...new Set(grid.slice(0, heads).map(line => line[at]))].join(" ").trim()),
            rows: records.map(line => columns.map(at => line[at] ?? "")),
            declared: Number(table.ariaRowCount) - (all.length - records.length),
            room: [...table.rows].some(row => row.offsetHeight > 200 && isEmpty(row)),
            around: (table.parentElement.parentElement ?? table).innerText.replace(table.innerText, ""),
        };
    }"""
    SCROLL_TO_END = "table => { for (let box = table; box; box = box.parentElement) box.scrollTop = box.scrollHeight }"

    def __init__(self, page: Page, timeout: float = 10) -> None:
        self.timeout, self.tabs, self.visited = timeout, [page], [page]
        self.responses: list[Response] = []
        self.failures: list[Response] = []  # of writes, unless a step expects them
        self.pending: dict[Request, float] = {}
        self.answers: list[tuple[bool, Words, str | None]] = []
        self.surprises: list[str] = []
        self.downloads: list[Download] = []
        page.on("download", lambda download: self.downloads.append(download))
        page.context.set_default_timeout(timeout * 1000)
        page.context.on("page", self._opened)
        page.context.on("dialog", self._asked)
        page.context.on("request", self._sent)
        page.context.on("response", self._answered)
        page.context.on("requestfailed", self._ended)

    @property
    def page(self) -> Page:
        return next(tab for tab in reversed(self.visited) if not tab.is_closed())

    def tab(self, number: int) -> None:
        self.visited.append(self.wait(lambda: self.tabs[number - 1 : number], f"tab {number}")[0])

    def wait(self, condition: Callable[[], T], what: object, timeout: float | None = None) -> T:
        give_up = time.monotonic() + (self.timeout if timeout is None else timeout)
        while True:
            try:
                if found := condition():
                    return found
                self.page.wait_for_timeout(25)
            except Error:
                pass  # the page was between two documents
            if self.surprises or time.monotonic() > give_up:
                raise AssertionError(f"Waited in vain for {what} on {self.page.url}", *self.surprises)

    def settle(self) -> Page:
        """Waits for what the last step set off."""
        self.wait(self._is_at_rest, "the page to come to rest", 3 * self.timeout)
        assert not self.surprises, self.surprises
        assert not self.failures, [f"{each.url} answered a write with {each.status}" for each in self.failures]
        return self.page

    def ready(self) -> Page:
        """Before a step: an answer to an earlier one must not pass for its own."""
        self.settle()
        self.responses.clear()
        return self.page

    def find(self, role: str = "", name: str = "", *, timeout: float | None = None, **where: str) -> Locator:
        """The one element that fits. Several are an error."""
        self.ready()
        what = f"exactly one {role} {name!r} {where or ''}"
        return self.wait(lambda: it if len(it := self.all(role, name, **where)) == 1 else [], what, timeout)[0]

    def all(self, role: str = "", name: str = "", nth: str = "", **where: str) -> list[Locator]:
        every = [each for frame in self.page.frames for each in self._locate(frame, role, name, **where).all()]
        found = [each for each in every if each.is_visible()] or [
            each for each in every if each.get_attribute("type") == "file"
        ]
        return found[int(nth) - (int(nth) > 0) :][:1] if nth else found

    def enter(self, field: Locator, value: str, by_value: bool = False) -> None:
        if field.evaluate("field => field.localName") == "select":
            self.choose(field, value, by_value=by_value)
        else:
            field.fill(value)

    def choose(self, field: Locator, *labels: str, by_value: bool = False) -> None:
        if field.evaluate("field => field.localName") == "select":
            field.select_option(index=self.wait(lambda: self._options(field, labels, by_value), labels))
            return
        field.click()
        for label in labels:
            self.find("option", label).click()

    def set_checked(self, box: Locator, wanted: bool) -> None:
        """Playwright takes a half-ticked box for a clear one."""
        if box.evaluate("box => box.indeterminate || box.ariaChecked == 'mixed'"):
            box.click()
        box.set_checked(wanted)

    def press(self, where: Locator | Keyboard, chords: list[str], on_mac: list[str]) -> None:
        for chord in on_mac if self.page.evaluate("navigator.platform").startswith("Mac") else chords:
            where.press(chord)

    def with_command_key(self, chord: str) -> str:
        return re.sub(r"\b(control|ctrl|meta|cmd)\+", "ControlOrMeta+", chord, flags=re.IGNORECASE)

    def holds(self, url: Words = "", heading: Words = "", text: Words = "", gone: bool = False, **target: str) -> bool:
        page = self.page
        places = self.all(**target) if target else [frame.locator("body") for frame in page.frames]
        checks = [bool(places), not url or self.is_address(url, page.url)]
        if heading:
            checks.append(any(map(self.like(heading).match, page.get_by_role("heading").all_inner_texts())))
        if text:
            said = (words for place in places for words in place.all_inner_texts())
            checks.append(any(map(self.like(text, r"(?<![a-z0-9])(?<!not )", "(?![a-z0-9])").search, said)))
        return all(checks) != gone

    def sees(self, timeout: float = 0, **condition: Any) -> bool:
        self.settle()
        try:
            return self.wait(lambda: self.holds(**condition), condition, timeout)
        except AssertionError:
            return False

    def expect(self, timeout: float | None = None, **condition: Any) -> None:
        self.wait(lambda: self.holds(**condition), condition, timeout)

    def expect_request(self, method: str, url: Words, status: str = "", timeout: float | None = None) -> None:
        def fits(response: Response) -> bool:
            is_good = re.fullmatch(status.replace("x", ".") or "[123]..", str(response.status))
            return bool(is_good) and method in ("", response.request.method) and self.is_address(url, response.url)

        self.wait(lambda: any(map(fits, self.responses)), f"{method} {url} {status}", timeout)
        self.failures = [each for each in self.failures if not fits(each)]

    def answer(self, accept: bool, message: Words = "", text: str | None = None) -> None:
        """For the dialog that the next step opens."""
        self.answers.append((accept, message, text))

    def answered(self) -> None:
        self.wait(lambda: not self.answers, "a dialog")
        self.wait(self._is_at_rest, "the page to come to rest", 3 * self.timeout)

    def origin(self) -> str:
        return "{0.scheme}://{0.netloc}".format(urlsplit(self.page.url))

    def screenshot(self, path: str, *secrets: str, whole: bool = False) -> None:
        """Covers the texts and fields that show a secret."""
        frames = self.settle().frames
        fields = (field for frame in frames if secrets for field in frame.locator("input,textarea").all())
        mask = [field for field in fields if any(secret in field.input_value() for secret in secrets)]
        mask += [frame.get_by_text(secret) for frame in frames for secret in secrets]
        self.page.screenshot(path=path, full_page=whole, mask=mask)

    def pdf(self, path: str, paper: str, landscape: bool) -> None:
        margin: Any = dict.fromkeys(("top", "right", "bottom", "left"), "1cm")
        self.settle().pdf(
            path=path,
            format=paper,
            landscape=landscape,
            margin=margin,
            prefer_css_page_size=True,
            print_background=True,
        )

    def allow_clipboard(self) -> None:
        self.page.context.grant_permissions(["clipboard-read", "clipboard-write"])

    def copy(self, text: str) -> None:
        self.ready().evaluate("text => navigator.clipboard.writeText(text)", text)

    def copied(self) -> str:
        text: str = self.wait(lambda: self.settle().evaluate("navigator.clipboard.readText()"), "a copied text")
        return text

    def download(self, control: Locator, path: str) -> None:
        """A PDF that is sent to be shown is saved too, and the job stays in its tab."""

        def as_attachment(route: Route) -> None:
            if not route.request.is_navigation_request():
                return route.fallback()
            response = route.fetch()
            is_shown = "pdf" in response.headers.get("content-type", "")
            added = {"content-disposition": "attachment"} if is_shown else {}
            return route.fulfill(response=response, headers=response.headers | added)

        page, earlier = self.page, len(self.downloads)
        if path.lower().endswith(".pdf"):
            page.context.route("**/*", as_attachment)
        control.click()
        self.wait(lambda: self.downloads[earlier:], "a download")
        page.context.unroute("**/*", as_attachment)
        self.visited.append(page)
        self.settle()
        started, is_folder = self.downloads[earlier:], path.endswith("/") or Path(path).is_dir()
        assert is_folder or len(started) == 1, f"{len(started)} files came for {path}."
        for each in started:
            each.save_as(Path(path, self.file_name(each.suggested_filename) if is_folder else ""))

    def upload(self, control: Locator, *paths: str) -> None:
        if control.get_attribute("type") == "file":
            return control.set_input_files(paths)
        try:
            with self.page.expect_file_chooser(timeout=3000) as chooser:
                control.click()
        except Error:
            assert not control.evaluate("it => it.matches('a,button,input')"), f"{control} opened no file chooser."
            return control.drop({"files": list(paths)})
        return chooser.value.set_files(paths)

    def attribute(self, element: Locator, name: str) -> str:
        text = element.get_attribute(name)
        assert text is not None, f"{element} has no attribute {name}."
        is_address = text and name.lower() in ("href", "src", "action", "formaction", "poster", "cite", "data")
        return element.evaluate("(it, text) => new URL(text, it.baseURI).href", text) if is_address else text

    def read(self, element: Locator) -> str:
        return str(element.evaluate(self.TEXT))

    def table(self, table: Locator) -> list[dict[str, str]]:
        """Reads an HTML table that is all there. Any other is an error, since a part must not pass for the whole."""
        script = f"table => ({self.TABLE})(table, {self.TEXT})"
        read = table.evaluate(script)
        assert read, f"{table} is no HTML table with its headers and its rows."
        table.evaluate(self.SCROLL_TO_END)
        self.page.wait_for_timeout(300)
        self.settle()
        names, rows = read["names"], read["rows"]
        assert table.evaluate(script)["rows"] == rows and not read["room"], f"{table} has rows that are not drawn."
        count = rf"(?<!\d)1 ?(?:[-–~]|[^\W\d]+) ?{len(rows)} ?(?:/|[^\W\d]+) ?(\d[\d,.]*)"
        total = max([read["declared"], *(int(re.sub(r"\D", "", each)) for each in re.findall(count, read["around"]))])
        assert total <= len(rows), f"{table} shows {len(rows)} of {total} rows."
        columns: dict[str, int] = {}
        for at, name in enumerate(names):
            if name or any(row[at] for row in rows):
                base = name or f"column {at + 1}"
                copies = (base, *(f"{base} {copy}" for copy in range(2, len(names) + 2)))
                columns[next(each for each in copies if each not in columns)] = at
        return [{name: row[at] for name, at in columns.items()} for row in rows]

    def is_address(self, wanted: Words, url: str) -> bool:
        written, parts = "".join(wanted), urlsplit(url)
        if not re.match(r"/|\w+://", written):
            return bool(self.like(wanted, "", "").search(unquote(url)))
        start = "" if written.startswith("/") else f"{parts.scheme}://{parts.netloc}"
        page, has_route, route = written.partition("#")
        fragment = parts.fragment if "?" in route else parts.fragment.partition("?")[0]
        end = f"?{parts.query}" * ("?" in page) + f"#{fragment}" * bool(has_route)
        paths = (parts.path.rstrip("/"), parts.path.rstrip("/") + "/")
        return any(self.like(wanted).match(spell(start + path + end)) for path in paths for spell in (str, unquote))

    @staticmethod
    def like(words: Words, start: str = r"^\s*", end: str = r"[\s:：*]*$") -> re.Pattern[str]:
        """Case and white space do not count."""
        parts = [words.strip()] if isinstance(words, str) else words
        literal = (re.sub(r"\s+", r"\\s+", re.sub(r"""[][(){}.*+?^$|\\/]""", r"\\\g<0>", part)) for part in parts)
        return re.compile(start + re.sub("""["'“”‘’]""", ".", ".*".join(literal)) + end, re.IGNORECASE)

    @staticmethod
    def items(value: Any) -> list[Any]:
        return [line.strip() for line in value.splitlines() if line.strip()] if isinstance(value, str) else list(value)

    @staticmethod
    def is_true(value: object) -> bool:
        if isinstance(value, str) and re.fullmatch(rf"(?i)\s*({NO}|\W*0[\W0]*)\s*", value):
            raise ValueError(f"As a condition, {value!r} may mean false, or a text that is not empty")
        return value.strip().lower() not in ("", "false") if isinstance(value, str) else bool(value)

    @staticmethod
    def number(value: object) -> Fraction:
        """Only a plain number or amount is read. 1.500 is fifteen hundred in half of the world."""
        if isinstance(value, str):
            value = re.sub(r"^(-?)[$€£¥]\s?|\s?[$€£¥]$", lambda sign: sign[1] or "", value.strip(), count=1)
            if amount := re.fullmatch(r"(-?[1-9]\d{0,2}(?:([.,])\d{3})(?:\2\d{3})*|-?\d+)(?!\2)[.,](\d\d)", value):
                value = f"{re.sub('[.,]', '', amount[1])}.{amount[3]}"
        is_plain = re.fullmatch(r"(?!-?[1-9]\d{0,2}\.\d{3}$)-?\d+(\.\d+)?", str(value))
        if isinstance(value, bool) or not (is_plain or isinstance(value, int | float)):
            raise ValueError(f"{value!r} is not plainly a number")
        return Fraction(str(value))

    @staticmethod
    def compare(left: Any, how: str, right: Any) -> bool:
        """Numbers compare as numbers, also if they are texts. Where the meaning is not plain, this raises."""
        if how in ("in", "not in"):
            found = left in right if isinstance(right, str) else any(Job.compare(left, "==", each) for each in right)
            return found == (how == "in")
        pair, texts = [left, right], [each for each in (left, right) if isinstance(each, str)]
        if any(isinstance(each, bool) for each in pair) and how in ("==", "!="):
            pair = [Job.boolean(str(each)) for each in pair]
        elif all(re.fullmatch(r"\d{4}-\d\d-\d\d", str(each)) for each in pair):
            pair = [str(each) for each in pair]
        elif texts[1:] and how in ("==", "!="):
            figures = {re.sub(r"\D", "", each).strip("0") for each in texts}
            if left != right and len(figures) == 1 and all(re.fullmatch(r"\W*\d[\W\d]*", it) for it in texts):
                raise ValueError(f"{left!r} and {right!r} may be one number; compare them as numbers")
            forms = {re.sub(r"\d", "0", each) for each in texts}
            fewer, more = sorted(({part.lstrip("0") for part in re.findall(r"\d+", each)} for each in texts), key=len)
            if len(forms) > 1 and fewer and fewer <= more:
                raise ValueError(f"{left!r} and {right!r} may be one date or amount; write both in one way")
        elif how in ("==", "!=") and re.fullmatch(r"\s*0\d+\s*", "".join(texts)):
            raise ValueError(f"{texts[0]!r} may be a code, or a number")
        elif not texts[1:] or re.search(r"\d", left + right):
            pair = [Job.number(each) for each in pair]
        return bool(OPERATORS[how](*pair))

    @staticmethod
    def calculate(left: Any, sign: str, right: Any) -> Any:
        """Calculates exactly, so that 0.1 + 0.2 is 0.3."""
        if sign == "+" and isinstance(left, str) and isinstance(right, str):
            if all(re.fullmatch(r"\W*\d[\W\d]*", each) for each in (left, right)):
                raise ValueError(f"{left!r} + {right!r} may be a sum, or one text after the other")
            return left + right
        result = OPERATORS[sign](Job.number(left), Job.number(right))
        return int(result) if result.denominator == 1 else float(result)

    @staticmethod
    def boolean(text: str) -> bool:
        yes, no = ("true", "yes", "y", "on", "1", "是"), ("false", "no", "n", "off", "0", "否")
        if text.strip().lower() not in yes + no:
            raise ValueError(f"{text!r} is neither true nor false")
        return text.strip().lower() in yes

    @staticmethod
    def text(value: object) -> str:
        if type(value) is float:
            return f"{Decimal(f'{value + 0.0:.15g}'):f}"  # with no exponent, no noise of binary fractions and no -0
        return str(value).lower() if isinstance(value, bool) else str(value)

    @staticmethod
    def encode(value: object) -> str:
        return quote(str(value), safe="")

    @staticmethod
    def file_name(value: object) -> str:
        return re.sub(r'[\x00-\x1f/\\:*?"<>|]|^[. ]*$', "_", str(value))

    @staticmethod
    def secret(name: str) -> str:
        if not (value := os.environ.get(f"REFRAIN_SECRET_{name.upper()}")):
            raise SystemExit(f"Set REFRAIN_SECRET_{name.upper()}.")
        return value

    @staticmethod
    def executable(playwrights: str) -> str | None:
        names = (os.environ.get("REFRAIN_BROWSER", ""), playwrights, "google-chrome", "chromium", "chromium-browser")
        return next(filter(None, map(shutil.which, names)), None)

    def _locate(self, frame: Frame, role: Any, name: str, **where: str) -> Locator:
        scope, found = frame.locator(":root"), frame.locator("*")
        if section := where.get("section"):
            title = frame.locator("legend,caption,summary,h1,h2,h3,h4,h5,h6").filter(has_text=self.like(section))
            scope = title.locator("xpath=..").or_(frame.get_by_label(self.like(section)))
        for cell in filter(None, where.get("row", "").split(" | ")):
            key = self._within(cell, where.get("row_is"))
            scope = scope.get_by_text(key).locator(f"xpath=ancestor-or-self::*[{self.ROWS}][1]")
        if column := where.get("column"):
            header = frame.locator("th,[role=columnheader]").filter(has_text=self.like(column))
            place = header.evaluate_all("all => all.map(it => [...it.parentNode.children].indexOf(it) + 1)")
            found = frame.locator(", ".join(f":nth-child({at}):is(td,th), td:nth-child({at}) *" for at in place or [0]))
        words = self._within(name, where.get("name_is"))
        if role:
            # A password field has no role of its own.
            hidden = frame.locator("input[type=password]" if role == "textbox" else ":not(*)")
            hidden = hidden.and_(self._labelled(frame, name)) if name else hidden
            found = found.and_(frame.get_by_role(role, name=words if name else None).or_(hidden))
        elif name:
            said = frame.get_by_text(words).and_(frame.locator(":not(label, label *)"))
            found = found.and_(self._labelled(frame, name).or_(said))
        for kind in ("css", "xpath"):
            found = found.and_(frame.locator(f"{kind}={where[kind]}")) if where.get(kind) else found
        if near := where.get("near"):
            after = "xpath=following::*[self::input or self::select or self::textarea or self::button][1]"
            found = found.and_(frame.get_by_text(self.like(near)).locator(after))
        return found.and_(scope.or_(scope.locator("*"))) if where.keys() & {"row", "section"} else found

    def _within(self, words: str, extent: str | None) -> re.Pattern[str]:
        return self.like(words, *next((edges for name, *edges in self.EDGES if name == extent), ()))

    def _options(self, field: Locator, wanted: tuple[str, ...], by_value: bool) -> list[int]:
        """The positions of the options, once all are there. A label goes before another option's value."""
        options = field.evaluate(OFFERED_OPTIONS)
        values = [option and option["value"] for option in options]
        labels = [] if by_value else [option and option["label"] for option in options]
        found = [(labels if each in labels else values).index(each) for each in wanted if each in labels + values]
        return found if len(found) == len(wanted) else []

    def _labelled(self, frame: Frame, name: str) -> Locator:
        label = self.like(name)
        return frame.get_by_label(label).or_(frame.get_by_placeholder(label)).or_(frame.get_by_title(label))

    def _is_at_rest(self) -> bool:
        self.page.wait_for_timeout(25)  # for the browser to tell of new requests
        self.page.wait_for_load_state("domcontentloaded")
        return all(time.monotonic() > deadline for deadline in self.pending.values())

    def _opened(self, tab: Page) -> None:
        tab.on("download", lambda download: self.downloads.append(download))
        self.tabs.append(tab)
        self.visited.append(tab)

    def _sent(self, request: Request) -> None:
        """A read that takes over three seconds may be a poll that never ends."""
        matters = request.method != "GET" or request.is_navigation_request()
        self.pending[request] = time.monotonic() + (self.timeout if matters else 3)

    def _answered(self, response: Response) -> None:
        self.responses.append(response)
        request, hosts = response.request, {urlsplit(tab.url).netloc for tab in self.tabs}
        lowest = {"document": 400, "xhr": 500, "fetch": 500}.get(request.resource_type)
        if request.method != "GET" and lowest and response.status >= lowest and urlsplit(request.url).netloc in hosts:
            self.failures.append(response)
        self._ended(request)

    def _ended(self, request: Request) -> None:
        self.pending.pop(request, None)

    def _asked(self, dialog: Dialog) -> None:
        if dialog.type not in ("confirm", "prompt"):
            return dialog.accept()
        accept, message, text = self.answers.pop(0) if self.answers else (False, None, None)
        if message is None or (message and not self.like(message).match(dialog.message)):
            self.surprises.append(f"The page asked {dialog.message!r}, which was refused.")
            accept = False
        return dialog.accept(dialog.default_value if text is None else text) if accept else dialog.dismiss()
