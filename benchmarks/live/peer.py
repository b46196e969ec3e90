"""Rasa's server on loopback. It runs under Rasa's own interpreter, which needs Python 3.10.

    python peer.py PROJECT PORT

The working folder has its endpoints.yml. Only RulePolicy and MemoizationPolicy run, with no NLU and
with locks in memory, which is as quick as Rasa gets.
"""

import os
import sys
from pathlib import Path

CONFIG = """
recipe: default.v1
assistant_id: peer
language: en
pipeline: []
policies: [name: RulePolicy, name: MemoizationPolicy]
"""


def main(project, port):
    os.environ["RASA_TELEMETRY_ENABLED"] = "false"
    import structlog
    from rasa.core.run import serve_application
    from rasa.core.utils import AvailableEndpoints
    from rasa.model_training import train_core

    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(30))
    Path("config.yml").write_text(CONFIG)
    model = train_core(str(project / "domain.yml"), "config.yml", str(project / "data"), ".")
    endpoints = AvailableEndpoints.read_endpoints("endpoints.yml")
    serve_application(model, "rest", "127.0.0.1", port, endpoints=endpoints, enable_api=False)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
