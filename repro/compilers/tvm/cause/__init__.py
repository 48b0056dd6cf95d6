"""Finding the Cause of a fault: the first bad step, after which the program is wrong and stays wrong."""
