"""The work of the commands that write into a user's bundle or repository."""
