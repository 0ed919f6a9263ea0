import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from triage_swarm.gate.replies.echoes import without_arguments, without_writing

sentences = st.lists(st.text("abcé", min_size=2, max_size=6), min_size=4, max_size=12).map(" ".join)
frames = st.sampled_from(
    [
        "Saved: {}".format,
        'No results for "{}".'.format,
        lambda text: json.dumps({"id": 7, "fields": [{"note": text}]}),
        lambda text: f"Updated the list to {[{'task': text, 'done': 0}]}",
        lambda text: text.upper().replace(" ", "\n"),
    ]
)


@given(sentences, frames)
def test_an_echo_is_removed_however_it_is_framed(said, frame):
    for rest in (without_arguments(frame(said), [said]), without_writing(frame(said), [f"So. {said}. Bye."])):
        readable = json.dumps(json.loads(rest), ensure_ascii=False) if rest.startswith("{") else rest
        assert said not in " ".join(readable.lower().split())


@given(st.text('xyz 0123.,\n{}[]":'), sentences)
def test_a_result_that_repeats_nothing_is_unchanged(result, said):
    assert without_arguments(result, [said]) == without_writing(result, [said]) == result


@pytest.mark.parametrize(
    "page",
    [
        "Our policy for damaged items is a full refund within 30 days.",
        "We have a generous policy for damaged items. Ask us about it.",
    ],
)
def test_a_page_that_holds_the_words_of_the_search_keeps_them(page):
    assert without_arguments(page, ["policy for damaged items"]) == page


def test_a_short_answer_is_removed_too():
    assert json.loads(without_writing('{"days": 42, "price": 7}', ["42"])) == {"days": None, "price": 7}
