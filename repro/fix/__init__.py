"""Finding a workaround for each failing function, and writing the build that uses them."""
