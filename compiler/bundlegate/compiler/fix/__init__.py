"""`lint --fix`: only the repairs that are certain, with every other byte left as it was."""
