"""The type of a path that a user gives."""

import os
from typing import TypeAlias

PathLike: TypeAlias = str | os.PathLike[str]
