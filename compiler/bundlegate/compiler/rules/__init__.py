"""The lint rules. Each module holds checks that yield faults, and its page explains them."""
