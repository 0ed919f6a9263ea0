"""How `run` grows with the queue: a tenth of the size, the full size, and the full size again.

python -m benchmarks.scale TICKETS.csv CORPUS [--new 1000] [--past 30000]

Tickets are made by recombining the titles and bodies of a real export. The chat model is a scripted stand-in
on loopback that says yes to one question in four. The local models are real.
"""

import argparse
import csv
import datetime as dt
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.stand_in import agreeable, material, stand_in
from triage_swarm.evidence.exports import read_export
from triage_swarm.evidence.tickets import Ticket


def sometimes_yes(request: dict) -> str:
    reply = agreeable(request)
    return reply if random.Random(material(request)).random() < 0.25 else reply.replace('"yes"', '"no"')


def write_tickets(path: Path, real: list[Ticket], count: int, year: int, body_characters: int) -> None:
    chance = random.Random(year)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "created", "title", "body", "queue", "priority"])
        for number in range(count):
            one, other = chance.sample(real, 2)
            created = dt.datetime(year, 1, 1) + dt.timedelta(minutes=number)
            body = f"{other.title}. {other.body}"[:body_characters]
            writer.writerow(
                [f"T-{year}{number}", created, one.title, body, "; ".join(one.queues), one.priority]
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tickets", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--new", type=int, default=1000)
    parser.add_argument("--past", type=int, default=30_000)
    parser.add_argument("--body-characters", type=int, default=4000)
    args = parser.parse_args()
    real = read_export(args.tickets).tickets
    with tempfile.TemporaryDirectory() as scratch, stand_in(sometimes_yes) as server:
        settings = os.environ | {"OPENAI_BASE_URL": server.url, "TRIAGE_SWARM_MODEL": "stand-in"}
        for name, share, out in (("tenth", 10, "a"), ("full", 1, "b"), ("full, index kept", 1, "c")):
            folder = Path(scratch) / str(share)
            folder.mkdir(exist_ok=True)
            write_tickets(folder / "new.csv", real, args.new // share, 2031, args.body_characters)
            write_tickets(folder / "past.csv", real, args.past // share, 2030, args.body_characters)
            command = [sys.executable, "-m", "triage_swarm", "run", "new.csv", "--history", "past.csv"]
            command += ["--corpus", str(args.corpus.resolve()), "--index", "index", "--out", out]
            server.requests.clear()
            start = time.perf_counter()
            process = subprocess.Popen(command, cwd=folder, env=settings, stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            if status:
                raise SystemExit("the run failed")
            cpu = usage.ru_utime + usage.ru_stime
            print(
                f"{name}: {time.perf_counter() - start:.0f} s, {cpu:.0f} s of CPU, "
                f"{len(server.requests)} calls, peak {usage.ru_maxrss / 1024:.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    main()
