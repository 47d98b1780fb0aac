"""Documents and labels: reading, checking and splitting them."""
