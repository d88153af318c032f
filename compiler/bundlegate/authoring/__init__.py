"""From price sheets, documents and answers to a bundle."""
