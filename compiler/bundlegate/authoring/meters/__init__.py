"""Reads meter readings and temperatures from CSV and XLSX files."""
