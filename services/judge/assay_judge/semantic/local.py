"""Models that run in this process. Only loading one imports PyTorch."""

import threading
from collections.abc import Sequence
from typing import Any

from assay.models.faults import EndpointDown
from assay.targets.faults import quote

# Tokenizers that state no limit report an absurd one.
_MOST_TOKENS = 512
# Loading changes state that all of PyTorch shares, and the filter and the NLI judge load on different threads.
_LOADING = threading.Lock()


def _load(name: str, architecture: str) -> tuple[Any, Any, int]:
    """The tokenizer, the model, and the most tokens that it reads."""
    try:
        import torch
        import transformers
    except ImportError as error:
        raise EndpointDown(
            f"{name} runs locally, which needs the optional extra ({error}). "
            "Install it where the judge runs, with: pip install 'assay-eval[local]'"
        ) from error
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        # A reply that says [SEP] or </s> is only text.
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False, split_special_tokens=True)
        model, loading = getattr(transformers, architecture).from_pretrained(
            name, trust_remote_code=False, dtype=torch.float32, output_loading_info=True
        )
    except Exception as error:  # The hub, the file formats and each architecture have errors of their own.
        raise EndpointDown(
            f"The local model {name} cannot be loaded ({quote(str(error), '')}). Check its Hugging Face name and "
            "the network, or give a folder on the judge's machine, then run again."
        ) from error
    # Missing weights are filled with random numbers, which would give verdicts that look like any others.
    if missing := sorted(key for key in loading["missing_keys"] if not key.startswith("pooler.")):
        raise EndpointDown(f"The local model {name} was not trained for this job (no {missing[0]}). Choose another.")
    return tokenizer, model.requires_grad_(False), min(tokenizer.model_max_length, _MOST_TOKENS)


class Encoder:
    """Sentence embeddings, as the mean of a model's token vectors."""

    def __init__(self, name: str) -> None:
        with _LOADING:
            self._tokenizer, self._model, self._limit = _load(name, "AutoModel")

    def embed(self, texts: Sequence[str]) -> list[list[float] | None]:
        """A vector for each text, or None where the model cannot read the whole of it."""
        legible = [text for text in texts if self._legible(text)]
        if not legible:
            return [None] * len(texts)
        batch = self._tokenizer(legible, padding=True, return_tensors="pt")
        mask = batch["attention_mask"].unsqueeze(-1)
        means = (self._model(**batch).last_hidden_state * mask).sum(1) / mask.sum(1)
        vectors = dict(zip(legible, means.tolist(), strict=True))
        return [vectors.get(text) for text in texts]

    def _legible(self, text: str) -> bool:
        tokens = self._tokenizer(text)["input_ids"]
        # All characters outside the vocabulary become one token, and so look the same.
        return len(tokens) <= self._limit and self._tokenizer.unk_token_id not in tokens


class Entailer:
    """A natural language inference model."""

    def __init__(self, name: str) -> None:
        with _LOADING:
            self._tokenizer, self._model, self._limit = _load(name, "AutoModelForSequenceClassification")
        self._labels = {label.lower(): index for index, label in self._model.config.id2label.items()}
        if not {"entailment", "contradiction"} <= self._labels.keys():
            raise EndpointDown(
                f"The local model {name} is not an NLI model: its labels do not include entailment and "
                "contradiction. Choose one trained on MNLI or XNLI."
            )

    def weigh(self, premise: str, hypothesis: str) -> tuple[float, float] | None:
        """The probabilities of entailment and contradiction, or None if the pair is too long to be read whole."""
        pair = self._tokenizer(premise, hypothesis, return_tensors="pt")
        if pair["input_ids"].shape[1] > self._limit:
            return None
        shares = self._model(**pair).logits[0].softmax(0).tolist()
        return shares[self._labels["entailment"]], shares[self._labels["contradiction"]]
