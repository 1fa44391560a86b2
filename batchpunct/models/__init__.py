"""Model folders, and the networks that run them. Importing the package itself loads nothing."""
