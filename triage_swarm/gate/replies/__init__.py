"""Gate what an agent says and does. `GateMiddleware` and `gate_edge` share all of this."""
