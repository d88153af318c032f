"""What is said and heard on a pull request."""
