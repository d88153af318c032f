"""The markdown of pull-request comments."""
