"""Material for MkDocs. No other folder imports it or names its classes."""
