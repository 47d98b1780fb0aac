"""What the Learn page shows, computed on small synthetic data by the product's own code.

Results that take a fit are cached and shared: never change them.
"""
