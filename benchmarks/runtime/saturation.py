"""Whether vectors hold on a plain AVX2 processor: ``python -m benchmarks.runtime.saturation``.

This needs Valgrind, whose simulated x86-64 processor has AVX2, but neither AVX-512 nor VNNI.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from spacy_nlpext.layers import pretrained
from spacy_nlpext.layers.encoder import Encoder

TEXT = "Owls hunt mice at night, and they rarely miss."
# It runs no Numba kernel, since compiling one under Valgrind takes minutes.
PROGRAM = """
import json, sys
import numpy as np
from spacy_nlpext.layers.runtime import products
from spacy_nlpext.layers.runtime.bert import BertNetwork

weights = dict(np.load(sys.argv[1]))
ids, config = weights.pop("ids"), json.loads(weights.pop("config").item())
print("saturates:", products.saturates())
found = {}
for name, saturates in (("as shipped", products.saturates), ("signed weights", lambda: False)):
    products.saturates = saturates
    network = BertNetwork(config, weights, "AutoModel")
    found[name] = network.read([ids], [network.n_layers])[0][0]
np.savez(sys.argv[1], **found)
"""


def main() -> None:
    """Print the error of MiniLM's states against float32, here and under AVX2."""
    encoder = Encoder.load(pretrained.ENGLISH)
    network, ids = encoder.network, np.array(encoder.subwords.encode(TEXT, add_special=True))
    exact = Encoder.load(pretrained.ENGLISH, quantize=False).network
    expected, here = (one.read([ids], [one.n_layers])[0][0] for one in (exact, network))
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "arrays.npz")
        np.savez(file, ids=ids, config=json.dumps(network.config), **network.weights)
        valgrind = ["valgrind", "--quiet", "--tool=none"]
        subprocess.run([*valgrind, sys.executable, "-c", PROGRAM, file], check=True)
        found = {f"AVX2, {name}": states for name, states in np.load(file).items()}
    for name, states in {"this processor": here, **found}.items():
        print(f"{name}: {np.linalg.norm(states - expected) / np.linalg.norm(expected):.1%}")


if __name__ == "__main__":
    main()
