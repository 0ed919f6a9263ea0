import pytest
from hypothesis import given
from hypothesis import strategies as st

from triage_swarm.gate import find_versions, parse_version


def test_order():
    names = ["0.12.0", "0.12.0-2", "1.2.1", "1.2.10", "1.98.0~rc1", "1.98.0", "v2", "3.0.0beta3", "3.0.0rc5"]
    names += ["3.7", "3.7a", "3.7b", "5.1.1.GA", "Release 5.2.0", "7", "24.1b1", "24.1"]
    versions = [parse_version(name) for name in names]
    assert all(earlier < later for earlier, later in zip(versions, versions[1:], strict=False))


@pytest.mark.parametrize("text", ["", "Unreleased", "2024-03-09", "7 tickets", "$4.50", "9" * 5000])
def test_not_a_version(text):
    assert parse_version(text) is None


def test_find_versions():
    assert find_versions("From v1.2 to 2.0.0-rc.1 (not 3), then 5.1.1.GA and 0.19.2-1.") == [
        "v1.2",
        "2.0.0-rc.1",
        "5.1.1.GA",
        "0.19.2-1",
    ]


@given(*[st.tuples(*[st.integers(0, 999)] * 3)] * 2)
def test_numbers_order_as_numbers(first, second):
    one, other = (parse_version(".".join(map(str, each))) for each in (first, second))
    assert (one < other) == (first < second)
