"""Running stored cases again: holding the result against their expectations, or writing it into them."""
