"""The `triage-swarm` command."""
