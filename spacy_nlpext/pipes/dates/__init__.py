"""The spaCy component for dates, times and amounts."""
