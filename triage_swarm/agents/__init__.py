"""The ten agents. They trust what reaches them: all verification lives on edges."""
