import pytest
from hypothesis import given
from hypothesis import strategies as st

from triage_swarm.agents.routing import Queues
from triage_swarm.errors import UserError
from triage_swarm.evidence.tickets import Ticket


def after_rules(text, queues=None, priority="low"):
    queues, ticket = queues or Queues(), Ticket(id="1", title=text)
    return queues.apply_rules(ticket, "questions", priority, queues.emergency_in(ticket))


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
        ("Upgrade the parser for CVE-2026-12345", "security"),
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


def learnt(names, new=()):
    past, now = (
        [Ticket(id="1", title="t", queues=("Apps",), priority=p) for p in each] for each in (names, new)
    )
    return Queues.learn(past, now)


ORDERS = [
    ["3 - High", "2 - Medium", "1 - Low"],
    ["1 - Critical", "2 - High", "3 - Moderate", "4 - Low", "5 - Planning"],
    ["10 Drop everything", "9 High", "2 Low"],
    ["priority", "not_priority"],
    ["Immediate", "Urgent", "High", "Normal", "Low"],
    ["Blocker", "Critical", "Major", "Minor", "Trivial"],
    ["Highest", "High", "Medium", "Low", "Lowest"],
    ["P0", "P1", "P2", "P10", "None"],
    ["Sev 1", "Sev 2", "Sev 3"],
    ["P3 (High)", "P1 (Low)"],
    ["1 - Urgent", "4 - Low", "0 - No priority"],
    ["🔴 High priority", "priority::low"],
    ["Sehr hoch", "Hoch", "Mittel", "Niedrig"],
    ["Critique", "Elevee", "Moyenne", "Basse"],
    ["Crítica", "Alta", "Média", "Baixa"],
    ["最高", "高", "中", "低"],
]


@pytest.mark.parametrize("order", ORDERS, ids=lambda order: order[0])
@given(data=st.data())
def test_a_hard_rule_gives_the_trackers_highest_priority(order, data):
    queues = learnt(data.draw(st.permutations(order)))
    assert list(queues.priorities) == order
    assert after_rules("Outage", queues, data.draw(st.sampled_from(order)))[1] == order[0]


@pytest.mark.parametrize(
    "names",
    [
        ["1", "2", "3"],
        ["Gold", 'The "rest"'],
        ["High", "Low", "On fire"],
        ["Critical", "Urgent"],
        ["P1", "High"],
    ],
    ids=" ".join,
)
def test_an_order_that_cannot_be_told_is_asked_for(names, tmp_path):
    with pytest.raises(UserError, match="cannot tell the order.*--queues") as refusal:
        learnt(names)
    (tmp_path / "queues.toml").write_text(str(refusal.value).partition("\n\n")[2])
    offered = Queues.read(tmp_path / "queues.toml")
    assert (list(offered.queues), set(offered.priorities)) == (["Apps"], set(names))


@pytest.mark.parametrize("names", [["not_priority"], ["Normal", "Low"], ["P3", "P4"], ["None"]], ids=" ".join)
def test_an_outage_stands_out_though_no_past_ticket_did(names):
    assert after_rules("Outage", learnt(names), names[0])[1] == "urgent"


def test_a_rule_does_not_lower_what_a_ticket_came_with():
    ticket = Ticket(id="1", title="Outage", priority="Blocker")
    assert learnt(["High", "Low"], ["Blocker"]).apply_rules(ticket, "", "Low", "outage")[1] == "Blocker"
    queues = Queues(rules={"legal": {"phrases": ["GDPR"], "priority": "high"}})
    assert queues.apply_rules(Ticket(id="1", title="GDPR", priority="Urgent"), "", "low")[1] == "urgent"


@given(st.text())
def test_no_text_around_it_hides_an_outage(noise):
    assert after_rules(f"{noise} outage {noise}")[1] == "urgent"
