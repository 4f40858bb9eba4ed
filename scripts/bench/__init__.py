"""Measures speed and size beside the peers. docs/performance.md gives the method."""
