"""One module for each `triage-swarm eval NAME`."""
