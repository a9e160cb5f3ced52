"""An expenses desk on Gradio. It keeps `desk.db` in the folder that it starts in, and takes its port as an argument."""

import csv
import sqlite3
import sys
from pathlib import Path

import gradio as gr

PEOPLE = ["Ada Stone", "Ann Lee", "Bob Marsh", "Joann Leeds", "Sean O'Neil", "Zoë Müller", "王 小明"]
PEOPLE += [f"{first} {last}" for first in ("Eve", "Ian", "Nora", "Uma") for last in ("Cole", "Hart", "Quist", "Vance")]
KINDS = ["Travel", "Meals", "Hotel", "Café & snacks", "Books"]
TEAMS = ["Sales", "Legal", "R&D", "Réception", "Warehouse", "Payroll", "Design", "Director's office"]
db = sqlite3.connect("desk.db", check_same_thread=False, isolation_level=None)
db.executescript("""
    create table claim(number, person, purpose, amount, day, kinds, payment, urgent, status, remark);
    create table budget(team, amount);
    create table receipt(number, name, content);
""")
for n in range(40):
    claim = f"C-{2001 + n}", PEOPLE[n % 7], f"Client visit {n + 1}", 20 + 7.5 * n, "2024-03-01", "Travel"
    db.execute("insert into claim values(?, ?, ?, ?, ?, ?, 'Cash', 0, 'open', '')", claim)
db.executemany("insert into budget values(?, ?)", [(team, 1000 + 250 * n) for n, team in enumerate(TEAMS)])


def file_claim(person, purpose, amount, day, kinds, payment, urgent):
    if not (person and purpose and day and kinds and payment):
        raise gr.Error("Fill in every field.")
    if not 0 < (amount or 0) <= 5000:
        raise gr.Error("A claim is for at most 5000.")
    number = f"C-{2001 + db.execute('select count(*) from claim').fetchone()[0]}"
    claim = number, person, purpose, amount, day, "|".join(sorted(kinds)), payment, urgent
    db.execute("insert into claim values(?, ?, ?, ?, ?, ?, ?, ?, 'open', '')", claim)
    return f"Filed as {number}."


def claims_of(words):
    query = "select number, person, purpose, status from claim where instr(person, ?)"
    return db.execute(query, [words]).fetchall()


def pick(event: gr.SelectData):
    return event.row_value[0]


def approve(number, remark, words):
    query = "update claim set status = 'approved', remark = ? where number = ? and status = 'open'"
    if not db.execute(query, [remark, number]).rowcount:
        raise gr.Error("Choose a claim that is still open.")
    gr.Info(f"Approved {number}.")
    return claims_of(words)


def budgets():
    return db.execute("select * from budget").fetchall()


def save_budgets(table):
    if not all(str(amount).isdecimal() for _, amount in table):
        raise gr.Error("A budget is a whole number, and not negative.")
    db.executemany("update budget set amount = ? where team = ?", [(int(amount), team) for team, amount in table])
    gr.Info("The budgets are saved.")


def attach(number, file):
    if not file or not db.execute("select 1 from claim where number = ?", [number]).fetchone():
        raise gr.Error("Give a file and the number of a claim.")
    db.execute("insert into receipt values(?, ?, ?)", [number, Path(file).name, Path(file).read_bytes()])
    return f"Attached {Path(file).name} to {number}."


def statement(person):
    path = Path(f"statement-{PEOPLE.index(person) + 301}.csv")
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(db.execute("select number, amount from claim where person = ?", [person]))
    return str(path)


theme = gr.themes.Default(font=["sans-serif"], font_mono=["monospace"])
with gr.Blocks(title="Expenses", analytics_enabled=False) as desk:
    gr.Markdown("# Expenses")
    with gr.Tab("New claim"):
        fields = [
            gr.Dropdown(PEOPLE, value=None, label="Employee"),
            gr.Textbox(label="Purpose", lines=2),
            gr.Number(label="Amount"),
            gr.DateTime(label="Day", include_time=False, type="string"),
            gr.Dropdown(KINDS, multiselect=True, label="Kinds"),
            gr.Radio(["Cash", "Own card", "Company card"], label="Paid by"),
            gr.Checkbox(label="Urgent"),
        ]
        gr.Button("File claim", variant="primary").click(file_claim, fields, gr.Markdown())
    with gr.Tab("Review"):
        words = gr.Textbox(label="Search by name")
        claims = gr.Dataframe(
            lambda: claims_of(""), headers=["Number", "Person", "Purpose", "Status"], interactive=False
        )
        chosen, remark = gr.Textbox(label="Chosen claim", interactive=False), gr.Textbox(label="Remark")
        words.submit(claims_of, words, claims)
        claims.select(pick, None, chosen)
        gr.Button("Approve").click(approve, [chosen, remark, words], claims)
    with gr.Tab("Budgets"):
        table = gr.Dataframe(budgets, headers=["Team", "Budget"], type="array", interactive=True, static_columns=[0])
        gr.Button("Save budgets").click(save_budgets, table)
    with gr.Tab("Receipts"):
        fields = [gr.Textbox(label="Claim number"), gr.File(label="Receipt")]
        gr.Button("Attach").click(attach, fields, gr.Markdown())
    with gr.Tab("Statements"):
        person = gr.Dropdown(PEOPLE, label="Statement for")
        gr.Button("Prepare").click(statement, person, gr.File(label="Statement"))
desk.launch(server_name="127.0.0.1", server_port=int(sys.argv[1]), theme=theme, ssr_mode=False)
