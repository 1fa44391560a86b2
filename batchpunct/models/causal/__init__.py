"""Causal language models as scorers. Everything in this package needs the `llm` extra."""

from importlib.util import find_spec

from batchpunct.errors import ModelError

if not all(map(find_spec, ("torch", "transformers", "peft"))):
    raise ModelError(
        "a causal language model needs the llm extra; in batchpunct's folder: pip install '.[llm]'"
    )
