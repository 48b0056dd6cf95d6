"""Finding the Cause of a fault: the step after which the program is wrong, and stays wrong."""
