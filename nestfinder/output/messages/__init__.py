"""Codes and numbers as sentences, with a module for each topic."""
