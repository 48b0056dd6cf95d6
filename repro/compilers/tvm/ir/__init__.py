"""Reading TIR: its nodes, constant expressions, buffer layouts and launches."""
