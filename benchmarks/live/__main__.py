"""``python -m benchmarks.live [failover] [turn-time] [costly]``"""

import sys

from ..harness import print_rows
from . import costly, failover, turn_time

PARTS = {
    "failover": failover.main,
    "turn-time": lambda: print_rows(turn_time.rows()),
    "costly": costly.main,
}
for name in sys.argv[1:] or PARTS:
    PARTS[name]()
