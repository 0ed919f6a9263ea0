import json

from triage_swarm.cli.main import main

EXPORT = "Key,Subject,Description\nT-1,Door sticks,It will not open\n,,\nT-1,Door sticks,It will not open\n"


def inspect(capsys, *words):
    status = main(["inspect", *map(str, words)])
    return status, *capsys.readouterr()


def test_a_corpus_as_json(tmp_path, capsys):
    (tmp_path / "CHANGELOG.md").write_text("## 1.0 - 2024-03-15\n### Fixed\n- The door.\n")
    (tmp_path / "manual.pdf").write_bytes(b"%PDF")
    status, out, err = inspect(capsys, tmp_path, "--json")
    assert status == 0
    assert json.loads(out) == {
        "id": "CHANGELOG.md:3",
        "source": "CHANGELOG.md",
        "line": 3,
        "text": "The door.",
        "kind": "changelog",
        "section": "Fixed",
        "release": "1.0",
        "date": "2024-03-15",
        "shipped": True,
        "held_back": "",
        "applies_to": "",
        "markup": "",
    }
    assert "manual.pdf" in err


def test_a_document_for_a_person(tmp_path, capsys):
    (tmp_path / "NEWS").write_text("Unreleased\n\n* A \x1b[31mred door.\n")
    _, out, _ = inspect(capsys, tmp_path / "NEWS")
    assert "NEWS:3  (changelog, not shipped)" in out
    assert "\x1b" not in out


def test_an_export_shows_its_mapping_and_skipped_rows(tmp_path, capsys):
    (tmp_path / "queue.csv").write_text(EXPORT)
    status, out, _ = inspect(capsys, tmp_path / "queue.csv")
    assert status == 0
    assert "title <- Subject" in out
    assert "T-1  Door sticks" in out
    assert "Skipped line 4: repeats T-1" in out


def test_an_export_as_json_with_a_chosen_column(tmp_path, capsys):
    (tmp_path / "queue.txt").write_text(EXPORT)
    _, out, err = inspect(capsys, tmp_path / "queue.txt", "--json", "--column", "title=Description")
    assert (json.loads(out)["id"], json.loads(out)["title"]) == ("T-1", "It will not open")
    assert "Skipped line 4" in err


def test_a_missing_path_is_bad_input(tmp_path, capsys):
    status, out, err = inspect(capsys, tmp_path / "absent")
    assert (status, out) == (2, "")
    assert "absent" in err


def test_a_withdrawn_entry_and_its_platform_are_shown(tmp_path, capsys):
    (tmp_path / "NEWS.md").write_text("## iOS 2.0 (rolled back)\n- Fixed the map.\n")
    assert main(["inspect", str(tmp_path)]) == 0
    assert "(changelog, 2.0, not shipped: withdrawn, for iOS)" in capsys.readouterr().out
