"""The application: `Workspace`, and one module for each thing that it can do. Nothing prints."""
