"""Make the default judge's tuned weights. docs/gate-training.md has the method."""
