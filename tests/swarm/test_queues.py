import pytest
from hypothesis import given
from hypothesis import strategies as st

from triage_swarm.agents.queues import Queues
from triage_swarm.errors import UserError
from triage_swarm.evidence.tickets import Ticket


def after_rules(text, queues=None, priority="low"):
    return (queues or Queues()).apply_rules(Ticket(id="1", title=text), "questions", priority)


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("OUTAGE in Europe", "outage"),
        ("The site has been down since nine", "outage"),
        ("We lost all of our customer data", "data loss"),
        ("Data-loss after sync", "data loss"),
        ("All my notes are gone", "data loss"),
        ("I think we were hacked", "security"),
        ("Security vulnerability in the login form", "security"),
    ],
)
def test_hard_rules_raise_what_the_model_lowered(text, rule):
    assert after_rules(text) == ("questions", "urgent", [rule])


@pytest.mark.parametrize(
    "text", ["The drop-down is slow", "Scroll down to see it", "Where are Security settings?"]
)
def test_ordinary_tickets_are_left_to_the_model(text):
    assert after_rules(text) == ("questions", "low", [])


def test_a_users_rule_sets_a_floor_and_keeps_the_built_in_ones(tmp_path):
    path = tmp_path / "queues.toml"
    path.write_text('[rules.legal]\nphrases = ["GDPR", "my * lawyer"]\npriority = "high"\nqueue = "accounts"')
    queues = Queues.read(path)
    assert after_rules("My very cross lawyer", queues) == ("accounts", "high", ["legal"])
    assert after_rules("gdpr request", queues, "urgent")[1] == "urgent"
    assert after_rules("outage", queues)[2] == ["outage"]


@pytest.mark.parametrize("text", ['[rules.x]\nphrases = ["a"]\npriority = "P0"', "[queues", "[queues]"])
def test_a_bad_file_is_named(tmp_path, text):
    (tmp_path / "q.toml").write_text(text)
    with pytest.raises(UserError, match="q.toml"):
        Queues.read(tmp_path / "q.toml")


def test_queues_and_the_order_of_priorities_are_learnt():
    labels = [("iOS", "Low"), ("iOS", "Critical"), ("ios", "None"), ("CLI", "High"), ("CLI", "Medium")]
    queues = Queues.learn([Ticket(id="1", title="t", queues=(q,), priority=p) for q, p in labels])
    assert list(queues.queues) == ["iOS", "CLI"]
    assert list(queues.priorities) == ["Critical", "High", "Medium", "Low", "None"]


@given(st.text())
def test_no_text_around_it_hides_an_outage(noise):
    assert after_rules(f"{noise} outage {noise}")[1] == "urgent"
