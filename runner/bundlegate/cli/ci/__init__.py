"""What `bundlegate ci` does with each GitHub event."""
