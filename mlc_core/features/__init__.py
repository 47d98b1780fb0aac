"""Documents in, matrices out."""
