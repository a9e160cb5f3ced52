"""MiniWoB++ tasks: a server that makes each load the same episode, and a scripted solution for each task.

The pages (MIT, by the MiniWoB++ authors) are fetched by tests/apps/install.py, and give the verdict themselves.
A solution is given the words that its pattern picks from the instruction, and acts only through `browser` commands.
"""

import queue
import re
import threading
from datetime import datetime
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from refrain.vault import variable_for
from tests.apps.install import MINIWOB

PAGES = MINIWOB / "miniwob" / "html"
PATIENCE = ("--timeout", "4s")
# The reward goes home as an image's GET, so that the recorder sees no write.
START = b"""<script>addEventListener("load", () => {
  const end = core.endEpisode;
  core.endEpisode = (...given) => { end(...given); new Image().src = "/reward?" + WOB_RAW_REWARD_GLOBAL; };
  Math.seedrandom(7); core.EPISODE_MAX_TIME = 600000; core.startEpisodeReal();
})</script>"""
TASKS = {}


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        path, _, query = self.path.partition("?")
        file = Path(self.translate_path(path))
        if path == "/reward":
            self.server.rewards.put(float(query))
            self.answer("image/svg+xml", b'<svg xmlns="http://www.w3.org/2000/svg"/>')
        elif file.suffix == ".html" and file.is_file():
            self.answer("text/html; charset=utf-8", file.read_bytes() + START)
        else:
            super().do_GET()

    def answer(self, kind, body):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Episode(ThreadingHTTPServer):
    """One task on a loopback port. `record` and `replay` return the page's raw reward, or None if it gave none."""

    def __init__(self, shell, name):
        super().__init__(("127.0.0.1", 0), partial(Handler, directory=PAGES))
        self.shell, self.name, self.rewards = shell, name, queue.SimpleQueue()
        self.password = None

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def record(self):
        _, pattern, solve = TASKS[self.name]
        self.shell.open(f"http://127.0.0.1:{self.server_port}/miniwob/{self.name}.html", "--allow-irreversible")
        instruction = self.text("#query")
        words = re.search(pattern, instruction)
        assert words, f"the solution does not cover this instruction: {instruction}"
        solve(self, *words.groups())
        reward = self.reward()
        self.shell.close()
        return reward

    def replay(self):
        assert self.rewards.empty(), "a reward is left over from the recording"
        for name in re.findall(r'<secret name="(\w+)"', self.shell.flow):
            self.shell.env[variable_for(name)] = self.password
        self.shell.replay(*PATIENCE)
        return self.reward()

    def reward(self):
        try:
            return self.rewards.get(timeout=2)
        except queue.Empty:
            return None

    def do(self, *argv):
        return self.shell.browser(*argv, *PATIENCE)

    def get(self, *argv):
        return self.do("get", *argv, "--json").data["value"]

    def text(self, target):
        return self.get("text", target)

    def click(self, *targets):
        for target in targets:
            self.do("click", target)

    def submit(self):
        self.click("text=Submit")

    def enter(self, target, text):
        self.do("fill", target, text)
        self.submit()


def task(pattern="", **kinds):
    """Registers a solution for each task that is named, with that task's kind of widget."""

    def register(solve):
        TASKS.update({name.replace("_", "-"): (kind, pattern, solve) for name, kind in kinds.items()})
        return solve

    return register


def saying(words):
    """Leaves out the instruction, which says the same words."""
    return f'xpath=//*[@id="area"]//*[normalize-space(text())="{words}"]'


def pick_date(page, date):
    wanted = datetime.strptime(date, "%m/%d/%Y")
    page.click("#datepicker")
    shown = datetime.strptime(" ".join(page.text("css=.ui-datepicker-title").split()), "%B %Y")
    months = (wanted.year - shown.year) * 12 + wanted.month - shown.month
    page.click(*["text=Next" if months > 0 else "text=Prev"] * abs(months), f'role=link[name="{wanted.day}"]')


def complete(page, field, words):
    page.do("type", field, words)
    page.click(f'xpath=(//li/*[contains(., "{words}")])[1]')


@task('"(.+)"', click_button="button", unicode_test="non-Latin button", click_dialog_2="dialog")
def button(page, name):
    page.click(f'role=button[name="{name}"]')


@task('"(.+)"', click_link="span as a link", navigate_tree="file tree")
def link(page, words):
    page.click(f"text={words}")


@task("Select (.+) and click", click_checkboxes="checkboxes", click_option="radio buttons")
def boxes(page, labels):
    for label in labels.split(", "):
        page.do("check", f"label={label}")
    page.submit()


@task("Select (.+) from", choose_list="select", click_scroll_list="multiple select")
def options(page, labels):
    page.do("select", "#options", *labels.split(", "))
    page.submit()


@task('Choose (.+) from .*"(.+)"', form_sequence_3="drawn select")
def drawn_select(page, label, name):
    page.do("select", "css=.selectric", label)
    button(page, name)


@task('"(.+)"', click_tab_2="tabs", click_collapsible_2="accordion")
def panels(page, words):
    for title in re.findall(r"\w+ #\d", page.text("#area")):
        if words in page.text("#area").split():
            break
        page.click(f"text={title}")
    link(page, words)


@task("Select (.+)", click_menu="menu")
def menu(page, path):
    *parents, item = [f'role=menuitem[name="{name}"]' for name in path.split(">")]
    for parent in parents:
        page.do("hover", parent)
    page.click(item)


@task('"(.+)"', click_pie="SVG pie menu")
def pie(page, label):
    page.click("#wheelnav-divWheel-spreadertitle", saying(label))


@task(ascending_numbers="SVG text")
def numbers(page):
    first, *rest = sorted(page.text("#area").split())
    page.click(f"text={first}", *[f'css=rect[data-index="{digit}"]' for digit in rest])  # Blank squares replace them.


@task(r"(\(.+\))", grid_coordinate="SVG shape")
def point(page, coordinate):
    page.click(f'css=[id="{coordinate}"]')


@task(r"the (\w+) colored", click_color="nameless box")
def swatch(page, colour):
    page.click(f"css=#area [data-color={colour}]")


@task(focus_text="focus")
def focus(page):
    page.click("role=textbox")


@task('"(.+)"', enter_text="text field")
def text(page, words):
    page.enter("role=textbox", words)


@task('"(.+)"', enter_password="password, twice")
def password(page, word):
    page.password = word
    page.do("fill", "#password", word)
    page.enter("#verify", word)


@task('"(.+)" and the password "(.+)"', login_user="sign-in form", login_user_popup="sign-in form")
def login(page, user, word):
    page.password = word
    for field, value in (("#username", user), ("#password", word)):
        page.click(field)
        if "Cancel" in page.text("#area"):
            page.click("text=Cancel")
        page.do("fill", field, value)
    page.click("#subbtn")


@task(r"(\d+)/(\d+)/(\d+)", enter_date="date input")
def date_input(page, month, day, year):
    page.enter("#tt", f"{year}-{month}-{day}")


@task("Enter (.+) as", enter_time="time input")
def time_input(page, time):
    page.enter("#tt", f"{datetime.strptime(time, '%I:%M %p'):%H:%M}")


@task(r"Select (\S+)", choose_date="date picker")
def date_picker(page, date):
    pick_date(page, date)
    page.submit()


@task('starts with "([^"]+)"[.]', use_autocomplete="autocomplete")
def autocomplete(page, start):
    complete(page, "label=Tags", start)
    page.submit()


@task(r"Select (-?\d+)", use_spinner="spinner")
def spinner(page, number):
    page.click("css=.ui-spinner-up")  # The wanted number may be the one that it starts with.
    steps = int(number) - int(page.get("value", "role=spinbutton"))
    page.click(*["css=.ui-spinner-up" if steps > 0 else "css=.ui-spinner-down"] * abs(steps))
    page.submit()


@task(r"Select (-?\d+)", use_slider="slider")
def slider(page, number):
    page.click("#slider")
    steps = int(number) - int(page.text("#val"))
    for _ in range(abs(steps)):
        page.do("press", "ArrowRight" if steps > 0 else "ArrowLeft")
    page.submit()


@task(guess_number="number input")
def guess(page):
    low, high = 0, 9
    while low <= high:
        middle = (low + high) // 2
        page.enter("#tt", middle)
        feedback = page.text("#feedback")
        if "Correct" in feedback:
            return
        low, high = (middle + 1, high) if "higher" in feedback else (low, middle - 1)


@task(copy_paste="clipboard")
def clipboard(page):
    for field, keys in (("#to-copy", "ac"), ("#answer-input", "v")):
        page.click(field)
        for key in keys:
            page.do("press", f"Control+{key}")
    page.submit()


@task("the (first|last) word", scroll_text="textarea")
def textarea(page, which):
    page.enter("#answer-input", re.findall(r"\w+", page.get("value", "#text-area"))[0 if which == "first" else -1])


@task("to the (top|bottom)", scroll_text_2="scrolling")
def scrolling(page, end):
    page.do("scroll", "#text-area", end)
    page.submit()


@task("value of (.+) into", read_table="table")
def table(page, key):
    page.enter("role=textbox", dict(row.values() for row in page.get("table", "css=table"))[key])


@task("for (.+) movies directed by (.+) from year (.+)[.]", multi_orderings="form in a table")
def table_form(page, *values):
    for row, value in zip(("Genre", "Director", "Year"), values, strict=True):
        page.do("fill", "role=textbox", value, "--row", row)
    page.submit()


@task(r'enter "(.+?)".* (\d+)\w\w search', search_engine="paged results")
def search(page, words, position):
    page.do("fill", "role=textbox", words)
    turns, index = divmod(int(position) - 1, 3)
    page.click('role=button[name="Search"]', f'role=link[name="{turns + 1}"]')
    page.click(f'xpath=(//a[@class="search-title"])[{index + 1}]')


@task(r"Find (\w+) .* their (\w+)", phone_book="paged cards")
def phone_book(page, name, detail):
    while page.text("css=h2") != name:
        page.click("text=>")
    page.click(f"css=a.{detail}")


@task(r"by (\w+) and forward that email to (\w+)", email_inbox_forward="inbox")
def inbox(page, sender, recipient):
    page.click(saying(sender), "text=Forward")
    page.do("fill", "css=.forward-sender", recipient)
    page.click("#send-forward")


@task(r'(@\w+), click on the "(Like|Reply|Retweet)"', social_media="icons in a feed")
def feed(page, user, action):
    page.do("click", f"css=.{action.lower()}", "--row", user)


@task(r"Order (\d+) items that are (\S+)", order_food="stepper in a list")
def food(page, count, diet):
    plus = f'xpath=(//*[@class="food-item"][.//img[@alt="{diet}"]]//*[@class="add"])[1]'
    page.click(*[plus] * int(count), "css=#area button")


@task(find_greatest="flip cards")
def cards(page):
    values = {}
    for card in (f'css=.card[data-index="{index}"]' for index in range(3)):
        page.click(card)
        values[card] = int(page.text(card))
    page.click(max(values, key=values.get))
    page.submit()


@task(r"extension (\.\w+)", terminal="terminal")
def terminal(page, extension):
    def run(line):
        page.do("type", "#terminal-target", line)
        page.do("press", "Enter")

    run("ls")
    run("rm " + next(word for word in page.text("#terminal").split() if word.endswith(extension)))


@task("everything the style (bold|italic|underline)", text_editor="rich text editor")
def editor(page, style):
    page.click("css=.ql-editor")
    page.do("press", "Control+a")
    page.click(f"css=button.ql-{style}")
    page.submit()


@task(r"Drag (\w+) to the (top|bottom)", drag_items="sortable list")
def sortable(page, name, end):
    page.do("drag", f"text={name}", f"css=#sortable li:{'first' if end == 'top' else 'last'}-child")


@task(drag_box="free drag")
def drag(page):
    page.do("drag", "#draggableSmall", "#draggableLarge")
    page.submit()


@task("(height|width) is (smaller|larger)", resize_textarea="resize handle")
def resize(page, side, change):
    pixels = 15 if change == "larger" else -15
    page.do("drag", "css=.ui-resizable-se", f"--by={pixels},0" if side == "width" else f"--by=0,{pixels}")
    page.submit()


@task(r"cheapest .* from: (.+) to: (.+) on (\S+)[.]", book_flight="booking form")
def flight(page, origin, destination, date):
    complete(page, "#flight-from", origin)
    complete(page, "#flight-to", destination)
    pick_date(page, date)
    page.click("#search")
    price = min(re.findall(r"\$(\d+)", page.text("#results")), key=int)
    button(page, f"Book flight for ${price}")
