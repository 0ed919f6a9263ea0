"""Agent System Stability Testing: what a graph of agents does with an error. See docs/stability.md."""
