"""What a cell can hold, and a typed cell as the text that a CSV export would give."""

import datetime
import math
import re

EXCEL_ROWS = 1_048_576
EXCEL_CELL_CHARACTERS = 32_767
ROUNDED_BY_EXCEL = re.compile(r"\d(?:[.,]\d+)?E\+\d\d")  # What a long id becomes in a CSV that Excel saved.


def cell_text(value: object) -> str:
    if isinstance(value, float):
        # An id column with one gap in it becomes floats, and 17.0 is still note 17.
        return "" if math.isnan(value) else str(int(value)) if value.is_integer() else repr(value)
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, list):
        return "|".join(cell_text(item) for item in value if item is not None)
    return str(value)
