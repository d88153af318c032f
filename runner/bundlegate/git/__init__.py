"""Reads git revisions, and keeps the ledger on a branch."""
