import pytest
from hypothesis import given
from hypothesis import strategies as st

from triage_swarm.errors import UserError
from triage_swarm.evidence.files import read_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", ["Müller paid £5 – “twice”\r\n", "id,title\n1,naïve résumé\n", "é", ""])
def test_reads_the_encodings_that_people_save(tmp_path, encoding, text):
    (tmp_path / "file").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "file") == text


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")))
def test_utf8_is_never_taken_for_something_else(tmp_path_factory, text):
    file = tmp_path_factory.getbasetemp() / "utf8.txt"
    file.write_bytes(text.encode())
    assert read_text(file) == text


@pytest.mark.parametrize("text", ["„Gruß“ an Jürgen", "«\xa0Café fermé\xa0»", "NÃO HÁ AÇÃO"])
def test_windows_1252_that_is_partly_valid_utf8_is_read(tmp_path, text):
    (tmp_path / "file").write_bytes(text.encode("cp1252"))
    assert read_text(tmp_path / "file") == text


@pytest.mark.parametrize("stray", [b"\xe2\x80", b"\xff", b"\x92"])
@pytest.mark.parametrize(
    "text", ["\ufeff", "Café doesn’t work", "Müller", "Вход", "it broke 😀", "Łódź", "ログイン"]
)
def test_a_stray_byte_is_named_and_garbles_nothing(tmp_path, text, stray):
    (tmp_path / "file").write_bytes(f"{text}\ntitle\n".encode() + b"plain\n" * 100 + b"cut " + stray + b"\n")
    with pytest.raises(UserError, match="line 103 has a byte that is not UTF-8"):
        read_text(tmp_path / "file")


def test_trouble_is_named(tmp_path):
    with pytest.raises(UserError, match="cannot read .*absent"):
        read_text(tmp_path / "absent")
    (tmp_path / "picture").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    with pytest.raises(UserError, match="is not text"):
        read_text(tmp_path / "picture")
    with pytest.raises(UserError, match="over the limit"):
        read_text(tmp_path / "picture", max_bytes=4)
