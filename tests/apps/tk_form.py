"""An application with no accessibility tree. It notes what it is given in saved.txt, in its working folder."""

import tkinter
from pathlib import Path


def note(line):
    with Path("saved.txt").open("a", encoding="utf-8") as file:
        print(line, file=file)


root = tkinter.Tk()
root.title("Visitors")
root.geometry("300x220")
name = tkinter.Entry(root, font=("sans", 12))
name.insert(0, "nobody")
name.place(x=70, y=10, width=220, height=30)
tkinter.Label(root, text="Name", font=("sans", 12)).place(x=5, y=10, width=60, height=30)
tkinter.Button(root, text="Save", font=("sans", 12), command=lambda: note(name.get())).place(x=100, y=60, width=100)
canvas = tkinter.Canvas(root, background="#0000ff", highlightthickness=0)
canvas.place(x=0, y=110, width=300, height=110)
for event in ("ButtonPress-1", "ButtonRelease-1", "Double-Button-3", "Button-5"):
    canvas.bind(f"<{event}>", lambda seen, event=event: note(f"{event} {seen.x},{seen.y + 110}"))
root.mainloop()
