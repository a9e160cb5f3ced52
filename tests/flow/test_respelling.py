"""What was expected of one recording holds for other values, however the site spells them, and for nothing else."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refrain.flow.generalise import Generaliser
from refrain.flow.parameterise import Parameteriser
from refrain.flow.pattern import Leeway, Pattern


def fits(recorded, then, shown, now, leeway=Leeway.NUMBERING):
    written = Generaliser(Parameteriser({"v": then})).message(recorded)
    return replace(Pattern.render(written, {"v": now}), leeway=leeway).is_in(shown)


@pytest.mark.parametrize(
    ("then", "shown", "now"),
    [
        ("alpha", "Beta_Two", "Beta Two"),
        ("alpha", "cafe-bar-2", "Café & Bar 2"),
        ("alpha", "buero-sued", "Büro Süd"),
        ("alpha", "what-now", "What now?"),
        ("alpha", "It’s a day – really", "It's a day -- really"),
        ("alpha", "Quarterly rep…", "Quarterly report of the north"),
        ("alpha", "Quarte...rth.csv", "Quarterly report of the north.csv"),
        ("a.csv", "report (2).csv", "report.csv"),
        ("a.csv", "floor-map-2-1.png", "floor map 2.png"),
        ("120.50", "1,250.00", "1250"),
        ("120.50", "1.999,90", "1999.9"),
        ("2030-05-01", "Dec 24, 2030", "2030-12-24"),
        ("2030-05-01", "24. Dezember 2030", "2030-12-24"),
    ],
)
def test_a_value_that_came_back_as_given_may_be_respelled_next_time(then, shown, now):
    assert fits(f"Saved {then} for you", then, f"Saved {shown} for you", now)
    assert not fits(f"Saved {then} for you", then, f"Saved {shown} for you", now, Leeway.NONE)


@pytest.mark.parametrize(
    ("recorded", "then", "shown", "now"),
    [
        ("Created Buro_Sud here", "Büro Süd", "Created Nord here", "Nord"),
        ("Created Quarterly re… here", "Quarterly report", "Created Tax here", "Tax"),
        ("Created site plan here", "site plan.png", "Created map here", "map.png"),
        ("The claim was approved", "Approve", "The claim was rejected", "Reject"),
        ("Created Untitled.ipynb", "none", "Created Untitled3.ipynb", "none"),
        ("Created New Folder here", "none", "Created New Folder (2) here", "none"),
        ("Sent to ann@a.test for 'Acme'", "none", "Sent to bo@b.test for 'Brandt'", "none"),
        ("1 entry was deleted", "none", "12 entries were deleted", "none"),
        ("2 new files have been added", "none", "1 new file has been added", "none"),
        ("1 Eintrag wurde gelöscht", "none", "3 Einträge wurden gelöscht", "none"),
        ("1 fichier supprimé", "none", "2 fichiers supprimés", "none"),
        ("Gebucht am 5. März 2031 um 10:15", "none", "Gebucht am 12. Oktober 2031 um 9:05", "none"),
    ],
)
def test_what_a_site_makes_of_a_value_or_a_count_is_not_frozen(recorded, then, shown, now):
    assert fits(recorded, then, shown, now)


@pytest.mark.parametrize(
    ("recorded", "then", "shown", "now"),
    [
        ("Saved A-7 now", "A-7", "Saved A-1042 now", "A-104"),
        ("Saved A-7 now", "A-7", "Saved A-12 now", "A-1-2"),
        ("Paid 120.50 now", "120.50", "Paid 15 now", "1.5"),
        ("Paid 120.50 now", "120.50", "Paid -50 now", "50"),
        ("Due 2030-05-01 now", "2030-05-01", "Due Dec 25, 2030 now", "2030-12-24"),
        ("1 file for Anna", "Anna", "2 files for Mario", "Maria"),
        ("Saved alpha", "alpha", "Not saved beta_two", "Beta Two"),
        ("1 entry was deleted", "none", "2 entries were not deleted", "none"),
        ("1 entry has been deleted", "none", "2 entries have not been deleted", "none"),
        ("Saved alpha now", "alpha", "Saved Bet… now", "Beta Two"),
    ],
)
def test_another_value_or_a_refusal_does_not_fit(recorded, then, shown, now):
    assert not fits(recorded, then, shown, now)


@pytest.mark.parametrize("path", ["/posts/state-union", "/posts/the-state-of-th", "/posts/xKfPqzRw"])
def test_a_slug_or_a_token_in_an_address_is_not_frozen(path):
    assert Generaliser(Parameteriser({"v": "The State of the Union"})).address(f"http://x{path}") == "/posts/*"


def test_only_what_a_step_has_made_may_have_got_a_number():
    assert not fits("Opened a.csv now", "a.csv", "Opened b (2).csv now", "b.csv", Leeway.SPELLING)


@given(st.text(max_size=20), st.text(max_size=20))
def test_leeway_never_loses_an_exact_match_and_takes_any_text(value, other):
    pattern = replace(Pattern.render("[{{ v }}] * saved", {"v": " ".join(value.split())}), leeway=Leeway.NUMBERING)
    assert pattern.is_all_of(f"[{' '.join(value.split())}] was saved") and not pattern.is_in(f"{other} lost"[-5:])
    pattern.is_in(f"{other} {value}…")


@pytest.mark.parametrize(
    ("file", "title", "pattern"),
    [
        ("/maps/second-floor.mm", "second-floor - Planner /maps/second-floor.mm", "* - Planner {{ file }}"),
        ("C:\\maps\\plan.mm", "plan.mm - Planner C:\\maps\\plan.mm", "* - Planner {{ file }}"),
        ("/data/Invoices.db", "Invoices", "Invoices"),
    ],
)
def test_a_title_with_a_files_path_does_not_keep_that_files_name(file, title, pattern):
    assert Generaliser(Parameteriser({"file": file})).heading(title, numbers=True) == pattern


@pytest.mark.parametrize(
    ("title", "written"),
    [
        ("Offer [report, terms] – Pages", "Offer [*] – Pages"),
        ("Offer (terms, report, annex)", "Offer (*)"),
        ("Offer [draft, locked] – Pages", "Offer [draft, locked] – Pages"),
    ],
)
def test_a_title_may_list_its_files_in_any_order(title, written):
    assert Generaliser(Parameteriser({"annex": "terms.pdf"})).heading(title, numbers=False) == written
