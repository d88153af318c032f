"""The lint rules. Each check takes a bundle and yields faults; `catalogue` grades them."""
