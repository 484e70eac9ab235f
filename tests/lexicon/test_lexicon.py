"""Written words and numbers get their pronunciations."""

import pytest

from tests.helpers import ideal_scores, reader, write_intents
from uvplugin.acoustic.phones import PHONES
from uvplugin.lexicon.dictionary import Dictionary
from uvplugin.lexicon.lexicon import Lexicon
from uvplugin.lexicon.normalize import number_forms, spoken_forms
from uvplugin.search.viterbi import search


def names(pronunciations):
    return [" ".join(PHONES[phone] for phone in phones) for phones in pronunciations]


def test_no_two_numbers_are_said_alike():
    forms = [form for tenths in range(-200, 25_000, 5) for form in number_forms(tenths / 10)]
    assert len(forms) == len(set(forms))


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("PM2.5", "p m two point five"),
        ("Büro", "buro"),
        ("#3", "number three"),
        ("1,250", "twelve fifty"),
        ("007", "oh oh seven"),
        ("-4°", "minus four degrees"),
        ("HomePod💡", "home pod"),
    ],
)
def test_names_as_written(written, said):
    assert tuple(said.split()) in spoken_forms(written)


def test_dictionary_finds_first_last_and_variant_entries():
    dictionary = Dictionary()
    assert names(dictionary.lookup("'bout")) == ["B AW T"]
    assert names(dictionary.lookup("zywicki")) == ["Z IH W IH K IY"]
    assert names(dictionary.lookup("the")) == ["DH AH", "DH IY"]
    assert dictionary.lookup("zzzz") == dictionary.lookup("th3") == ()


def test_variants_are_understood_but_lose_to_the_word_itself(tmp_path):
    lists = {"x": {"values": ["iced", "ice", "can't", "can"]}}
    grammar = reader(write_intents(tmp_path, ["{x} water"], lists=lists)).grammar
    for said, second, behind in [("ice water", "iced", 2), ("can water", "can't", 13)]:
        best, rival = search(grammar.graph, ideal_scores(said).ctc, 2).paths
        assert grammar.command(rival).slots == {"x": second}
        assert best.score - rival.score == pytest.approx(behind, abs=0.01)


def test_unknown_words_are_guessed_or_given(tmp_path):
    assert not Dictionary().lookup("blinkle")
    assert "B L IH NG K AH L" in names(Lexicon({}).pronunciations("blinkle"))
    assert names(Lexicon({}).pronunciations("nvr")) == ["EH N V IY AA R"]
    given_as = {"Zigbee": "zig bee", "灯": ["/L AE1 M P/", "light"]}
    read = reader(write_intents(tmp_path, ["ZigBee 灯!"], pronunciations=given_as))
    assert read("zig bee lamp") == read("zig bee light") == ("Do", {})
