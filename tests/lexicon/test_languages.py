"""The files of the lexicon agree with each other."""

from collections import defaultdict
from pathlib import Path

import pytest

from refrain.home import home
from refrain.lexicon import load_lexicon, shipped_languages
from refrain.lexicon.text import fold

LANGUAGES = shipped_languages()
OTHERS = [name for name in LANGUAGES if name != "en"]
NEEDED = """irreversible harmless changes creates assent commit backs_out sends acts sign_in failure plain_failure progress
banner refuse dismiss overflow asks rights notices filters negations actions access"""


def words_of(line):
    return [fold(word) for word in line.split(",")]


@pytest.mark.parametrize("name", OTHERS)
def test_a_language_has_the_lists_that_the_fence_needs_and_no_unknown_one(name):
    assert set(NEEDED.split()) <= set(LANGUAGES[name]) <= {*LANGUAGES["en"], "verb_last"}


def test_a_word_has_one_meaning_and_each_meaning_starts_with_its_english_word():
    english = {words_of(line)[0] for kind in ("actions", "things") for line in LANGUAGES["en"][kind]}
    meanings = defaultdict(set)
    for lists in LANGUAGES.values():
        for line in (*lists["actions"], *lists["things"]):
            for word in words_of(line):
                meanings[word].add(words_of(line)[0])
    assert {word: each for word, each in meanings.items() if len(each) > 1 or not each <= english} == {}


def test_no_way_to_sign_in_or_back_out_is_a_word_that_creates_or_destroys():
    lexicon = load_lexicon()
    assert [word for word in lexicon.words("sign_in") if lexicon.find("creates", word)] == []
    mild = [word for kind in ("sign_in", "backs_out", "dismiss", "refuse", "assent") for word in lexicon.words(kind)]
    assert [word for word in mild if lexicon.find("irreversible", word)] == []


def test_a_verb_leads_a_label_from_its_end_only_in_a_language_that_puts_it_there():
    leads = load_lexicon().starts_with
    assert all(leads("commit", label) for label in ("Änderungen speichern", "変更を保存する", "변경 사항 저장하기"))
    assert not any(leads("commit", label) for label in ("Ways to save", "Cómo guardar"))


def test_one_korean_syllable_is_a_word_only_by_itself():
    assert load_lexicon().starts_with("assent", "예, 계속") and not load_lexicon().starts_with("assent", "예약")


def test_a_user_can_add_to_every_list():
    kinds = [kind for kind in LANGUAGES["en"] if kind != "format"]
    Path(home()).mkdir(parents=True, exist_ok=True)
    Path(home(), "lexicon.toml").write_text("".join(f'{kind} = ["poista"]\n' for kind in kinds))
    lexicon = load_lexicon()
    assert all(lexicon.find(kind, "Poista tili") for kind in kinds)
