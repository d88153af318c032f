"""The file formats as frozen types. Imports nothing else of ours."""
