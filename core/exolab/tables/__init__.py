"""Reading text tables as people save them.

Any of the usual separators, decimal commas, padded cells, blank rows, comments, titles above the
header and a row of units below it are understood, and so are IPAC tables. What could be read in
two ways is refused.
"""

from exolab.tables.cells import column_name
from exolab.tables.reading import MAX_BYTES, read_table
from exolab.tables.table import Table

__all__ = ["MAX_BYTES", "Table", "column_name", "read_table"]
