"""Ten support-triage agents, and an evidence gate for the edges between them."""
