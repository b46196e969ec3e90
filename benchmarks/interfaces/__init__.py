"""Every feature through every interface, beside its peer as users would glue it to spaCy.

    python -m benchmarks.interfaces [FEATURE ...]

The neural tasks are timed on the pipelines that their workflows left in ``training``, and are
left out until those have run. Some peers are ``en_core_web_sm`` and ``zh_core_web_sm``, and the
n-grams' needs KenLM's ``build_binary`` on PATH.
"""


def rows(names=()):
    from .measure import all_rows  # not at the top: the peers' script starts from this package

    return all_rows(names)
