"""The swarm inside a server, which has a log and no terminal."""

from triage_swarm.graph import served


def test_the_log_names_what_was_skipped(tmp_path, monkeypatch, caplog):
    (tmp_path / "help.md").write_text("Tap the bell.")
    (tmp_path / "manual.pdf").write_text("%PDF")
    (tmp_path / "inbox.txt").write_text("id,subject\n1,No sound\n1,No sound\n")
    monkeypatch.setenv("TRIAGE_SWARM_CORPUS", str(tmp_path))
    monkeypatch.setenv("TRIAGE_SWARM_TICKETS", str(tmp_path / "inbox.txt"))
    # Laying the desk out would load the embedding model.
    monkeypatch.setattr(served, "user_desk", lambda tickets, records, *others: records)
    assert [record.source for record in served._desk.__wrapped__(())] == ["help.md"]
    for skipped in ("manual.pdf: .pdf files are not read", "inbox.txt: it is an input", "line 3: repeats 1"):
        assert f"skipped {skipped}" in caplog.text


def test_the_server_does_not_triage_resolved_tickets(tmp_path, monkeypatch):
    (tmp_path / "help.md").write_text("To upload, drag a file in.")
    (tmp_path / "inbox.csv").write_text("id,title,status\n1,It jams,open\n2,It leaks,Solved\n")
    monkeypatch.setenv("TRIAGE_SWARM_CORPUS", str(tmp_path))
    monkeypatch.setenv("TRIAGE_SWARM_TICKETS", str(tmp_path / "inbox.csv"))
    monkeypatch.setattr(served, "user_desk", lambda tickets, *others: tickets)
    assert [ticket.id for ticket in served._desk.__wrapped__(())] == ["1"]
