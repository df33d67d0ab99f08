"""Side-by-side timings of dagiso and its peers. Run each as `python -m benchmarks.NAME`."""
