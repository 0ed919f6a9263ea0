"""The checks and notebooks of the lessons in docs/course."""
