"""From files to a Bundle, its findings and its frozen artefact."""
