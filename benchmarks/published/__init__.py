"""Published architectures, from their frameworks' files to a build that agrees with PyTorch."""
