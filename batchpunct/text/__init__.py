"""Words, labels, windows and the rules of writing: pure functions, no I/O."""
