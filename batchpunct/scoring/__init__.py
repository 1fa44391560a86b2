"""Align two texts, count where their marks and capitals differ, and report it. No I/O."""
