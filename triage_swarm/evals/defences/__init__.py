"""The gate beside the usual defences, on the same faults and the same true claims. See docs/defences.md."""
