"""Real UI Automation. It needs a signed-in Windows desktop in English, with the classic Notepad of Windows Server."""

import psutil
import pytest

from tests.apps.desktop import button
from tests.surfaces.desktop.driver import Driver

pytestmark = pytest.mark.programs


def test_a_note_is_typed_saved_and_notepad_quits(tmp_path):
    file, text = tmp_path / "note.txt", "Order 7 is ready. 订单7已备好。"
    with Driver(["notepad.exe"], tmp_path, virtual=False) as app:
        assert 'menuitem "File"' in app.snapshot()
        app.do("type", "role=textbox", text)
        app.do("menu", "File > Save As")
        app.do("fill", 'role=combobox[name="File name"]', str(file))
        app.do("click", button("Save"))
        assert app.do("get", "text", "role=textbox").value == text
        assert app.do("menu", "File > Exit").observation.exited
    assert file.read_text(encoding="utf-8-sig") == text


def test_closing_ends_notepad(tmp_path):
    with Driver(["notepad.exe"], tmp_path, virtual=False) as app:
        process = psutil.Process(app.pid)
    assert psutil.wait_procs([process], timeout=5)[1] == []
