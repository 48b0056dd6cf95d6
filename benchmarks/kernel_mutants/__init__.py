"""Small mistakes, planted in the kernels of real models, that a verdict must catch."""
