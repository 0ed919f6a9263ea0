import re
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[2] / "docs" / "library.md"


@pytest.mark.needs_models
@pytest.mark.filterwarnings("ignore:A test tried to use socket")
def test_the_code_blocks_run_as_one_script():
    names = {"__name__": "library_docs"}
    exec("\n".join(re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.S)), names)
    assert names["result"]["claims"] == [names["true"]]
