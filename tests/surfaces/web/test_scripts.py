"""The files of js/ are joined into one function, so they share their names."""

import re
from collections import Counter

from refrain.surfaces.web.scripts import loader


def test_no_function_replaces_another_of_its_name():
    names = Counter(re.findall(r"(?m)^(?:async )?function\*? (\w+)", loader()))
    assert len(names) > 100 and [name for name, count in names.items() if count > 1] == []
