"""The tendency model: descent, area and a language's own variation together decide its state."""
