"""The benchmarks. Each plans its calls, plays them, scores each recording and sums the moments up."""
