"""The swarm as a LangGraph: its edges, the gates that can stand on them, and what a run leaves behind."""
