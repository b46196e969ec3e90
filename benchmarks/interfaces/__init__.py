"""Every feature through every interface, beside its peer as users would glue it to spaCy.

    python -m benchmarks.interfaces [FEATURE ...]

The neural tasks are timed on the pipelines that their workflows left in ``training``, and are
left out until those have run.
"""


def rows(names=()):
    from .measure import all_rows  # not at the top: the peers' script starts from this package

    return all_rows(names)
