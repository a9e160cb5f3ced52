"""Jobs on desktop applications. A step is a command's words: its verb, its target if it has one, and its values."""

from pathlib import Path

_SYSTEM_PYTHON = "/usr/bin/python3"  # GTK and Tk come as its packages
GTK_FORM = (_SYSTEM_PYTHON, str(Path(__file__).with_name("gtk_form.py")))
TK_FORM = (_SYSTEM_PYTHON, str(Path(__file__).with_name("tk_form.py")))
# The middles of the Tk form's widgets, in its window.
TK_NAME, TK_SAVE, TK_CANVAS = (150, 25), (150, 75), (150, 160)


def button(name):
    return f'role=button[name="{name}"]'


class Multiply:
    """galculator: a product, keyed in digit by digit and read off the display."""

    command = ("galculator",)

    def values(self, folder, run):
        return {"a": str(123 + 877 * run), "b": str(456 + 11 * run)}

    def steps(self, values):
        return [*(("click", button(key)) for key in f"{values['a']}*{values['b']}="), ("get", "text", "role=textbox")]

    def is_done(self, values, read):
        return read == str(int(values["a"]) * int(values["b"]))


class MultiplyPasted(Multiply):
    """The same through the clipboard, so that each number is one value of a flow."""

    def steps(self, values):
        paste = ("menu", "Edit > Paste and Append to Display Value")
        first, second = ("clipboard", values["a"]), ("clipboard", values["b"])
        product = [first, paste, ("click", button("*")), second, paste, ("click", button("="))]
        return [*product, ("get", "text", "role=textbox")]


class WriteNote:
    """mousepad: English and Chinese, saved through GTK's file chooser. Then it quits."""

    command = ("mousepad", "--disable-server")
    name_field = "label=Name"

    def values(self, folder, run):
        return {"text": f"Order {run} is ready. 订单{run}已备好。", "file": str(Path(folder) / f"note-{run}.txt")}

    def steps(self, values):
        return [
            ("type", "role=textbox", values["text"]),
            ("menu", "File > Save As"),
            ("fill", self.name_field, values["file"]),
            ("click", button("Save")),
            ("menu", "File > Quit"),
        ]

    def is_done(self, values, read):
        return Path(values["file"]).read_text(encoding="utf-8").rstrip("\n") == values["text"]


class WriteQtNote(WriteNote):
    """FeatherPad: the same through Qt's file dialog."""

    command = ("featherpad", "--standalone")
    name_field = "label=File name"


JOBS = {"galculator": Multiply(), "pasted": MultiplyPasted(), "mousepad": WriteNote(), "featherpad": WriteQtNote()}
