"""The published experiments: HF's Table 1, CV's toy example, and the RPC benchmarks."""
