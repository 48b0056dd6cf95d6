"""From a user's script or module to a case for each of its GPU functions."""
