"""Where corpus/, graphs/ and evals/ are: inside the package once installed, beside it in a checkout."""

from pathlib import Path


def shipped(name: str) -> Path:
    package = Path(__file__).parent
    installed = package / "shipped"
    return (installed if installed.is_dir() else package.parent) / name
