"""Members, combiners, decision rules and the pipeline that joins them."""
