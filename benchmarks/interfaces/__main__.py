import sys

from ..harness import print_rows
from . import rows

print_rows(rows(sys.argv[1:]))
