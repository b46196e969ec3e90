"""The spaCy component that splits sentences."""
