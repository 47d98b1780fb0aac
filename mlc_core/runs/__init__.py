"""The store on disk, the worker and the model file."""
