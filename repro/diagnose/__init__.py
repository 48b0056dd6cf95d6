"""From error text to a fault, its signature and advice. One table serves live runs and users' logs."""
