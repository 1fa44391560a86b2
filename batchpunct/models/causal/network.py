"""Loading a causal model, and the one way in which words and marks become its tokens."""

from pathlib import Path
from typing import Any, Final

import torch
import transformers
from transformers import AutoModelForCausalLM, AutoTokenizer, PreTrainedModel

from batchpunct.errors import ModelError
from batchpunct.models.causal.tree import Forest, tree_attention
from batchpunct.text.cache import by_word
from batchpunct.text.labels import MARK_TEXT

Tokens = tuple[int, ...]

# The rest of a longer word tells nothing about marks, and could overflow the context.
_WORD_TOKENS: Final = 16
_CONTEXT_TOKENS: Final = 1024


class Vocabulary:
    def __init__(self, folder: Path) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        self._anchor = len(self._encode("a"))
        self.word = by_word(self._word)
        # Indexed by mark.
        self.marks = [self._inside(text) for text in MARK_TEXT]
        start = self._tokenizer.encode("a")[:1]
        # A text opens on a new line, after the start token where the model expects one.
        self.opening = (*(start if start == [self._tokenizer.bos_token_id] else ()), *self._inside("\n"))
        if not all(self.marks[1:]) or not self.opening:
            raise ValueError("its tokenizer is missing, or has no tokens for punctuation")

    def _word(self, word: str) -> Tokens:
        return self._inside(" " + word)[:_WORD_TOKENS]

    def _inside(self, text: str) -> Tokens:
        """After a letter, since many tokenizers put a space before a whole text."""
        return tuple(self._encode("a" + text)[self._anchor :])

    def _encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True))


def load_network(
    folder: Path, adapter: Path | None = None, device: str = "cpu"
) -> tuple[PreTrainedModel, Vocabulary]:
    """Weights are read from safetensors only, and no code in a folder is ever run."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        vocabulary = Vocabulary(folder)
        loaded: Any = AutoModelForCausalLM.from_pretrained(
            folder, use_safetensors=True, trust_remote_code=False, dtype="auto", output_loading_info=True
        )
        network, report = loaded
        # The library would fill them with random numbers.
        if report["missing_keys"]:
            raise ValueError(f"its weights lack {min(report['missing_keys'])}")
        precision = torch.bfloat16 if network.dtype == torch.bfloat16 and _has_bfloat16(device) else None
        if adapter is not None:
            network = _merge(network, adapter)
        network = network.to(device, precision or torch.float32).eval()
    # Each file of a folder has its own library, and each of those its own errors.
    except Exception as error:
        raise ModelError(f"{adapter or folder} cannot be loaded as a causal model: {error}") from error
    _check_attention(network, vocabulary, folder)
    return network, vocabulary


def best_device() -> str:
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    return accelerator.type if accelerator else "cpu"


def context_tokens(network: PreTrainedModel) -> int:
    """How long a text may grow. Inside a sliding window, every layer attends to all of it."""
    config = network.config.get_text_config()
    limits = (getattr(config, name, None) for name in ("max_position_embeddings", "sliding_window"))
    return min([_CONTEXT_TOKENS, *filter(None, limits)])


def _has_bfloat16(device: str) -> bool:
    """Emulated, it is slower than float32. In hardware it is some three times quicker."""
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _merge(network: PreTrainedModel, adapter: Path) -> PreTrainedModel:
    from peft import PeftModel
    from peft.utils import SAFETENSORS_WEIGHTS_NAME

    # Without it, peft would unpickle a .bin file or ask the hub.
    if not (adapter / SAFETENSORS_WEIGHTS_NAME).is_file():
        raise FileNotFoundError(f"it has no {SAFETENSORS_WEIGHTS_NAME}")
    merged: PreTrainedModel = PeftModel.from_pretrained(
        network, adapter, torch_device="cpu"
    ).merge_and_unload()
    return merged


def _check_attention(network: PreTrainedModel, vocabulary: Vocabulary, folder: Path) -> None:
    """Refuse a network whose tokens meet outside attention, as in a recurrent or convolutional layer."""
    refusal = ModelError(
        f"{folder}: a {network.config.model_type} network cannot be used as a scorer; "
        "choose a causal model that has only attention layers, such as Llama, Qwen or GPT-2"
    )
    kinds = set(getattr(network.config.get_text_config(), "layer_types", None) or ())
    if not network.is_backend_compatible() or kinds - {"full_attention", "sliding_attention"}:
        raise refusal
    forest = Forest(network, 1)
    forest.trees[0].settle(vocabulary.opening)
    forest.trees[0].ask(vocabulary.word("a"))
    try:
        with tree_attention(network):
            forest.compute()
    except (TypeError, RuntimeError) as error:
        raise refusal from error
