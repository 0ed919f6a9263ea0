"""Consensus drift: what a scoring rule and a row of approvals do to a verifier's will to look."""
