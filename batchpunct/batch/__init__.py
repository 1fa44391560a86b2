"""Whole folders: find files, plan, keep state, run workers, write safely."""
