from hypothesis import given
from hypothesis import strategies as st

from refrain.lexicon.phrase_set import PhraseSet
from refrain.lexicon.text import fold, phrases


@given(st.lists(st.text("ab é-", max_size=4), max_size=4), st.text("ab é删_-1", max_size=12))
def test_it_finds_what_a_regex_of_whole_words_finds(words, text):
    text = fold(text)
    assert list(PhraseSet(map(fold, words)).spans(text)) == [each.span() for each in phrases(words).finditer(text)]


def test_a_script_with_no_spaces_needs_no_boundary():
    assert PhraseSet(["删除", "删除线"]).blanked("加删除线或删除it") == "加 或 it"
