"""Questions answered from a stored run."""
