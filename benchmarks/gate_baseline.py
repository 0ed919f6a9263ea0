"""The usual method, to compare with: 400-token chunks, and the best chunk's entailment on a large model."""

MODEL = "MoritzLaurer/deberta-v3-large-zeroshot-v2.0"
REVISION = "cf44676c28ba7312e5c5f8f8d2c22b3e0c9cdae2"
CHUNK_TOKENS = 400


class Baseline:
    """Needs torch and transformers, which the product does not."""

    def __init__(self, threads: int) -> None:
        import torch
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        torch.set_num_threads(threads)
        self._tokenizer = AutoTokenizer.from_pretrained(MODEL, revision=REVISION)
        # Its own half precision would be unfairly slow on a CPU.
        self._model = AutoModelForSequenceClassification.from_pretrained(
            MODEL, revision=REVISION, dtype=torch.float32
        ).eval()

    def score(self, claim: str, evidence: str) -> float:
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
        return best
