"""The gate beside the usual defences, on the same faults and the same true claims. See docs/defences.md."""

QUESTION = "Does the gate stop false claims better than a vote, a critic or a confidence threshold?"
