"""The report's first table, for a spreadsheet."""

import csv
import io
import re

from exactref.reports.document import Report
from exactref.reports.renderers.escaping import BACKSLASH, log_safe, printable

# Where a formula could begin: at the start of a cell, or after a semicolon, at which some
# locales split a line whatever its quotes. East Asian locales take the full-width signs too.
_FORMULA = re.compile(r"""(^|;)(?=[ "]*[-+=@\uff0d\uff0b\uff1d\uff20])""")


def render(report: Report) -> str:
    table, text = report.tables[0], io.StringIO()
    rows = (
        [_FORMULA.sub(r"\1'", printable(c)) for c in row] for row in [table.columns, *table.rows]
    )
    csv.writer(text, lineterminator="\n").writerows(rows)
    return log_safe(text.getvalue(), BACKSLASH)
