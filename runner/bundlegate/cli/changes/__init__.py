"""What git says has changed: revisions, the bundles they touch, and their diff."""
