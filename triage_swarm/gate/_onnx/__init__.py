"""Running the default entailment model fast on a CPU. The gate can be understood without reading this."""
