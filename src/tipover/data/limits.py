"""What tipover refuses to read. docs/data.md states these numbers."""

MAX_TEXT_CHARACTERS = 1_000_000
#: One line, cell or JSON record. It bounds memory where a quote or a bracket is never closed.
MAX_RECORD_CHARACTERS = 16_000_000
MAX_JSON_DEPTH = 100
TOO_DEEP = f"is nested more than {MAX_JSON_DEPTH} levels deep"
MAX_LABELS = 100_000
MAX_LABEL_CHARACTERS = 2_000
MAX_COLUMNS = 20_000
#: Compressed files and standard input are copied to a temporary file.
MAX_UNPACKED_BYTES = 16 * 2**30
#: Real text packs 3 to 30 times. Past the allowance, this refuses a bomb long before it fills the disk.
MAX_PACKING_RATIO = 500
PACKING_ALLOWANCE_BYTES = 256 * 2**20
#: A JSON object is held in memory whole, and so is a workbook's sheet, empty cells included.
MAX_HELD_BYTES = 2**30
MAX_WORKBOOK_CELLS = 50_000_000
