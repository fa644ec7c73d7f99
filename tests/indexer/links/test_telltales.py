"""One pass over a text finds the same words as a search for each."""

from daypack.indexer.frameworks.telltales import Telltales
from hypothesis import given
from hypothesis import strategies as st

WORDS = [b"oute", b"Route::", b".type)", b"#[get", b"pb.", b" += "]


@given(
    st.lists(st.sampled_from([*WORDS, b"R", b"pb", b"\n", b"\xc3\xa9", b"\0"])).map(b"".join), st.permutations(WORDS)
)
def test_fuzz_the_answer_does_not_depend_on_earlier_questions(data, words):
    for count in 1, 3, len(words):
        telltales = Telltales("a language of this test", data)
        assert [telltales.holds_any([word]) for word in words[:count]] == [word in data for word in words[:count]]
