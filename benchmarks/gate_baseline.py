"""The usual method, to compare with: 400-token chunks, and the best chunk's entailment over 0.5."""

MODEL = "cross-encoder/nli-deberta-v3-small"
REVISION = "fa2804872c3b4bd748f38c0185cc85775361e735"
CHUNK_TOKENS = 400


class Baseline:
    """Needs torch and transformers, which the product does not."""

    def __init__(self, threads: int) -> None:
        import torch
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        torch.set_num_threads(threads)
        self._tokenizer = AutoTokenizer.from_pretrained(MODEL, revision=REVISION)
        self._model = AutoModelForSequenceClassification.from_pretrained(MODEL, revision=REVISION).eval()

    def passes(self, claim: str, evidence: str) -> bool:
        import torch

        tokens = self._tokenizer(evidence, add_special_tokens=False, verbose=False).input_ids
        starts = range(0, len(tokens), CHUNK_TOKENS)
        chunks = [self._tokenizer.decode(tokens[start : start + CHUNK_TOKENS]) for start in starts]
        best = 0.0
        # Chunk by chunk: on a CPU, a padded batch is no faster.
        for chunk in chunks:
            with torch.inference_mode():
                logits = self._model(**self._tokenizer(chunk, claim, return_tensors="pt")).logits[0]
            best = max(best, float(logits.softmax(0)[self._model.config.label2id["entailment"]]))
        return best > 0.5
