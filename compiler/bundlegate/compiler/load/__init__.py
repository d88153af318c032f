"""The one loader: every command sees a bundle through it."""
