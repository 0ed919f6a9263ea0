"""The evals. Each is a folder here, named in EVALS. frame.py says what the folder holds."""

EVALS = ("cascade", "stability", "defences", "drift", "debate", "unplanted")
